package accesskey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/report"
)

func (r *accessKey) userOf(ctx context.Context, m *model) (user, error) {
	if !isUserName(m.User.ValueString()) {
		return user{}, call.Fail(ctx, "", &fault.Error{Cause: "The user's name is missing or malformed.", Fix: "Set `user` to an IAM user's name."})
	}
	client, err := r.clients.AWS(ctx, awsclient.Target{Region: m.region()})
	return user{client, m.User.ValueString()}, err
}

func (r *accessKey) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var state model
	diags.Append(req.State.Get(ctx, &state)...)
	private := loadPrivate(ctx, req.Private, diags)
	if diags.Append(resp.Identity.Set(ctx, identity{state.User, state.ID})...); diags.HasError() {
		return
	}
	err := r.refresh(call.For(ctx, "check the access key of user", state.User.ValueString()), &state, &private)
	r.refreshed.Store(state.ID.ValueString(), true)
	switch {
	case err == nil:
		diags.Append(save(ctx, &state, private, &resp.State, resp.Identity, resp.Private)...)
	case fault.Is(err, fault.NotFound):
		resp.State.RemoveResource(ctx)
	case fault.Is(err, fault.Denied), fault.Is(err, fault.PendingDeletion):
		failure := fault.From(err)
		diags.AddWarning(failure.Summary(), failure.Detail()+"\n\nIts recorded state is kept, so this plan cannot show whether the key was deleted or replaced.")
	case !fault.Is(err, fault.Unconfigured):
		report.Error(diags, err)
	}
}

// refresh returns "not found" if nothing is left of the resource.
func (r *accessKey) refresh(ctx context.Context, state *model, private *privateState) error {
	owner, err := r.userOf(ctx, state)
	if err != nil {
		return err
	}
	found := storedKey{whole: true}
	if !state.SecretID.IsNull() {
		if found, err = r.lookInSecret(ctx, state, *private); err != nil {
			return err
		}
	}
	keys, err := owner.list(ctx, func(keys keyList) bool { return keys.has(cmp.Or(found.id, state.ID.ValueString())) })
	if err != nil {
		return err
	}
	if state.SecretID.IsNull() && !keys.has(state.ID.ValueString()) {
		return &fault.Error{Kind: fault.NotFound}
	}

	if keys.has(found.id) && found.id != state.ID.ValueString() {
		state.VersionID = types.StringValue(found.versionID)
	}
	private.Rotated = state.follow(keys, found.id) || private.Rotated
	private.Unstored, private.Incomplete = !keys.has(found.id), !found.whole
	return nil
}

// storedKey is what a plan may know of the key in the secret.
type storedKey struct {
	id        string // "" if there is none
	versionID string
	whole     bool
}

func (r *accessKey) lookInSecret(ctx context.Context, m *model, private privateState) (storedKey, error) {
	written := m.VersionID.ValueString()
	// Another key in a secret that does not show our write may only be a read that lags.
	knowsWritten := func(secret secrets.Description) bool {
		return written == "" || slices.Contains([]string{secret.CurrentID, secret.PreviousID}, written)
	}
	found, err := call.Until(ctx, call.Lag, func() (sighting, error) {
		s, err := r.openStore(ctx, m)
		if err != nil {
			return sighting{}, err
		}
		if written != "" && written == s.secret.CurrentID && !private.needsApply() {
			// A version never changes, so a quiet plan needs no right to read it.
			return sighting{storedKey{m.ID.ValueString(), written, true}, true}, nil
		}
		members, err := s.client.ReadMembers(inSecret(ctx, s.secret.ARN), s.secret)
		id := s.held(members).id
		return sighting{storedKey{id, members.VersionID, s.whole(members)}, id == m.ID.ValueString() || knowsWritten(s.secret)}, err
	}, func(found sighting, err error) bool { return found.upToDate || err != nil })
	if fault.Is(err, fault.NotFound) {
		return storedKey{}, nil
	}
	return found.storedKey, err
}

// sighting is one look in the secret.
type sighting struct {
	storedKey
	upToDate bool
}

func (r *accessKey) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var config, plan, state *model
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &state)...)
	private := loadPrivate(ctx, req.Private, diags)
	if diags.HasError() || plan == nil {
		return
	}
	ctx = call.For(ctx, "plan the access key of user", plan.User.ValueString())
	plan.Region = r.planRegion(ctx, config, state, diags)

	unknown := types.StringUnknown()
	plan.ID, plan.PreviousID, plan.CreateDate, plan.VersionID = unknown, unknown, unknown, unknown
	refreshed := false
	if state != nil {
		_, refreshed = r.refreshed.LoadAndDelete(state.ID.ValueString())
	}
	switch {
	case state == nil:
	case !plan.User.Equal(state.User):
		resp.RequiresReplace = planNewUser(plan, state, refreshed, diags)
	case private.needsApply() || !plan.storesLike(state) || !plan.Rotation.Equal(state.Rotation):
		r.warnOfChange(ctx, plan, state, private, diags)
	default:
		plan.ID, plan.CreateDate, plan.VersionID = state.ID, state.CreateDate, state.VersionID
		if plan.KeepPrevious.ValueBool() {
			plan.PreviousID = state.PreviousID
		}
	}
	if plan.KeepPrevious.Equal(types.BoolValue(false)) {
		plan.PreviousID = types.StringNull()
	}
	if state == nil || !plan.User.Equal(state.User) || !plan.storesLike(state) {
		r.warnOfAnothersKey(ctx, plan, diags)
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// planNewUser returns nil if the update is to make the replacement itself.
//
// Terraform's replacement would delete the key in use even if an unknown user
// turned out unchanged, so that plans an update. The plan that Terraform makes
// again during apply must stay an update, and only the lack of a refresh tells it apart.
func planNewUser(plan, state *model, refreshed bool, diags *diag.Diagnostics) path.Paths {
	fate := fmt.Sprintf("the apply stores a key of the new user and then deletes key %s of user %s, although the plan calls that an update.", state.ID.ValueString(), state.User)
	switch {
	case plan.User.IsUnknown():
		diags.AddWarning("The access key may be replaced", "`user` is not known yet. If it turns out unchanged, the key is kept. Otherwise "+fate)
	case !refreshed:
		diags.AddWarning("The access key is replaced", "`user` has changed, so "+fate)
	default:
		return path.Paths{path.Root("user")}
	}
	return nil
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

// warnOfChange says what the plan's own lines do not.
func (r *accessKey) warnOfChange(ctx context.Context, plan, state *model, private privateState, diags *diag.Diagnostics) {
	if state.SecretID.IsNull() && !plan.SecretID.IsUnknown() && !plan.Keys.IsUnknown() && !plan.Region.IsUnknown() {
		// No refresh has looked in the secret, since the state did not name it.
		looking := *plan
		looking.ID, looking.VersionID = state.ID, types.StringNull()
		found, _ := r.lookInSecret(ctx, &looking, private)
		private.Unstored = found.id != state.ID.ValueString()
	}
	switch {
	case private.Unstored:
		fate := "keeps working as the previous key, if it still exists"
		if plan.KeepPrevious.Equal(types.BoolValue(false)) {
			fate = "will be deleted, because `keep_previous` is false"
		}
		diags.AddWarning("A new access key will be issued", fmt.Sprintf(
			"The secret was not found to hold a key that user %s has. That is so after a move or an import, and when a key or its members have been deleted.\n\n"+
				"Apply looks again, and issues a key only if there is still none. Key %s %s.", state.User, state.ID.ValueString(), fate))
	case private.Rotated:
		diags.AddWarning("The access key has already been rotated", fmt.Sprintf(
			"The secret holds key %s of user %s, which no apply has recorded, as happens when a run is cut short.\n\n"+
				"This apply records that key, and issues no other. To rotate again, change `rotation` afterwards.", state.ID.ValueString(), state.User))
	case !state.SecretID.IsNull() && !plan.Rotation.Equal(state.Rotation) && plan.KeepPrevious.Equal(types.BoolValue(false)):
		diags.AddWarning("This rotation has no overlap", fmt.Sprintf(
			"`keep_previous` is false, so key %s of user %s stops working as soon as a new one is stored. For an overlap, set it to true now and to false in a later apply.",
			state.ID.ValueString(), state.User))
	}
}

// warnOfAnothersKey looks at members that the resource has not written before.
// It is silent if it cannot, since the same apply may make the secret or the right to read it.
func (r *accessKey) warnOfAnothersKey(ctx context.Context, plan *model, diags *diag.Diagnostics) {
	if plan.User.IsUnknown() || plan.SecretID.IsUnknown() || plan.Keys.IsUnknown() || plan.Region.IsUnknown() {
		return
	}
	ctx = call.WithTimeout(ctx, min(r.clients.Policy().Timeout, 15*time.Second))
	owner, err := r.userOf(ctx, plan)
	if err != nil {
		return
	}
	secret, err := secrets.New(owner.client).DescribeSecret(ctx, plan.SecretID.ValueString())
	if err != nil {
		return
	}
	members, _ := secrets.New(owner.client).ReadMembers(ctx, secret)
	id := store{names: plan.memberNames()}.held(members).id
	if id == "" {
		return
	}
	if keys, err := owner.listOnce(ctx); !keys.has(id) && (err == nil || fault.HasCode(err, noSuchEntity)) {
		diags.AddWarning("This plan replaces another access key in secret "+redact.Name(plan.SecretID.ValueString()), fmt.Sprintf(
			"The secret holds key %s, which user %s does not have, and the apply writes over it. That is harmless if the key has been deleted.\n\n"+
				"If it is another user's, give this resource other members with `keys`, or another secret.", id, plan.User))
	}
}
