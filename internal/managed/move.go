package managed

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
)

// IsMoveFrom reports whether a move to Mayfly's type has the state of one of the other providers' types.
// If a second `moved` block renames the target, Terraform sends that state and its provider under Mayfly's type.
func IsMoveFrom(req resource.MoveStateRequest, own string, others ...string) bool {
	isRenamedSince := req.SourceTypeName == own && !strings.HasSuffix(req.SourceProviderAddress, "/mayfly")
	return req.SourceRawState != nil && (isRenamedSince || slices.Contains(others, req.SourceTypeName))
}

// CannotMove refuses a `moved` block whose source has a state that cannot be understood. It quotes none of it.
func CannotMove(diags *diag.Diagnostics, sourceType string) {
	diags.AddError("Cannot move from "+sourceType, "Its state is not in a form that this provider knows.\n\n"+
		"Use a `removed` block with `destroy = false`, and an `import` block, instead.")
}

// Carriers are the resources that hold a moved value, and have been refreshed but not yet planned. The zero value is ready for use.
//
// Terraform refreshes a tainted resource, and then plans its successor as if it had no state. Under
// create_before_destroy, that successor would deliver a new value before the delete could refuse.
// Any other resource is planned straight after its refresh, so one that stays here is tainted.
type Carriers struct {
	unplanned sync.Map
}

// Refreshed notes the carrier that has this mark.
func (c *Carriers) Refreshed(mark string) { c.unplanned.Store(mark, true) }

// Planned forgets it.
func (c *Carriers) Planned(mark string) { c.unplanned.Delete(mark) }

// AnyIsTainted first gives the carriers that have just been refreshed the time to be planned.
func (c *Carriers) AnyIsTainted(ctx context.Context) bool {
	var marks []string
	for key := range c.unplanned.Range {
		mark, _ := key.(string)
		marks = append(marks, mark)
	}
	isUnplanned := func(mark string) bool {
		_, found := c.unplanned.Load(mark)
		return found
	}
	tainted, _ := call.Until(ctx, call.Lag, func() (bool, error) { return slices.ContainsFunc(marks, isUnplanned), nil },
		func(waiting bool, _ error) bool { return !waiting })
	return tainted
}
