package managed

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/age"
	"terraform-provider-mayfly/internal/check"
)

// Age is embedded in the model of each resource whose value can rotate by age.
type Age struct {
	RotateAfter types.String `tfsdk:"rotate_after"`
	ChangedAt   types.String `tfsdk:"changed_at"`
	Number      types.Int64  `tfsdk:"number"`
}

// IsDuration validates an argument such as `rotate_after`.
func IsDuration() []validator.String {
	return check.That(age.Rule, func(text string) bool {
		_, ok := age.Parse(text)
		return ok
	})
}

// WithAge adds Age's attributes to a schema's. rotation says what the resource does when its value is due.
func WithAge(attributes map[string]schema.Attribute, rotation string) map[string]schema.Attribute {
	attributes["rotate_after"] = schema.StringAttribute{
		Optional: true, Validators: IsDuration(),
		MarkdownDescription: "A duration such as `90d` or `6h`. The first plan after the value has reached that age shows an update. " +
			rotation + " A new duration acts from the plan after the one that applies it.",
	}
	attributes["changed_at"] = schema.StringAttribute{
		Computed: true, MarkdownDescription: "When this resource's own value last changed, in RFC 3339.",
	}
	attributes["number"] = schema.Int64Attribute{
		Computed: true,
		MarkdownDescription: "A number that rises each time that this resource's own value changes. " +
			"Give it to another resource's `*_wo_version` or `*_wo_revision`, and to the `wait_for` of the source that reads the value back.",
	}
	return attributes
}

// KeepFrom plans the computed attributes as unchanged.
func (a *Age) KeepFrom(prior Age) {
	a.ChangedAt, a.Number = prior.ChangedAt, prior.Number
}

// MarkUnknown is for a plan whose apply may change the value.
func (a *Age) MarkUnknown() {
	a.ChangedAt, a.Number = types.StringUnknown(), types.Int64Unknown()
}

// Changed records a change of the value. Number must hold its prior value, if it has one. The
// number is the time in Unix seconds, so it fits 32 bits and is above any hand-kept counter.
func (a *Age) Changed(at time.Time) {
	layout := time.RFC3339
	if last, err := time.Parse(layout, a.ChangedAt.ValueString()); err == nil && last.Unix() == at.Unix() {
		layout = time.RFC3339Nano // A copy that is pinned to the date must see a second change in the same second.
	}
	a.ChangedAt = types.StringValue(at.UTC().Format(layout))
	a.Number = types.Int64Value(max(at.Unix(), a.Number.ValueInt64()+1))
}

// Dated records when a value was made that the resource did not write, such as an imported one.
func (a *Age) Dated(at time.Time) {
	number := a.Number
	if a.Changed(at); number.ValueInt64() > 0 {
		a.Number = number // The value has not changed, so nothing should be sent again.
	}
}

// RaiseNumber has other resources send the value again, though it may not have changed.
func (a *Age) RaiseNumber(now time.Time) {
	if a.Number.ValueInt64() == 0 {
		a.Number = types.Int64Value(now.Unix())
	} else {
		a.Number = types.Int64Value(a.Number.ValueInt64() + 1)
	}
}

// Due is what a refresh records in private state: the `rotate_after` by which the
// value is due, or "". Only a refresh reads the clock, so a saved plan does what
// it showed, whenever it is applied.
type Due string

// DueAt returns the record for a refresh at the given time.
func (a Age) DueAt(now time.Time) Due {
	if due, ok := age.DueAt(a.ChangedAt.ValueString(), a.RotateAfter.ValueString()); ok && !now.Before(due) {
		return Due(a.RotateAfter.ValueString())
	}
	return ""
}

// Holds reports whether a plan with this duration acts on the record. A duration
// that is not known yet may turn out to be the same, so it counts.
func (d Due) Holds(planned types.String) bool {
	return d != "" && (planned.IsUnknown() || planned.ValueString() == string(d))
}

// WhyDue is the sentence with which a plan explains a rotation by age.
func (a Age) WhyDue() string {
	return fmt.Sprintf("It last changed at %s, and `rotate_after` is %s.", a.ChangedAt.ValueString(), a.RotateAfter.String())
}
