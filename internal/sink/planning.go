package sink

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-mayfly/internal/call"
)

// Reach is how much an apply may change. Each includes those before it.
type Reach int

const (
	// Nothing is the reach of an update that writes no value.
	Nothing Reach = iota
	// Revision covers what changes with a write: a version, or a revision.
	Revision
	// Identity covers what differs if the object turns out to be another of the same name.
	Identity
	// Place covers where the object is: its region, or a name that the provider chooses.
	Place
)

// Planning is a plan in the making. Prior is nil if it is for a create.
type Planning[M, P any] struct {
	*Instance[M, P]

	// Updates says that some argument changes. A store sets it for a change that
	// Terraform cannot see in the configuration.
	Updates bool
	// NewVersion says that the changed arguments make a version even if the value stays.
	NewVersion bool
	// Unplaced says that the object's place depends on provider settings that are not known yet.
	Unplaced bool
	// Immutable, if set, says that the content cannot change in place, and is
	// the attribute to blame for the replacement.
	Immutable path.Path
	// OrderMatters says that only Terraform may replace the object, since its
	// users must move to the new one before the old one goes.
	OrderMatters bool

	replacing path.Paths
	// certain says that one of the reasons for replacing is a known value.
	certain bool
}

// Briefly shortens the deadline of a read that the plan can do without.
func (p *Planning[M, P]) Briefly(ctx context.Context) context.Context {
	return call.WithTimeout(ctx, min(p.Policy().Timeout, 15*time.Second))
}

// ReplaceIfChanged asks for a replacement if an argument has changed, or is unknown.
func (p *Planning[M, P]) ReplaceIfChanged(argument path.Path, planned, prior attr.Value) {
	if !planned.Equal(prior) {
		p.Replace(argument, !planned.IsUnknown())
	}
}

// Replace asks for a replacement. It is not certain if an unknown value may yet make it needless.
func (p *Planning[M, P]) Replace(argument path.Path, certain bool) {
	p.replacing.Append(argument)
	p.certain = p.certain || certain
}
