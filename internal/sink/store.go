// Package sink is the one life cycle of a write-only resource. A sink delivers
// a value to a live object, such as a Secret or a parameter, and keeps nothing
// of that value in state. This package decides when to write, and whose object
// it is. A Store supplies what only one kind of object knows.
//
// Start at intent.go, which has the life cycle as a table. The decisions are pure
// functions, in decide*.go for a plan and rules.go for an apply. The files named
// after Terraform's calls only read, ask those functions, and carry out the answer.
package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/clients"
)

// Store is one kind of sink. M is the model of its schema, which embeds
// Common. P is what it keeps in private state beside the life cycle's own record.
type Store[M, P any] interface {
	Kind() Kind
	// Schema carries the store's own schema version. The life cycle adds Common's attributes.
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
	// MarkUnknown makes unknown the store's own attributes that the apply may change.
	MarkUnknown(*Planning[M, P], MayChange)

	// Open returns the object that in.Model names. It reads nothing yet.
	Open(ctx context.Context, in *Instance[M, P]) (Object[M, P], error)
	// Import fills in.Model, and in.Private's Mark and ObjectID, from an import ID.
	Import(ctx context.Context, in *Instance[M, P], id string) error
	// Identity gives the values of Kind.Identity's attributes, in order.
	Identity(*M) []types.String
}

// Mover is a Store that takes over another provider's state from a `moved` block.
type Mover[M any] interface {
	// Move converts state of one of Kind.MovedFrom's types. It sets Exposed if that state held the value. Only
	// the move from a generator keeps the value, in Private.Carried. Any other fills in Private.Move.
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
	// KeysIn, if set, lists the keys inside a single value, which other resources may own.
	KeysIn func(value []byte) []string
	// ShowsIdentity says that state tells the object from a later one of the same
	// name, so an update cannot take over another unless its plan left room for that.
	ShowsIdentity bool
	// Unmarked says that the service has no place for marks. Its objects then name a
	// holder whenever state does not describe them, since they may be another resource's.
	Unmarked bool
	// SharesWrites lets resources with different keys write at the same time,
	// because the store joins their writes into one.
	SharesWrites bool

	MovedFrom []string
	Identity  []IdentityAttribute
	// ImportID turns the values of Identity's attributes into an import ID.
	ImportID func(identity []string) string
}

// mayBeEmpty says that a null value stands for an object with no keys.
func (k Kind) mayBeEmpty() bool {
	return k.Keyed && k.Scope == WholeObject
}

// Arguments are what the life cycle needs of a model.
type Arguments struct {
	// Name is the object's name as the user would say it.
	Name string
	// Address tells the object from every other that the provider can reach. It
	// is "" while that is unknown.
	Address string
	// Version is the version that the model records, as Object.Version spells it.
	Version string

	Pins         Pins
	Overwrite    types.Bool
	KeepExisting types.Bool
	ReleaseKeys  types.Set
	// Common points into the model, and so does Carry if the store accepts a move from a generator.
	*Common
	Carry *Carry
	// Owner points to the model's `owner` attribute. A sink has one if its objects are Marked.
	Owner *types.String
	// Receipt points to the model's `receipt` attribute, and ARN names the object in it. A sink has one if its objects are Receipted.
	Receipt *types.String
	ARN     string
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

	// created says that a create has written the value, and not just kept or adopted one.
	created bool
}
