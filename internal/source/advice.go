package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// advise adds the ways out that only an ephemeral resource has. The packages
// below cannot give them, since sinks share their errors.
func advise(err error, config tfsdk.Config) *fault.Error {
	const duringDestroy = "\n\nA destroy opens this block too. To destroy without reading it, add `-refresh=false`."
	failure := fault.From(err)
	_, mayBeMissing := config.Schema.GetAttributes()["allow_missing"]
	switch failure.Kind {
	case fault.Unconfigured:
		failure.Fix = "Set `wait_for` in this block to the same unknown value, so that it is opened during apply."
	case fault.NotFound:
		failure.Fix += " If this apply creates it, name one of its attributes in `wait_for`."
		if mayBeMissing {
			failure.Fix += " If it is optional, set `allow_missing`." + duringDestroy
		}
	case fault.PendingDeletion:
		failure.Fix += duringDestroy
	default:
	}
	return failure
}

// withholdMisplaced keeps out of the block's messages any argument that could not
// be a name, since it may be a secret. Sensitive arguments are never shown anyway.
func withholdMisplaced(ctx context.Context, config tfsdk.Config) context.Context {
	var arguments map[string]tftypes.Value
	_ = config.Raw.As(&arguments) // A configuration is always an object.
	attributes := config.Schema.GetAttributes()
	var texts []string
	for name, value := range arguments {
		if attribute, ok := attributes[name]; !ok || !attribute.IsSensitive() {
			texts = appendTexts(texts, value)
		}
	}
	return redact.WithNames(ctx, texts...)
}

// appendTexts adds every string in the value, the keys of maps included.
func appendTexts(texts []string, value tftypes.Value) []string {
	var (
		text     string
		elements []tftypes.Value
		members  map[string]tftypes.Value
	)
	switch {
	case value.IsNull():
	case value.As(&text) == nil:
		texts = append(texts, text)
	case value.As(&elements) == nil:
		for _, element := range elements {
			texts = appendTexts(texts, element)
		}
	case value.As(&members) == nil:
		for key, member := range members {
			texts = appendTexts(append(texts, key), member)
		}
	}
	return texts
}
