package sink

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// planDestroy stops the revert of a commit whose move is not over. Terraform saves a move even if its apply fails.
func (a *adapter[M, P]) planDestroy(ctx context.Context, in *Instance[M, P], from managed.Source) {
	state := managed.Decode[M](ctx, from, in.Diags)
	if state == nil {
		return
	}
	switch arguments := a.store.Arguments(state); {
	case arguments.carrying():
		refuseToLoseCarried(in.Diags)
	case in.Private.Move.Stage == unchecked && arguments.Owner != nil:
		report.Error(in.Diags, call.Fail(a.doing(ctx, "destroy", state), "", moveIsUnchecked()))
	case in.Private.Guest:
		in.Diags.AddWarning("The "+a.label(ctx, state)+" will be left in place", leftByGuest)
	}
}

func (a *adapter[M, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Model = managed.Decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	in.Prior = in.Model
	arguments := a.store.Arguments(in.Model)
	if arguments.carrying() {
		refuseToLoseCarried(in.Diags)
		// Given an error and no state, Terraform keeps its own record. Otherwise it would
		// save the reply's private state, which is empty for a tainted resource.
		resp.State.RemoveResource(ctx)
		return
	}
	if arguments.Owner == nil {
		return // This sink leaves its value in place.
	}
	if in.Private.Mark == "" {
		in.Private.Mark, in.Private.ObjectID, _ = strings.Cut(arguments.Owner.ValueString(), " ")
	}

	verb := "delete"
	if a.kind.Scope == SomeKeys {
		verb = "remove keys from"
	}
	ctx = a.doing(ctx, verb, in.Model)
	unlock, err := a.run.locks.Lock(ctx, in.Policy(), arguments.Address)
	if err != nil {
		report.Error(in.Diags, err)
		return
	}
	defer unlock()
	whyLeft, err := call.Until(ctx, in.Policy().Timeout, func() (string, error) { return a.remove(ctx, in, arguments) },
		func(_ string, err error) bool { return !fault.HasCode(err, CodeRaced) })
	switch {
	case fault.Is(err, fault.NotFound): // An object that has gone counts as deleted.
	case err != nil:
		report.Error(in.Diags, err)
	case whyLeft != "":
		in.Diags.AddWarning("Left in place", "Terraform asked to "+call.Task(ctx)+". "+whyLeft)
	}
}

func (a *adapter[M, P]) remove(ctx context.Context, in *Instance[M, P], arguments Arguments) (whyLeft string, err error) {
	object, err := a.store.Open(ctx, in)
	if err != nil {
		return "", err
	}
	marked, _ := object.(Marked[M, P])
	f := a.writeFacts(in, declaration{Arguments: arguments}, reading{})
	if f.live.marks, err = marked.Marks(ctx); err != nil {
		return "", err
	}
	if len(f.successors()) == 0 {
		if isSame, err := object.IsSame(ctx, in); !isSame {
			return leftToAnother, err
		}
	}

	leaving := f.deleteRules()
	if whole, ok := object.(Whole[M, P]); ok && leaving.deletes {
		return "", whole.Delete(ctx)
	}
	return leaving.why, marked.Leave(ctx, in, leaving.marks, leaving.keys)
}

// departure is what a destroy does. Unless it deletes the object, it removes some keys and leaves some marks.
type departure struct {
	deletes bool
	keys    []string
	marks   Marks
	why     string // why something is left, if the user should hear of it
}

const (
	leftToAnother = "The object under that name is now another resource's or another writer's, so it was not deleted. " +
		"This is expected after a replacement with `create_before_destroy`."
	leftByGuest = "This resource is only a guest: `keep_existing` kept the value of another Mayfly resource, and only that one deletes it. " +
		"If that resource's state was lost, delete the object by hand."
	leftToGuest = "Another Mayfly resource has kept its value with `keep_existing`, so it was not deleted. It is now that resource's to delete. " +
		"If there is no longer such a resource, delete the object by hand."
)

// successors are the resources that have taken the whole object over in this run.
func (f writeFacts) successors() []claim {
	return slices.DeleteFunc(slices.Clone(f.rivals), func(c claim) bool { return !c.whole || f.kind.Scope != WholeObject })
}

// deleteRules apply to the object that state describes, or to one that a successor has taken.
func (f writeFacts) deleteRules() departure {
	marks, mark := f.live.marks, f.private.Mark
	if f.kind.Scope == SomeKeys {
		return f.keysToRemove()
	}
	successors := f.successors()
	switch {
	case marks.Holder != mark && (f.private.Guest || marks.Guest == mark):
		if marks.Guest == mark {
			marks.Guest = ""
		}
		return departure{marks: marks, why: leftByGuest}
	case len(successors) > 0:
		// A create is told nothing of what it replaces, so it could not remove the keys that it has dropped.
		dropped := without(f.private.ownedKeys(), marks.ClaimedByOthers(mark))
		for _, successor := range successors {
			dropped = without(dropped, successor.keys, successor.released)
		}
		// Marks that lag would not show what the successor wrote.
		if marks.Holder == mark || marks.Holder == "" {
			marks = Marks{Holder: successors[len(successors)-1].mark}
		}
		return departure{keys: dropped, marks: marks, why: leftToAnother}
	case marks.Guest != "":
		return departure{marks: Marks{Holder: marks.Guest}, why: leftToGuest}
	}
	return departure{deletes: true}
}

// keysToRemove spares the keys that another resource claims too, or has released in this run.
func (f writeFacts) keysToRemove() (leaving departure) {
	ours := f.live.marks.Keys[f.private.Mark]
	leaving.keys = without(ours, f.live.marks.ClaimedByOthers(f.private.Mark))
	if shared := without(ours, leaving.keys); len(shared) > 0 {
		leaving.why = "Another Mayfly resource also has " + ListKeys(shared) + ", which was not removed."
	}
	for _, rival := range f.rivals {
		leaving.keys = without(leaving.keys, rival.released)
	}
	if f.declared.KeepExisting.ValueBool() {
		leaving.keys = nil
	}
	return leaving
}
