package statefile

import (
	"encoding/json"
	"slices"
	"strings"
)

// shown is what "show -json" prints for a state or a plan. The types of
// hashicorp/terraform-json would decode every value at once, and link cty.
type shown struct {
	FormatVersion string          `json:"format_version"`
	Values        *shownValues    `json:"values"`
	Checks        json.RawMessage `json:"checks"`

	PlannedValues   *shownValues                               `json:"planned_values"`
	PriorState      struct{ Values *shownValues }              `json:"prior_state"`
	Variables       map[string]struct{ Value json.RawMessage } `json:"variables"`
	ResourceChanges []resourceChange                           `json:"resource_changes"`
	ResourceDrift   []resourceChange                           `json:"resource_drift"`
	DeferredChanges []struct {
		Change resourceChange `json:"resource_change"`
	} `json:"deferred_changes"`
	Actions         []action `json:"action_invocations"`
	DeferredActions []struct {
		Action action `json:"action_invocation"`
	} `json:"deferred_action_invocations"`
	Errored       bool              `json:"errored"`
	OutputChanges map[string]change `json:"output_changes"`
	Configuration struct {
		Providers map[string]struct{ Expressions json.RawMessage } `json:"provider_config"`
		Root      configuredModule                                 `json:"root_module"`
	} `json:"configuration"`
}

type shownValues struct {
	Outputs map[string]storedOutput `json:"outputs"`
	Root    shownModule             `json:"root_module"`
}

type shownModule struct {
	Address   string `json:"address"`
	Resources []struct {
		Address, Mode, Type     string
		Index, Values, Identity json.RawMessage
		Deposed                 string   `json:"deposed_key"`
		Marks                   *Marks   `json:"sensitive_values"`
		Dependencies            []string `json:"depends_on"`
	} `json:"resources"`
	Children []shownModule `json:"child_modules"`
}

type resourceChange struct {
	Address, Mode, Type, Deposed string
	Change                       change
}

type change struct {
	Before, After, Importing json.RawMessage
	Unknown                  json.RawMessage `json:"after_unknown"`
	BeforeMarks              *Marks          `json:"before_sensitive"`
	AfterMarks               *Marks          `json:"after_sensitive"`
	GeneratedConfig          json.RawMessage `json:"generated_config"`
}

// action is one run of an action block. A plan keeps its arguments in clear.
type action struct {
	Address, Type string
	Values        json.RawMessage `json:"config_values"`
	Marks         *Marks          `json:"config_sensitive"`
}

type configuredModule struct {
	Actions []struct {
		Address, Type string
		Expressions   json.RawMessage
	} `json:"actions"`
	Resources []struct {
		Address, Mode, Type string
		Expressions         json.RawMessage
		Provisioners        json.RawMessage
		ForEach             json.RawMessage `json:"for_each_expression"`
	} `json:"resources"`
	Outputs map[string]struct {
		Expression constant
		Sensitive  bool
	} `json:"outputs"`
	Variables map[string]struct {
		Default   json.RawMessage
		Sensitive bool
	} `json:"variables"`
	Calls map[string]struct {
		Source      string
		Expressions map[string]constant
		Module      configuredModule
	} `json:"module_calls"`
}

type constant struct {
	Value json.RawMessage `json:"constant_value"`
}

func (d *Document) addShown(s shown) {
	d.Form = ShownState
	if s.PlannedValues != nil {
		d.Form = ShownPlan
	}
	for _, values := range []*shownValues{s.Values, s.PriorState.Values, s.PlannedValues} {
		if values != nil {
			d.addOutputs(values.Outputs)
			d.addShownModule(values.Root)
		}
	}
	changes := slices.Concat(s.ResourceChanges, s.ResourceDrift)
	for _, deferred := range s.DeferredChanges {
		changes = append(changes, deferred.Change)
	}
	for _, c := range changes {
		before := Object{Address: c.Address, Kind: kindOf(c.Mode, c.Type), Deposed: c.Deposed}
		after := before
		before.Content, before.Marks = c.Change.Before, c.Change.BeforeMarks
		after.Content, after.Marks, after.Unknown = c.Change.After, c.Change.AfterMarks, c.Change.Unknown
		after.Extras = []Extra{{"(import)", c.Change.Importing}, {"(generated)", c.Change.GeneratedConfig}}
		d.addResource(&before)
		d.addResource(&after)
	}
	for _, deferred := range s.DeferredActions {
		s.Actions = append(s.Actions, deferred.Action)
	}
	for _, a := range s.Actions {
		d.add(&Object{Address: a.Address, Kind: kindOf("action", a.Type), Content: a.Values, Marks: a.Marks})
	}
	for name, c := range s.OutputChanges {
		d.addValue(KindOutput, "output."+name, c.Before, c.BeforeMarks)
		d.addValue(KindOutput, "output."+name, c.After, c.AfterMarks).Unknown = c.Unknown
	}
	for name, variable := range s.Variables {
		d.addValue(KindVariable, "var."+name, variable.Value, markedIf(s.Configuration.Root.Variables[name].Sensitive))
	}
	for name, provider := range s.Configuration.Providers {
		d.add(&Object{Address: "provider." + name, Kind: KindProvider, Content: provider.Expressions, Layout: Expressions})
	}
	instances, blocks := d.Objects, map[string]*Object{}
	d.addConfiguration("", "", s.Configuration.Root, blocks)
	for _, o := range instances {
		o.Block = blocks[BlockOf(o.Address)]
	}
	d.addValue(KindChecks, KindChecks, s.Checks, nil)
}

func (d *Document) addShownModule(module shownModule) {
	for _, resource := range module.Resources {
		// Early releases left the module or the instance key out of the address.
		address := resource.Address
		if !strings.HasPrefix(address, "module.") {
			address = inModule(module.Address, address)
		}
		if !strings.HasSuffix(address, "]") {
			address += indexOf(resource.Index)
		}
		d.addResource(&Object{
			Address: address, Kind: kindOf(resource.Mode, resource.Type), Deposed: resource.Deposed,
			Content: resource.Values, Marks: resource.Marks, Extras: []Extra{{"(identity)", resource.Identity}},
			Dependencies: resource.Dependencies,
		})
	}
	for _, child := range module.Children {
		d.addShownModule(child)
	}
}

// addConfiguration adds the constants that a plan copies from the configuration, and lists its resource blocks by address.
func (d *Document) addConfiguration(path, source string, module configuredModule, blocks map[string]*Object) {
	for _, resource := range module.Resources {
		block := &Object{
			Address: inModule(path, resource.Address), Kind: kindOf(resource.Mode, resource.Type),
			Content: resource.Expressions, Layout: Expressions, ModuleSource: source,
			Extras: []Extra{{"(provisioner)", resource.Provisioners}, {"(for_each)", resource.ForEach}},
		}
		blocks[block.Address] = block
		d.add(block)
	}
	for _, a := range module.Actions {
		d.add(&Object{Address: inModule(path, a.Address), Kind: kindOf("action", a.Type), Content: a.Expressions, Layout: Expressions})
	}
	for name, output := range module.Outputs {
		d.addValue(KindOutput, inModule(path, "output."+name), output.Expression.Value, markedIf(output.Sensitive))
	}
	for name, variable := range module.Variables {
		d.addValue(KindVariable, inModule(path, "var."+name), variable.Default, markedIf(variable.Sensitive))
	}
	for name, call := range module.Calls {
		child := inModule(path, "module."+name)
		for argument, expression := range call.Expressions {
			d.addValue(KindVariable, child+".var."+argument, expression.Value, markedIf(call.Module.Variables[argument].Sensitive))
		}
		if strings.HasPrefix(call.Source, ".") {
			call.Source = source // A local module belongs to whoever calls it.
		}
		d.addConfiguration(child, call.Source, call.Module, blocks)
	}
}
