package audit

import (
	"fmt"
	"io"

	"terraform-provider-mayfly/internal/tool/config"
)

// locate gives each finding its line, and adds the findings that only the configuration shows.
func (r *report) locate(configuration *config.Config, stderr io.Writer) {
	missing := 0
	for _, f := range r.findings {
		written, isDeclared := configuration.Locate(f.first.place.address, f.first.names()...)
		if !isDeclared {
			missing++
			continue
		}
		f.written = written
		f.block, _ = configuration.Locate(f.first.place.address)
		f.fix = f.wayOut(configuration.Find(f.first.place.address))
	}
	if missing > 0 {
		_, _ = fmt.Fprintf(stderr, "audit: the configuration has no block for %s\n", counted(missing, "finding"))
	}

	seen := map[place]bool{}
	for _, ref := range configuration.HashedEphemerals() {
		if f := hashFinding(ref); !seen[f.first.place] {
			seen[f.first.place] = true
			r.findings = append(r.findings, f)
		}
	}
}

func hashFinding(ref *config.Ref) *finding {
	path := make([]pathPart, len(ref.Argument))
	for i, name := range ref.Argument {
		path[i].name = name
	}
	f := &finding{
		address: ref.From.FullAddress(), attribute: formatPath(path, nil), reason: reasonHash, fix: fixFunction,
		written: ref.Place(), block: ref.From.Place(),
	}
	if ref.HashedBy() == "templatefile" {
		f.fix = fixTemplate
	}
	f.first = &sighting{leaf: leaf{position: position{path: path}}, place: place{address: f.address, attribute: f.attribute}}
	return f
}

// line returns the line that its owner can edit: for a finding in someone else's module, the call of that module.
func (f *finding) line() config.Place {
	if f.written.Call != nil {
		return *f.written.Call
	}
	return f.written
}
