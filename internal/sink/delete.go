package sink

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

func (a *adapter[M, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Model = decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	in.Prior = in.Model
	arguments := a.store.Arguments(in.Model)
	if arguments.Owner == nil {
		return // This sink leaves its value in place.
	}
	if in.Private.Mark == "" {
		in.Private.Mark, in.Private.Origin, _ = strings.Cut(arguments.Owner.ValueString(), " ")
	}

	verb := "delete"
	if a.kind.Scope == SomeKeys {
		verb = "remove keys from"
	}
	ctx = a.doing(ctx, verb, in.Model)
	unlock, err := a.run.lock(ctx, arguments.Address)
	if err == nil {
		defer unlock()
		err = a.remove(ctx, in)
	}
	report.Error(in.Diags, err)
}

// remove deletes the object only if it is still ours. One that has gone counts as deleted.
func (a *adapter[M, P]) remove(ctx context.Context, in *Instance[M, P]) error {
	rivals := a.run.rivals(a.store.Arguments(in.Model).Address, in.Private.Mark)
	succeeded := a.kind.Scope == WholeObject && slices.ContainsFunc(rivals, func(c claim) bool { return c.whole })
	var released []string
	for _, rival := range rivals {
		released = append(released, rival.released...)
	}

	deleted, err := call.Until(ctx, a.clients.Policy().Timeout, func() (bool, error) {
		object, err := a.store.Open(ctx, in)
		if err != nil {
			return false, err
		}
		if succeeded {
			return false, removeDroppedKeys(ctx, object, in, rivals)
		}
		deleter, _ := object.(Deleter[M, P])
		if ours, err := object.IsOurs(ctx, in); !ours {
			return false, err
		}
		return true, deleter.Delete(ctx, in, released)
	}, func(_ bool, err error) bool { return !fault.HasCode(err, CodeRaced) })

	if err == nil && !deleted {
		in.Diags.AddWarning("Left in place", fmt.Sprintf(
			"Terraform asked to %s, but the object under that name is now another resource's or another writer's, so it was not deleted. "+
				"This is expected after a replacement with `create_before_destroy`.", call.Task(ctx)))
	}
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

// removeDroppedKeys removes those of our keys that our successor neither declares
// nor releases. It could not do that itself: a create is told nothing of what it replaces.
func removeDroppedKeys[M, P any](ctx context.Context, object Object[M, P], in *Instance[M, P], successors []claim) error {
	dropped := in.Private.ownedKeys()
	for _, successor := range successors {
		dropped = without(dropped, successor.keys, successor.released)
	}
	claimable, ok := object.(Claimable)
	if !ok || len(dropped) == 0 {
		return nil
	}
	others, err := claimable.OthersKeys(ctx, in.Private.Mark)
	if err != nil {
		return err
	}
	return claimable.RemoveKeys(ctx, in.Private.Origin, without(dropped, others))
}
