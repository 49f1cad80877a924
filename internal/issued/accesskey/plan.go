package accesskey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

func (r *accessKey) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config := managed.Decode[model](ctx, req.Config, diags)
	s := situation{
		prior: managed.Decode[model](ctx, req.State, diags), planned: managed.Decode[model](ctx, req.Plan, diags),
		private: loadPrivate(ctx, req.Private, diags),
	}
	if diags.HasError() {
		return
	}
	if s.planned == nil {
		if s.prior != nil && s.prior.Carrying.ValueBool() {
			ctx = call.For(ctx, "delete the access key of user", s.prior.User.ValueString())
			report.Error(diags, call.Fail(ctx, "", wouldLoseCarried()))
		}
		return
	}
	ctx = call.For(ctx, "plan the access key of user", s.planned.User.ValueString())
	ctx = r.clients.Policy().WithShortDeadline(ctx)
	s.planned.Region = r.planRegion(ctx, config, s.prior, diags)
	if s.prior != nil {
		_, s.refreshed = r.memory().refreshed.Take(cacheKey(s.prior, s.private))
		r.memory().carriers.Planned(s.private.Owner)
	} else if s.carries() || r.memory().carriers.AnyIsTainted(ctx) {
		report.Error(diags, call.Fail(ctx, "", wouldLoseCarried()))
		return
	}
	switch {
	case s.hasNewPlace():
		s.seen = r.lookAhead(ctx, s)
		s.seen.keyMissing = s.private.Moved && s.prior != nil && fault.Is(r.refresh(ctx, new(*s.prior), new(s.private)), fault.NotFound)
	case s.private.Unstored:
		// A new key is to be issued, and the members may hold someone else's by now.
		if seen := r.lookAhead(ctx, s); seen.heldID != s.prior.ID.ValueString() {
			s.seen = seen
		}
	case !s.refreshed && decide(s).action == nothing:
		// The plan may be the one that Terraform makes during apply, after replacing the user under the same name.
		s.seen.keyLost = r.hasLostKey(ctx, *s.prior, s.private)
	}

	if refusal := s.refusal(); refusal != nil {
		report.Error(diags, call.Fail(ctx, "", refusal))
		return
	}
	d := decide(s)
	d.applyTo(s.planned, s.prior)
	if d.action == replace {
		resp.RequiresReplace = path.Paths{path.Root("user")}
	}
	for _, w := range d.warnings {
		diags.AddWarning(w.text(s))
	}
	diags.Append(resp.Plan.Set(ctx, s.planned)...)
}

// applyTo fills in the plan's computed attributes.
func (d decision) applyTo(plan, prior *model) {
	unknown := types.StringUnknown()
	plan.ID, plan.CreateDate, plan.VersionID = unknown, unknown, unknown
	plan.MarkUnknown()
	if d.mayChange < mayChangeKey {
		plan.ID, plan.CreateDate = prior.ID, prior.CreateDate
	}
	if d.mayChange < storesKey {
		plan.VersionID = prior.VersionID
		plan.KeepFrom(prior.Age)
	}
	plan.Owner, plan.Carrying, plan.Exposed = unknown, types.BoolValue(false), types.BoolValue(false)
	switch {
	case d.action == nothing:
		plan.Owner, plan.Carrying, plan.Exposed = prior.Owner, prior.Carrying, prior.Exposed
	case d.action == create || !prior.Exposed.ValueBool():
	case d.previous == previousStays:
		plan.Exposed = prior.Exposed
	default:
		plan.Exposed = types.BoolUnknown()
	}
	switch d.previous {
	case previousStays:
		plan.PreviousID = prior.PreviousID
	case previousUnknown:
		plan.PreviousID = unknown
	case previousNone:
		plan.PreviousID = types.StringNull()
	}
}

// planRegion makes no network call.
func (r *accessKey) planRegion(ctx context.Context, config, state *model, diags *diag.Diagnostics) types.String {
	if !config.Region.IsNull() {
		return config.Region
	}
	if config.SecretID.IsUnknown() {
		return types.StringUnknown()
	}
	client, err := r.clients.AWS(ctx, awsclient.Target{Region: config.region()})
	switch {
	case err == nil:
		return types.StringValue(client.Region())
	case !fault.Is(err, fault.Unconfigured):
		report.Error(diags, err)
	case state != nil && !state.Region.IsNull():
		return state.Region
	}
	return types.StringUnknown()
}

// hasLostKey stands in for a refresh. A read that fails shows no loss.
func (r *accessKey) hasLostKey(ctx context.Context, state model, private privateState) bool {
	err := r.refresh(ctx, &state, &private)
	return private.Unstored || fault.Is(err, fault.NotFound)
}

// lookAhead looks at members that the resource has not written before. It is
// silent if it cannot, since the same apply may make the secret or the right to read it.
func (r *accessKey) lookAhead(ctx context.Context, s situation) (seen reading) {
	plan := s.planned
	if plan.User.IsUnknown() || plan.SecretID.IsUnknown() || plan.Keys.IsUnknown() || plan.Region.IsUnknown() {
		return seen
	}
	owner, err := r.userOf(ctx, plan)
	if err != nil {
		return seen
	}
	client := secrets.New(owner.client)
	secret, err := client.DescribeSecret(ctx, plan.SecretID.ValueString())
	if err != nil {
		return reading{denied: fault.Is(err, fault.Denied)}
	}
	target := newStore(client, secret, plan)
	members, err := client.ReadMembers(ctx, secret)
	seen = reading{heldID: target.held(members).id, denied: fault.Is(err, fault.Denied), marked: len(target.place.marksIn(secret)) > 0}
	seen.contradictsCarried = s.carries() && target.contradicts(members, s.carriedCredential())
	if seen.heldID == "" {
		return seen
	}
	if keys, err := owner.listOnce(ctx); keys.has(seen.heldID) {
		seen.userHasIt = yes
	} else if err != nil && !fault.HasCode(err, noSuchEntity) {
		seen.userHasIt = maybe
	}
	return seen
}
