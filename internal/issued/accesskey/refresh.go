package accesskey

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

func (r *accessKey) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	state, private := managed.Decode[model](ctx, req.State, diags), loadPrivate(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "check the access key of user", state.User.ValueString())
	switch err := r.refresh(ctx, state, &private); {
	case err == nil:
		r.date(ctx, state)
	case fault.Is(err, fault.NotFound) && private.Moved:
		// The resource stays, so that the plan fails and does not show a new key.
	case fault.Is(err, fault.NotFound):
		diags.Append(resp.Identity.Set(ctx, identity{state.User, state.ID})...)
		resp.State.RemoveResource(ctx)
		return
	case fault.Is(err, fault.Denied), fault.Is(err, fault.PendingDeletion):
		failure := fault.From(err)
		diags.AddWarning(failure.Summary(),
			failure.Detail()+"\n\nIts recorded state is kept, so this plan cannot show whether the key was deleted or replaced.")
	case !fault.Is(err, fault.Unconfigured):
		report.Error(diags, err)
	}
	if private.Carried != nil {
		r.memory().carriers.Refreshed(private.Owner)
	}
	private.noteWhatIsDue(state, time.Now())
	r.memory().refreshed.Put(cacheKey(state, private), struct{}{})
	diags.Append(save(ctx, state, private, &resp.State, resp.Identity, resp.Private)...)
}

// cacheKey has the mark in it, since two resources can have one key.
func cacheKey(state *model, private privateState) string {
	return state.ID.ValueString() + " " + private.Owner
}

// refresh returns "not found" if nothing is left of the resource. If it fails, it has changed nothing.
func (r *accessKey) refresh(ctx context.Context, state *model, private *privateState) error {
	owner, err := r.userOf(ctx, state)
	if err != nil {
		return err
	}
	found := storedKey{whole: true}
	if !state.isJustImported() {
		if found, err = r.lookInSecret(ctx, state, *private); err != nil {
			return err
		}
	}
	keys, err := owner.list(ctx, func(keys keyList) bool { return keys.has(cmp.Or(found.id, state.ID.ValueString())) })
	if err != nil {
		return err
	}
	if state.isJustImported() && !keys.has(state.ID.ValueString()) {
		return &fault.Error{Kind: fault.NotFound}
	}

	if keys.has(found.id) && found.id != state.ID.ValueString() {
		state.VersionID = types.StringValue(found.versionID)
	}
	private.Rotated = state.follow(keys, found.id, time.Now()) || private.Rotated
	state.noteExposure(keys, *private)
	private.Unstored, private.Incomplete = !keys.has(found.id), !found.whole
	return nil
}

// date gives an age to a key that has none, such as an adopted one: that of the
// version in state. If that is pruned or may not be read, the key's own date serves.
func (r *accessKey) date(ctx context.Context, m *model) {
	if !m.ChangedAt.IsNull() || m.isJustImported() {
		return
	}
	made, _ := time.Parse(time.RFC3339, m.CreateDate.ValueString()) // It is this resource's own text.
	if client, err := r.secretsOf(ctx, m.region()); err == nil {
		if version, err := client.GetSecret(ctx, m.SecretID.ValueString(), m.VersionID.ValueString(), ""); err == nil {
			made = version.Created
		}
	}
	m.Dated(made)
}

// storedKey is what a plan may know of the key in the secret.
type storedKey struct {
	id        string // "" if there is none
	versionID string
	whole     bool // every field is there
	upToDate  bool // the read cannot be lagging behind this resource's own write
}

func (r *accessKey) lookInSecret(ctx context.Context, m *model, private privateState) (storedKey, error) {
	written := m.VersionID.ValueString()
	// Another key in a secret that does not show our write may only be a read that lags.
	knowsWritten := func(secret secrets.Description) bool {
		return written == "" || slices.Contains([]string{secret.CurrentID, secret.PreviousID}, written)
	}
	found, err := call.Until(ctx, call.Lag, func() (storedKey, error) {
		s, err := r.openStore(ctx, m)
		if err != nil {
			return storedKey{}, err
		}
		if written != "" && written == s.secret.CurrentID && !private.needsApply() {
			// A version never changes, so a quiet plan needs no right to read it.
			return storedKey{m.ID.ValueString(), written, true, true}, nil
		}
		members, err := s.client.ReadMembers(inSecret(ctx, s.secret.ARN), s.secret)
		id := s.held(members).id
		return storedKey{id, members.VersionID, s.whole(members), id == m.ID.ValueString() || knowsWritten(s.secret)}, err
	}, func(found storedKey, err error) bool { return found.upToDate || err != nil })
	if fault.Is(err, fault.NotFound) {
		return storedKey{}, nil
	}
	return found, err
}
