// Package sink holds the write-only resources, and the tracking-or-pinned
// decision that they share.
package sink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// sink is what every resource here embeds.
type sink struct {
	clients *clients.Clients
}

// complete is all that each sink must implement.
type complete interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
}

var _ = []complete{&kubernetesSecret{}, &parameter{}, &secretVersion{}}

// schemaVersion changes only with an upgrader, and a state fixture of the old version.
const schemaVersion = 1

func (s *sink) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	s.clients, _ = req.ProviderData.(*clients.Clients)
}

// getter is a configuration, a plan or a state.
type getter interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// get decodes a model. A null plan or state gives nil.
func get[Model any](ctx context.Context, from getter, diags *diag.Diagnostics) *Model {
	var model *Model
	diags.Append(from.Get(ctx, &model)...)
	return model
}

// refreshed handles the error of a refresh, and reports whether there was none.
func refreshed(ctx context.Context, err error, resp *resource.ReadResponse) bool {
	switch {
	case fault.Is(err, fault.NotFound):
		resp.State.RemoveResource(ctx)
	case err != nil:
		reportUnread(err, &resp.Diagnostics)
	}
	return err == nil
}

// reportUnread reports a read that failed, as an error only if the plan cannot
// go on without it. Denied is not absent: a later, stronger identity may apply.
func reportUnread(err error, diags *diag.Diagnostics) {
	switch {
	case fault.Is(err, fault.Unconfigured), errors.Is(err, errWarned):
	case fault.Is(err, fault.Denied), fault.Is(err, fault.PendingDeletion):
		failure := fault.From(err)
		diags.AddWarning(failure.Summary(), failure.Detail()+"\n\nIts recorded state is kept. Unless it is pinned, it will be checked during apply.")
	default:
		clients.Report(diags, err)
	}
}

// replaceIf asks for a replacement when the condition holds.
func replaceIf(condition bool, attribute path.Path, resp *resource.ModifyPlanResponse) {
	if condition {
		resp.RequiresReplace.Append(attribute)
	}
}

// refuseTakeOver is the answer to an object that is in the way of a create.
func refuseTakeOver(importID string) *fault.Error {
	return &fault.Error{
		Cause: "It already exists, with other content or from another writer, and was left untouched.",
		Fix: fmt.Sprintf("To manage it as it is, `import` it with the ID %q. To write over it, set `overwrite = true`. "+
			"If it is this resource's own predecessor, drop `create_before_destroy` or give the new one another name.", importID),
	}
}

// goneSincePlan is the answer to a pinned object that vanished between plan and apply.
func goneSincePlan() *fault.Error {
	return &fault.Error{Cause: "It was deleted after the plan was made.", Fix: "Plan again, to create it anew."}
}

// reportDelete reports the outcome of a delete, for which "not found" is success.
func reportDelete(ctx context.Context, ours bool, err error, diags *diag.Diagnostics) {
	if err == nil && !ours {
		diags.AddWarning("Left in place", fmt.Sprintf(
			"Terraform asked to %s, but the object under that name is now another resource's or another writer's, so it was not deleted. "+
				"This is expected after a replacement with `create_before_destroy`.", call.Task(ctx)))
	} else if !fault.Is(err, fault.NotFound) {
		clients.Report(diags, err)
	}
}

// movedFrom makes a state mover for the given types of a peer provider. Prior
// holds only the fields that are safe to carry over.
func movedFrom[Prior, Model any](typeNames []string, convert func(Prior) (*Model, memory, bool)) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if !slices.Contains(typeNames, req.SourceTypeName) {
			return
		}
		var prior Prior
		readable := req.SourceRawState != nil && json.Unmarshal(req.SourceRawState.JSON, &prior) == nil
		model, mem, ok := convert(prior)
		if !readable || !ok {
			resp.Diagnostics.AddError("Cannot move from "+req.SourceTypeName,
				"Its state is not in a form that this provider knows.\n\nUse a `removed` block with `destroy = false`, and an `import` block, instead.")
			return
		}
		mem.Adopted = true
		mem.save(ctx, resp.TargetPrivate, &resp.Diagnostics)
		resp.Diagnostics.Append(resp.TargetState.Set(ctx, model)...)
	}}}
}
