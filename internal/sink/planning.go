package sink

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// MayChange is how much an apply may change. Each includes those before it.
type MayChange int

const (
	// Nothing that is computed changes.
	Nothing MayChange = iota
	// Version covers the attributes that any write changes, such as a version or a revision.
	Version
	// Value covers the age and the number, which change only with the value.
	Value
	// Identity covers what differs if the object turns out to be another of the same name.
	Identity
	// Place covers where the object is: its region, or a name that the provider chooses.
	Place
)

// Planning is a plan in the making. Prior is nil if it is for a create.
type Planning[M, P any] struct {
	*Instance[M, P]
	Outlook
	// Carried has the values that the apply will store, if a move is carrying them.
	Carried Values
}

// Outlook is what a store's Plan makes of the arguments other than the value.
type Outlook struct {
	// Updates says that some argument changes. A store sets it for a change that
	// Terraform cannot see in the configuration.
	Updates bool
	// NewVersion says that the changed arguments make a version even if the value stays.
	NewVersion bool
	// PlaceUnknown says that the object's place depends on provider settings that are not known yet.
	PlaceUnknown bool
	// Immutable, if set, says that the content cannot change in place, and is
	// the attribute to blame for the replacement.
	Immutable path.Path
	// Disposable says that replacing the object is how its content is meant to
	// change, so even an unknown pin plans a replacement.
	Disposable bool

	replacing path.Paths
	// mustReplace says that one of the reasons for replacing is a known value.
	mustReplace bool
}

// ReplaceIfChanged asks for a replacement if an argument has changed, or is unknown.
func (o *Outlook) ReplaceIfChanged(argument path.Path, planned, prior attr.Value) {
	if !planned.Equal(prior) {
		o.Replace(argument, !planned.IsUnknown())
	}
}

// Replace asks for a replacement. It is not certain if an unknown value may yet make it needless.
func (o *Outlook) Replace(argument path.Path, certain bool) {
	o.replacing.Append(argument)
	o.mustReplace = o.mustReplace || certain
}

func (o *Outlook) immutable() bool {
	return len(o.Immutable.Steps()) > 0
}
