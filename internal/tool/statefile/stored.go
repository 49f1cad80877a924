package statefile

import (
	"encoding/json"
	"errors"
)

// Stored is what only a stored state says of a resource instance.
type Stored struct {
	// Module is the module instance's address, such as module.app["eu"], or "" for the root.
	Module string
	// Name is the block's name, and Key is the instance key as an address has it: [0], ["a"] or "".
	Name, Key string
	// Provider is written like provider["registry.terraform.io/hashicorp/aws"].alias.
	Provider string
	Tainted  bool
	// Dependencies are the blocks that the instance depends on, directly or not, with no instance keys.
	Dependencies []string
}

// PrivateState returns what a provider on the plugin framework keeps under a key, or nil if there is nothing.
func (o *Object) PrivateState(key string) ([]byte, error) {
	var encoded []byte
	var keys map[string]json.RawMessage
	var value []byte
	if unmarshalIfAny(o.Extras["(private)"], &encoded) != nil || unmarshalIfAny(encoded, &keys) != nil ||
		unmarshalIfAny(keys[key], &value) != nil {
		return nil, errors.New("its private state is damaged")
	}
	return value, nil
}

func unmarshalIfAny[T any](raw []byte, into *T) error {
	if len(raw) == 0 {
		return nil
	}
	return json.Unmarshal(raw, into)
}

// stateFile is version 4 of the format that both CLIs store, and that "state pull" prints.
type stateFile struct {
	Version   int                     `json:"version"`
	Lineage   string                  `json:"lineage"`
	Outputs   map[string]storedOutput `json:"outputs"`
	Resources []struct {
		Module, Mode, Type, Name, Provider string
		Instances                          []storedInstance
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
	Status         string          `json:"status"`
	Dependencies   []string        `json:"dependencies"`
}

// storedStep is an attribute's name, or an index with its type.
type storedStep struct{ Value json.RawMessage }

func (d *Document) addStateFile(state stateFile) {
	d.Lineage = state.Lineage
	for _, resource := range state.Resources {
		kind := kindOf(resource.Mode, resource.Type)
		for _, instance := range resource.Instances {
			o := &Object{
				Address: inModule(resource.Module, kind+"."+resource.Name+indexOf(instance.IndexKey)),
				Kind:    kind, Deposed: instance.Deposed, Content: instance.Attributes, Marks: marksOfPaths(instance.SensitivePaths),
				Extras: map[string]json.RawMessage{"(private)": instance.Private, "(identity)": instance.Identity},
				Stored: &Stored{
					Module: resource.Module, Name: resource.Name, Key: indexOf(instance.IndexKey), Provider: resource.Provider,
					Tainted: instance.Status == "tainted", Dependencies: instance.Dependencies,
				},
			}
			if instance.FlatAttributes != nil {
				o.Content, o.Layout = instance.FlatAttributes, FlatAttributes
			}
			d.addResource(o)
		}
	}
	d.addOutputs(state.Outputs)
	d.addValue(KindChecks, KindChecks, state.CheckResults, nil)
}

func (d *Document) addOutputs(outputs map[string]storedOutput) {
	for name, output := range outputs {
		d.addValue(KindOutput, "output."+name, output.Value, markedIf(output.Sensitive))
	}
}

func marksOfPaths(paths [][]storedStep) *Marks {
	root := &Marks{}
	for _, path := range paths {
		m := root
		for _, step := range path {
			key, ok := step.key()
			if !ok {
				// A set's element has no index to go by, so the whole set is marked.
				break
			}
			if m.below[key] == nil {
				m.set(key, &Marks{})
			}
			m = m.below[key]
		}
		m.all = true
	}
	return root
}

func (s storedStep) key() (string, bool) {
	value := Decode(s.Value)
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
