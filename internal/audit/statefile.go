package audit

import "encoding/json"

// stateFile is version 4 of the format that both CLIs store, and that "state pull" prints.
type stateFile struct {
	Version   int                     `json:"version"`
	Lineage   string                  `json:"lineage"`
	Outputs   map[string]storedOutput `json:"outputs"`
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []storedInstance
	} `json:"resources"`
	CheckResults json.RawMessage `json:"check_results"`
}

type storedOutput struct {
	Value     json.RawMessage
	Sensitive bool
}

type storedInstance struct {
	IndexKey       json.RawMessage `json:"index_key"`
	Deposed        string          `json:"deposed"`
	Attributes     json.RawMessage `json:"attributes"`
	FlatAttributes json.RawMessage `json:"attributes_flat"`
	SensitivePaths [][]storedStep  `json:"sensitive_attributes"`
	Identity       json.RawMessage `json:"identity"`
	Private        json.RawMessage `json:"private"`
}

// storedStep is an attribute's name, or an index with its type.
type storedStep struct{ Value json.RawMessage }

func (d *document) addStateFile(state stateFile) {
	for _, resource := range state.Resources {
		kind := kindOf(resource.Mode, resource.Type)
		for _, instance := range resource.Instances {
			o := &object{
				address: inModule(resource.Module, kind+"."+resource.Name+indexOf(instance.IndexKey)),
				kind:    kind, deposed: instance.Deposed, content: instance.Attributes, marks: marksOfPaths(instance.SensitivePaths),
				extras: map[string]json.RawMessage{"(private)": instance.Private, "(identity)": instance.Identity},
			}
			if instance.FlatAttributes != nil {
				o.content, o.layout = instance.FlatAttributes, flatAttributes
			}
			d.addResource(o)
		}
	}
	d.addOutputs(state.Outputs)
	d.addValue(kindChecks, kindChecks, state.CheckResults, nil)
}

func (d *document) addOutputs(outputs map[string]storedOutput) {
	for name, output := range outputs {
		d.addValue(kindOutput, "output."+name, output.Value, markedIf(output.Sensitive))
	}
}

func marksOfPaths(paths [][]storedStep) *marks {
	root := &marks{}
	for _, path := range paths {
		m := root
		for _, step := range path {
			key, ok := step.key()
			if !ok {
				// A set's element has no index to go by, so the whole set is marked.
				break
			}
			if m.below[key] == nil {
				m.set(key, &marks{})
			}
			m = m.below[key]
		}
		m.all = true
	}
	return root
}

func (s storedStep) key() (string, bool) {
	value := decode(s.Value)
	if index, ok := value.(map[string]any); ok {
		value = index["value"]
	}
	switch key := value.(type) {
	case string:
		return key, true
	case json.Number:
		return key.String(), true
	}
	return "", false
}
