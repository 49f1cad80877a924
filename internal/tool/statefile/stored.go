package statefile

import (
	"encoding/json"
	"errors"
	"slices"
)

// Private is the name of the extra that holds a provider's private state.
const Private = "(private)"

// Stored is what only a stored state says of a resource instance.
type Stored struct {
	// Provider is written like provider["registry.terraform.io/hashicorp/aws"].alias.
	Provider string
	Tainted  bool
}

// PrivateState returns what a provider on the plugin framework keeps under a key, or nil if there is nothing.
func (o *Object) PrivateState(key string) ([]byte, error) {
	at := slices.IndexFunc(o.Extras, func(e Extra) bool { return e.Name == Private })
	if at < 0 {
		return nil, nil
	}
	var encoded, value []byte
	var keys map[string]json.RawMessage
	if unmarshalIfAny(o.Extras[at].Content, &encoded) != nil || unmarshalIfAny(encoded, &keys) != nil ||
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
	SensitivePaths storedPaths     `json:"sensitive_attributes"`
	Identity       json.RawMessage `json:"identity"`
	Private        json.RawMessage `json:"private"`
	Status         string          `json:"status"`
	Dependencies   []string        `json:"dependencies"`
}

func (d *Document) addStateFile(state stateFile) {
	for _, resource := range state.Resources {
		if !slices.Contains([]string{"", "managed", "data", "ephemeral"}, resource.Mode) {
			d.hasUnknownMode = true
		}
		kind := kindOf(resource.Mode, resource.Type)
		for _, instance := range resource.Instances {
			o := &Object{
				Address: inModule(resource.Module, kind+"."+resource.Name+indexOf(instance.IndexKey)),
				Kind:    kind, Deposed: instance.Deposed, Content: instance.Attributes, Marks: instance.SensitivePaths.marks,
				Extras:       []Extra{{Private, instance.Private}, {"(identity)", instance.Identity}},
				Stored:       &Stored{Provider: resource.Provider, Tainted: instance.Status == "tainted"},
				Dependencies: instance.Dependencies,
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
