package identityprovider

import (
	"context"
	"regexp"
	"sync"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// newName is the API model's pattern for a create. An existing provider can have a name that it refuses.
var newName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^_\p{Z}][\p{L}\p{M}\p{S}\p{N}\p{P}][^_\p{Z}]+$`)
})

// holders are the identity providers that a resource in this state would delete, as far as this plan has seen.
type holders struct {
	byIDAndType sync.Map
}

func (m *model) idAndType() string {
	return m.id().String() + m.Type.String()
}

func noteHolder(in *instance) {
	if !in.Private.Guest {
		clients.Shared[holders](in.Clients).byIDAndType.Store(in.Prior.idAndType(), true)
	}
}

// checkCreate refuses at plan a create that Cognito would refuse, or that could end with the provider deleted.
func checkCreate(ctx context.Context, p *planning) error {
	plan := p.Model
	isNewName := !plan.Name.IsUnknown() && (p.Prior == nil || !plan.Name.Equal(p.Prior.Name))
	takesOver := p.Prior == nil && (plan.Overwrite.ValueBool() || plan.KeepExisting.ValueBool())
	_, hasPredecessor := clients.Shared[holders](p.Clients).byIDAndType.Load(plan.idAndType())
	switch {
	case isNewName && !newName().MatchString(plan.Name.ValueString()):
		return call.Fail(ctx, "", &fault.Error{
			Cause: "Cognito refuses this `provider_name` for a new identity provider.",
			Fix:   "Use 3 to 32 characters, with no space, and with `_` only as the second.",
		})
	case takesOver && hasPredecessor:
		return call.Fail(ctx, "", &fault.Error{
			Cause: "With `overwrite` or `keep_existing`, it could take the provider over from a resource in this state, such as the one " +
				"that it replaces. Cognito cannot record that, so that resource's destroy could then delete the provider.",
			Fix: "To change the secret, change it in place. To rename the resource, use a `moved` block. " +
				"To replace the provider, leave out both arguments and `create_before_destroy` for this apply.",
		})
	}
	return nil
}
