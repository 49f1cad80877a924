package audit

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// object is an object of one of the audited files.
type object struct {
	*statefile.Object
	// file is the index of its file.
	file int
}

// inspector makes a sighting of a leaf, or returns nil.
type inspector func(object, leaf) *sighting

// sweep walks the wanted objects on every core, each with an inspector of its
// own, and returns their sightings in no fixed order.
func sweep(objects []object, wants func(object) bool, newInspector func() inspector) []*sighting {
	var next atomic.Int64
	var workers sync.WaitGroup
	found := make([][]*sighting, runtime.GOMAXPROCS(0))
	for worker := range found {
		workers.Go(func() {
			table, inspect := lookup{}, newInspector()
			for i := int(next.Add(1)) - 1; i < len(objects); i = int(next.Add(1)) - 1 {
				if !wants(objects[i]) {
					continue
				}
				walk(objects[i].Object, table, func(l leaf) {
					if s := inspect(objects[i], l); s != nil {
						found[worker] = append(found[worker], s)
					}
				})
			}
		})
	}
	workers.Wait()
	return slices.Concat(found...)
}

// remembering keeps scan's latest answers for short texts, since a state repeats its keys and settings.
func remembering[T any](scan func(string) T) func(string) T {
	const longest, most = 128, 4096
	answers := map[string]T{}
	return func(text string) T {
		if len(text) < detect.ShortestCopy || len(text) > longest {
			return scan(text)
		}
		answer, known := answers[text]
		if !known {
			if len(answers) == most {
				clear(answers)
			}
			answer = scan(text)
			answers[text] = answer
		}
		return answer
	}
}
