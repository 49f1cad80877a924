// Package sink is the one life cycle of a write-only resource. A sink delivers
// a value to a live object, such as a Secret or a parameter, and keeps nothing
// of that value in state. This package decides when to write, and whose object
// it is. A Store supplies what only one kind of object knows.
//
// Start at intent.go, which has the life cycle as a table.
package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// Store is one kind of sink. M is the model of its schema, and P is what it
// keeps in private state beside the life cycle's own record.
type Store[M, P any] interface {
	Kind() Kind
	// Schema carries the store's own schema version.
	Schema() schema.Schema
	// Arguments picks out of a model what the life cycle acts on.
	Arguments(*M) Arguments
	// Content decodes a configuration's write-only arguments, and reports what cannot be decoded.
	Content(config *M, diags *diag.Diagnostics) Content
	// Validate reports content that the service would refuse.
	Validate(config *M, content Content, diags *diag.Diagnostics)

	// Plan fills in the planned model as it will be if no value is written, and
	// names the changes that need a replacement.
	Plan(context.Context, *Planning[M, P])
	// Unsettle makes the attributes unknown that an apply of this reach may change.
	Unsettle(*Planning[M, P], Reach)

	// Open returns the object that in.Model names. It reads nothing yet.
	Open(ctx context.Context, in *Instance[M, P]) (Object[M, P], error)
	// Import fills in.Model, and in.Private's mark and origin, from an import ID.
	Import(ctx context.Context, in *Instance[M, P], id string) error
	// Identity gives the values of Kind.Identity's attributes, in order.
	Identity(*M) []types.String
}

// Mover is a Store that takes over another provider's state from a `moved` block.
type Mover[M any] interface {
	// Move converts state of one of Kind.MovedFrom's types, and carries no value along.
	Move(peerState []byte) (model *M, private Private, ok bool)
}

// Finisher is a Store whose create has more to do once the object is in state.
type Finisher[M, P any] interface {
	Finish(ctx context.Context, in *Instance[M, P]) error
}

// Scope is how much of its object a sink answers for.
type Scope int

const (
	// WholeObject sinks create and delete their object. Their objects implement Whole.
	WholeObject Scope = iota
	// SomeKeys sinks share an object that something else made.
	SomeKeys
	// CurrentValue sinks add versions to an object that something else made.
	// Nothing is destroyed by that, so they write over a value unless told not to.
	CurrentValue
)

// Kind describes a store.
type Kind struct {
	Name  string // of the resource type, less the provider's prefix
	Noun  string // what messages call the object
	Value string // the write-only argument that messages name
	Pin   string // the pin that messages name
	Scope Scope

	// Keyed says that the content is a map. Otherwise it is one value, under OnlyKey.
	Keyed bool
	// ShowsIdentity says that state tells the object from a later one of the same
	// name, so an update cannot meet another unless its plan left room for that.
	ShowsIdentity bool
	// Guarded says that the objects implement Guarded, so a create's plan should ask them.
	Guarded bool
	// SharesWrites lets resources with different keys write at the same time,
	// because the store joins their writes into one.
	SharesWrites bool

	MovedFrom []string
	Identity  []IdentityAttribute
	// ImportID turns the values of Identity's attributes into an import ID.
	ImportID func(identity []string) string
}

// Arguments are what the life cycle needs of a model.
type Arguments struct {
	// Name is the object's name as the user would say it.
	Name string
	// Address tells the object from every other that the provider can reach. It
	// is "" while that is unknown.
	Address string

	Pins         Pins
	Overwrite    types.Bool
	KeepExisting types.Bool
	ReleaseKeys  types.Set
	// Owner is the model's `owner` attribute, which a sink that deletes must have.
	Owner *types.String
}

// Instance is one resource during one operation.
type Instance[M, P any] struct {
	*clients.Clients

	Config *M // nil outside plan, create and update
	Prior  *M // the state before the operation; nil for a create
	Model  *M // the plan, or else the state; the operation fills it in

	Private Private
	Own     P
	Diags   *diag.Diagnostics
}

// Object is the live object under one name, which may not exist: any method can
// fail with fault.NotFound. It reads what it is asked for once, and remembers it.
type Object[M, P any] interface {
	// Refresh updates in.Model, unless the object is another's. To keep a quiet
	// plan cheap, it may take an object that looks unchanged for ours.
	Refresh(ctx context.Context, in *Instance[M, P]) (ours bool, err error)
	// IsOurs reports whether this is the object that in.Prior and in.Private record.
	IsOurs(ctx context.Context, in *Instance[M, P]) (bool, error)
	// Values returns the live content, which is empty if there is none yet.
	Values(ctx context.Context) (Values, error)
	// Write applies the change and in.Model's other arguments, marks the object,
	// and sets in.Model's computed attributes. It sends only what differs.
	Write(ctx context.Context, in *Instance[M, P], change Change) error
	// Fail reports a failure as that of ctx's task, in the object's region or cluster.
	Fail(ctx context.Context, failure *fault.Error) error
}

// Change is what a write does to the content.
type Change struct {
	Values Values   // a nil value removes its key
	Keys   []string // the keys that the resource owns afterwards
	// TakeOver says that no state describes the object yet.
	TakeOver bool
}

// Deleter is an Object of which destroy removes something.
type Deleter[M, P any] interface {
	HasMark(ctx context.Context, mark string) (bool, error)
	// Delete removes the object, or else the resource's keys but for the spared ones.
	Delete(ctx context.Context, in *Instance[M, P], spared []string) error
}

// Whole is the Object of a WholeObject sink.
type Whole[M, P any] interface {
	Deleter[M, P]
	// Create makes and marks the object, or returns false if its name is taken.
	Create(ctx context.Context, in *Instance[M, P], values Values) (created bool, err error)
	// Adoptable reports whether an object that already holds the values can be
	// what an earlier, unrecorded create left.
	Adoptable(ctx context.Context, in *Instance[M, P], values Values) (bool, error)
}

// Claimable is an Object that records which resource owns each key.
type Claimable interface {
	// OthersKeys lists the keys that resources with other marks own.
	OthersKeys(ctx context.Context, mark string) ([]string, error)
	// RemoveKeys removes keys and changes nothing else, if the object is still the one of this origin.
	RemoveKeys(ctx context.Context, origin string, keys []string) error
}

// Guarded is an Object that some uses would harm, or that takes no write.
type Guarded interface {
	Permits(ctx context.Context, use Use) error
}

// Use is what a sink is about to do with a Guarded object.
type Use struct {
	Tracking, Writing bool
}

// The codes of faults that the life cycle acts on.
const (
	// CodeRaced says that another writer got between a read and the write after
	// it. The life cycle then reads and decides again.
	CodeRaced = "Conflict"
	// CodeRefused says that the store sent no write, or knows that it did not land.
	CodeRefused = "Refused"
)
