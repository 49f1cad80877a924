package secretsmanager

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/tool/audit/detect"
)

// `plain` repeats in state the values of the keys that `plain_keys` calls no secret.

func notPlain(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "`plain_keys` lists " + sink.ListKeys(keys) + ", whose name or value looks like a secret's. `plain` would put that in state.",
		Fix:   "Take it out of `plain_keys`, and read it with an ephemeral resource.",
	}
}

// secretAmong returns those of the keys that the audit would report.
func secretAmong(keys []string, values sink.Values) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !detect.Reports(key, string(values[key])) })
}

func validatePlain(keys []string, content sink.Content, diags *diag.Diagnostics) {
	undeclared := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, declared := content.Values[key]
		return declared || content.KeysUnknown
	})
	if len(undeclared) > 0 {
		diags.AddError("Invalid plain key",
			"`plain_keys` lists "+sink.ListKeys(undeclared)+", which `data_wo` does not declare.\n\nCorrect either one.")
	} else if secret := secretAmong(keys, content.Values); len(secret) > 0 {
		diags.AddError("Invalid plain key", notPlain(secret).Detail())
	}
}

// plannedPlain has the values that are known to stay, and leaves the other keys' unknown.
func plannedPlain(plainKeys types.Set, known map[string]string) types.Map {
	keys, settled := sink.Elements(plainKeys)
	switch {
	case plainKeys.IsNull():
		return types.MapNull(types.StringType)
	case !settled:
		return types.MapUnknown(types.StringType)
	}
	elements := map[string]attr.Value{}
	for _, key := range keys {
		elements[key] = types.StringUnknown()
		if value, isKnown := known[key]; isKnown {
			elements[key] = types.StringValue(value)
		}
	}
	return types.MapValueMust(types.StringType, elements)
}

func textOf(values sink.Values, keys []string) map[string]string {
	text := map[string]string{}
	for _, key := range keys {
		if value := values[key]; value != nil {
			text[key] = string(value)
		}
	}
	return text
}

// refreshPlain follows a change that was made elsewhere. It drops a value that now looks
// like a secret, so that the plan shows an update, whose apply explains that.
func (m *members) refreshPlain(ctx context.Context, state *dataModel) {
	live, err := m.Values(ctx)
	if err != nil {
		return // The life cycle makes the same read, and warns of its failure.
	}
	keys, _ := sink.Elements(state.PlainKeys)
	plain := sink.Entries(state.Plain)
	maps.Copy(plain, textOf(live, keys))
	for _, key := range secretAmong(keys, live) {
		delete(plain, key)
	}
	state.Plain = sink.MapOf(plain)
}

// fillPlain sets `plain` as it will be after the change. It comes before the write, so that a refusal leaves the secret untouched.
func (m *members) fillPlain(ctx context.Context, planned *dataModel, change sink.Change) error {
	if sink.IsKnown(planned.Plain) {
		return nil
	}
	values, err := m.Values(ctx)
	if err != nil {
		return err
	}
	maps.Copy(values, change.Values)
	keys, _ := sink.Elements(planned.PlainKeys)
	if secret := secretAmong(keys, values); len(secret) > 0 {
		return m.Fail(ctx, notPlain(secret))
	}
	plain := textOf(values, keys)
	if absent := slices.DeleteFunc(keys, func(key string) bool { return values[key] != nil }); len(absent) > 0 {
		return m.Fail(ctx, &fault.Error{
			Cause: "`plain_keys` lists " + sink.ListKeys(absent) + ", which the secret lacks.",
			Fix:   "Roll back to a version that has it, or change `data_wo_revision` to write every value anew.",
		})
	}
	planned.Plain = sink.MapOf(plain)
	return nil
}
