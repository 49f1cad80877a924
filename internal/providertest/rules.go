package providertest

import (
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// This file has the rules that Terraform applies around a provider's calls.

// ErrInconsistent stands for Terraform's "This is a bug in the provider".
var ErrInconsistent = errors.New("the provider is inconsistent")

func inconsistent(how string) error {
	return fmt.Errorf("%w: %s", ErrInconsistent, how)
}

// attributesOf returns a copy, which is empty for a null object.
func attributesOf(object tftypes.Value) map[string]tftypes.Value {
	attributes := map[string]tftypes.Value{}
	if object.Type() != nil {
		_ = object.As(&attributes)
	}
	return maps.Clone(attributes)
}

func elementsOf(list tftypes.Value) (elements []tftypes.Value) {
	if list.Type() != nil {
		_ = list.As(&elements)
	}
	return elements
}

func valueAt(root tftypes.Value, at *tftypes.AttributePath) tftypes.Value {
	found, _, _ := tftypes.WalkAttributePath(root, at)
	value, _ := found.(tftypes.Value)
	return value
}

// withNulls is ignore_changes for write-only arguments, which are null in state.
func withNulls(config tftypes.Value, names []string) tftypes.Value {
	attributes := attributesOf(config)
	for _, name := range names {
		attributes[name] = tftypes.NewValue(attributes[name].Type(), nil)
	}
	return tftypes.NewValue(config.Type(), attributes)
}

// propose is the configuration, with the prior value of each computed attribute that it leaves out.
func propose(block *tfprotov6.SchemaBlock, prior, config tftypes.Value) tftypes.Value {
	proposed, before := attributesOf(config), attributesOf(prior)
	for _, attribute := range block.Attributes {
		if value, had := before[attribute.Name]; had && attribute.Computed && proposed[attribute.Name].IsNull() {
			proposed[attribute.Name] = value
		}
	}
	for _, nested := range block.BlockTypes {
		configured, earlier := elementsOf(proposed[nested.TypeName]), elementsOf(before[nested.TypeName])
		if len(configured) == 1 && len(earlier) == 1 {
			proposed[nested.TypeName] = tftypes.NewValue(proposed[nested.TypeName].Type(), []tftypes.Value{propose(nested.Block, earlier[0], configured[0])})
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

// followsConfig requires a plan to repeat each argument that is set, and no write-only one.
// It may keep the prior value instead, to say that the two mean the same.
func followsConfig(block *tfprotov6.SchemaBlock, prior, config, plan tftypes.Value) error {
	before, configured, planned := attributesOf(prior), attributesOf(config), attributesOf(plan)
	for _, attribute := range block.Attributes {
		want, got := configured[attribute.Name], planned[attribute.Name]
		if attribute.WriteOnly {
			want = tftypes.NewValue(want.Type(), nil)
		}
		kept := !want.IsNull() && !got.IsNull() && got.Equal(before[attribute.Name])
		if !got.Equal(want) && !kept && (!attribute.Computed || !want.IsNull()) {
			return inconsistent("the plan contradicts the configuration's " + attribute.Name)
		}
	}
	return nil
}

// agrees requires all that was known of a value to stay as it was.
func agrees(what string, earlier, later tftypes.Value) error {
	return tftypes.Walk(earlier, func(at *tftypes.AttributePath, known tftypes.Value) (bool, error) {
		if !known.IsFullyKnown() {
			return known.IsKnown(), nil
		}
		if !known.Equal(valueAt(later, at)) {
			return false, inconsistent(fmt.Sprintf("%s changes %s from %s to %s", what, at, known, valueAt(later, at)))
		}
		return false, nil
	})
}
