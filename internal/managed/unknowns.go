package managed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Source is a configuration, a plan or a state.
type Source interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// Decode gives nil for a null plan or state.
func Decode[M any](ctx context.Context, from Source, diags *diag.Diagnostics) *M {
	var model *M
	diags.Append(from.Get(ctx, &model)...)
	return model
}

// FillUnknowns records the plan as the new state, with what it left unknown taken from the model.
// Terraform refuses a result that differs from a known part of the plan, so a refresh has to mend those.
func FillUnknowns[M any](ctx context.Context, plan tfsdk.Plan, model *M, state *tfsdk.State, diags *diag.Diagnostics) {
	problems := state.Set(ctx, model)
	if diags.Append(problems...); problems.HasError() {
		return
	}
	result := state.Raw
	filled, err := tftypes.Transform(plan.Raw, func(at *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		if planned.IsKnown() {
			return planned, nil
		}
		found, _, err := tftypes.WalkAttributePath(result, at)
		value, _ := found.(tftypes.Value)
		return value, err
	})
	if err == nil {
		state.Raw = filled
	}
}

// StringOrNull gives null for "".
func StringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}
