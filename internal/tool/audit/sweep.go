package audit

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// sweep walks the objects on every core, and returns the sightings that inspect
// makes, in no fixed order. It gives inspect the result of scan for the leaf's text.
func sweep[T any](objects []*statefile.Object, scan func(string) T, inspect func(*statefile.Object, leaf, T) (sighting, bool)) []sighting {
	var next atomic.Int64
	var workers sync.WaitGroup
	found := make([][]sighting, runtime.GOMAXPROCS(0))
	for worker := range found {
		workers.Go(func() {
			table, scan := newLookup(), remembering(scan)
			for i := int(next.Add(1)) - 1; i < len(objects); i = int(next.Add(1)) - 1 {
				walk(objects[i], table, func(l leaf) {
					if s, ok := inspect(objects[i], l, scan(l.text)); ok {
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
	const longest, most = 256, 4096
	answers := map[string]T{}
	return func(text string) T {
		if len(text) < shortestFollowed || len(text) > longest {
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
