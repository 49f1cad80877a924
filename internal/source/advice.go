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
	attributes := config.Schema.GetAttributes()
	var texts []string
	_ = tftypes.Walk(config.Raw, func(at *tftypes.AttributePath, value tftypes.Value) (descend bool, _ error) {
		switch step := at.LastStep().(type) {
		case tftypes.AttributeName:
			if attribute, found := attributes[string(step)]; found && len(at.Steps()) == 1 && attribute.IsSensitive() {
				return false, nil
			}
		case tftypes.ElementKeyString:
			texts = append(texts, string(step))
		}
		if text := ""; !value.IsNull() && value.As(&text) == nil {
			texts = append(texts, text)
		}
		return true, nil
	})
	return redact.WithNames(ctx, texts...)
}
