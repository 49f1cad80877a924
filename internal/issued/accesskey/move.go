package accesskey

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
)

// carriedKey is what only the state of an aws_iam_access_key has. It travels in private
// state, from the move until an update has stored it. Never format one.
type carriedKey struct {
	Secret string `json:"secret"`
	SMTP   string `json:"ses_smtp_password_v4,omitempty"`
}

func (*accessKey) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveFromPeer}}
}

func moveFromPeer(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	if !managed.IsMoveFrom(req, "mayfly_iam_access_key", "aws_iam_access_key") {
		return
	}
	var peer struct {
		carriedKey
		User, ID, Status string
		CreateDate       string `json:"create_date"`
	}
	err := json.Unmarshal(req.SourceRawState.JSON, &peer)
	state, private := importedState(peer.User, peer.ID), privateState{Moved: true}
	if err != nil || state == nil {
		managed.CannotMove(&resp.Diagnostics, req.SourceTypeName)
		return
	}
	state.Status, state.CreateDate = managed.StringOrNull(peer.Status), managed.StringOrNull(peer.CreateDate)
	// A killed run repeats the move. With a random mark, it would take its own earlier one for another resource's.
	private.Owner = "MOVED-" + peer.ID
	// The old state has no secret if the key was imported, or had `pgp_key`.
	if peer.Secret != "" {
		private.Carried, private.ExposedID, state.Exposed = &peer.carriedKey, peer.ID, types.BoolValue(true)
	}
	resp.Diagnostics.Append(save(ctx, state, private, &resp.TargetState, resp.TargetIdentity, resp.TargetPrivate)...)
}

func (s situation) carries() bool {
	return s.private.Carried != nil
}

func (s situation) carriedCredential() credential {
	return credential{s.prior.ID.ValueString(), s.private.Carried.Secret}
}

// refusal says why a moved or imported key cannot go on as planned, if it cannot. Both the plan and the apply ask.
func (s situation) refusal() *fault.Error {
	mayOverwrite := s.planned.Overwrite.ValueBool() || s.planned.Overwrite.IsUnknown()
	switch {
	case s.carries() && s.hasNewUser() && !s.planned.User.IsUnknown():
		return wouldLoseCarried()
	case s.private.Moved && s.seen.keyMissing:
		return &fault.Error{
			Cause: fmt.Sprintf("The old state had key %s of user %s, and the account that this provider signs in to has no such key. "+
				"A move never issues one. Nothing was changed.", s.prior.ID.ValueString(), s.prior.User),
			Fix: "Give the mayfly provider the same account and role as the aws provider. This command names the key's account:\n\n" +
				"  aws sts get-access-key-info --access-key-id " + s.prior.ID.ValueString() + "\n\n" +
				"If the key is gone for good, remove the resource with `state rm`, and the next apply issues one.",
		}
	case s.seen.contradictsCarried && !mayOverwrite:
		return &fault.Error{
			Cause: "The secret already has other values in the members that `keys` names. Nothing was changed.",
			Fix:   "Use other members or another secret. To replace those values with the moved key, set `overwrite = true`.",
		}
	case s.altersSMTPPassword() && !mayOverwrite:
		return &fault.Error{
			Cause: "The old state has an SMTP password for another region than " + s.planned.Region.ValueString() + ". Nothing was changed.",
			Fix:   "Keep the secret in the aws provider's region. To store this region's password instead, set `overwrite = true`.",
		}
	case s.mustKeepKey() && !s.seen.denied && s.seen.heldID != s.prior.ID.ValueString():
		return &fault.Error{
			Cause: fmt.Sprintf("`keep_existing` is set, but neither the old state nor the secret has the secret part of key %s, "+
				"so going on would issue a new key. Nothing was changed.", s.prior.ID.ValueString()),
			Fix: "Store the key in the members that `keys` names. To get a new key instead, remove `keep_existing`.",
		}
	}
	return nil
}

// mustKeepKey reports whether `keep_existing` forbids the new key that an import, or a move with no secret, would need.
func (s situation) mustKeepKey() bool {
	return s.prior != nil && s.prior.isJustImported() && !s.carries() && s.planned.KeepExisting.ValueBool()
}

func (s situation) altersSMTPPassword() bool {
	old, region := s.private.Carried, s.planned.Region.ValueString()
	isStored := s.planned.memberNames()[fieldSMTP] != ""
	return old != nil && old.SMTP != "" && isStored && region != "" && smtpPassword(old.Secret, region) != old.SMTP
}

func wouldLoseCarried() *fault.Error {
	return &fault.Error{
		Cause: "A resource with `carrying = true` has the only copy of a moved key's secret, so it can be neither destroyed nor replaced.",
		Fix: "Restore the commit that has the resource, `untaint` it if it is tainted, and apply. " +
			"To give the secret up instead, run `state rm` with the address that `state list` shows.",
	}
}
