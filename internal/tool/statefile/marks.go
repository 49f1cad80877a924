package statefile

import (
	"strconv"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

// Marks says which parts of a value are sensitive. Nil means that none is.
type Marks struct {
	all bool
	// below is keyed by attribute name, map key or list index.
	below map[string]*Marks
}

func markedIf(sensitive bool) *Marks {
	if sensitive {
		return &Marks{all: true}
	}
	return nil
}

// All reports whether the whole value is sensitive.
func (m *Marks) All() bool {
	return m != nil && m.all
}

// Partial reports whether some members or elements have marks of their own.
func (m *Marks) Partial() bool {
	return m != nil && m.below != nil
}

// At returns the marks of one member or element.
func (m *Marks) At(key string) *Marks {
	if m == nil || m.all {
		return m
	}
	return m.below[key]
}

func (m *Marks) set(key string, below *Marks) {
	if m.below == nil {
		m.below = map[string]*Marks{}
	}
	m.below[key] = below
}

// UnmarshalJSON reads the marks of "show -json": the value's own structure,
// with true in place of each sensitive part.
func (m *Marks) UnmarshalJSON(raw []byte) error {
	*m = marksOf(jsontree.Parse(string(raw)))
	return nil
}

func marksOf(structure jsontree.Value) Marks {
	m := Marks{all: structure.Text == "true"}
	for i, item := range structure.Items {
		if below := marksOf(item); below.all || below.Partial() {
			if structure.Kind == jsontree.Array {
				item.Key = strconv.Itoa(i)
			}
			m.set(item.Key, new(below))
		}
	}
	return m
}

// storedPaths are the marks of a stored state: a list of paths, each a list of steps.
type storedPaths struct{ marks *Marks }

func (p *storedPaths) UnmarshalJSON(raw []byte) error {
	p.marks = &Marks{}
	for _, path := range jsontree.Parse(string(raw)).Items {
		p.marks.add(path.Items)
	}
	return nil
}

func (m *Marks) add(path []jsontree.Value) {
	for _, step := range path {
		// A step is an attribute's name, or an index with its type.
		key := step.Member("value")
		if key.Kind == jsontree.Object {
			key = key.Member("value")
		}
		if key.Kind != jsontree.String && key.Kind != jsontree.Number {
			// A set's element has no index to go by, so the whole set is marked.
			break
		}
		if m.below[key.Text] == nil {
			m.set(key.Text, &Marks{})
		}
		m = m.below[key.Text]
	}
	m.all = true
}
