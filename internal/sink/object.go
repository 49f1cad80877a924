package sink

import (
	"context"
	"time"

	"terraform-provider-mayfly/internal/fault"
)

// Object is the live object under one name, which may not exist: any method can
// fail with fault.NotFound. It reads what it is asked for once, and remembers it.
type Object[M, P any] interface {
	// IsSame reports whether this is the object that in.Prior and in.Private record.
	// One that another resource has taken over is not, unless this one is its guest.
	IsSame(ctx context.Context, in *Instance[M, P]) (bool, error)
	// Refresh is IsSame, and then updates in.Model. To keep a quiet plan cheap, it
	// may take an object that looks unchanged for the same one.
	Refresh(ctx context.Context, in *Instance[M, P]) (same bool, err error)
	// Values returns the live content, which is empty if there is none yet.
	Values(ctx context.Context) (Values, error)
	// Version names the current content, and needs no call after Refresh. Unless the
	// object is Versioned, it may change only when a value of this resource's is written.
	Version(ctx context.Context, in *Instance[M, P]) (string, error)
	// Date says when a version was made. An object that cannot tell gives its own creation.
	Date(ctx context.Context, version string) (time.Time, error)
	// Write applies the change and in.Model's other arguments, and sets in.Model's
	// computed attributes. It sends only what differs. A change with no values needs no right to read one.
	Write(ctx context.Context, in *Instance[M, P], change Change) error
	// Fail reports a failure as that of ctx's task, in the object's region or cluster.
	Fail(ctx context.Context, failure *fault.Error) error
}

// Change is what a write does.
type Change struct {
	Values Values   // a nil value removes its key
	Keys   []string // the keys that the resource owns afterwards
	Marks  Marks    // the Holder and Guest that a Whole object carries afterwards
	// TakeOver says that no state describes the object yet.
	TakeOver bool
}

// Marks say which resources an object belongs to. A mark is the random text that stands for one resource.
type Marks struct {
	// Holder is the only resource that may delete the object.
	Holder string
	// Guest is the resource that last kept the holder's value with `keep_existing`.
	// When the holder is destroyed, the guest becomes the holder and the object stays.
	Guest string
	// Keys lists, by mark, the keys of each resource that owns only some.
	Keys map[string][]string
}

// Marked is an Object that records whose it is, because destroy removes something of it.
type Marked[M, P any] interface {
	Marks(ctx context.Context) (Marks, error)
	// Leave takes the resource off an object that stays. It removes the given keys,
	// and then a Whole object carries the given Holder and Guest.
	Leave(ctx context.Context, in *Instance[M, P], marks Marks, remove []string) error
}

// Whole is the Object of a WholeObject sink.
type Whole[M, P any] interface {
	Marked[M, P]
	// Create makes the object with in.Private.Mark as its holder, or returns false if its name is taken.
	Create(ctx context.Context, in *Instance[M, P], values Values) (created bool, err error)
	// Adoptable reports whether an object that already holds the values can be
	// what an earlier, unrecorded create left.
	Adoptable(ctx context.Context, in *Instance[M, P], values Values) (bool, error)
	Delete(ctx context.Context) error
}

// Versioned is an Object that keeps its earlier versions, so that a refresh can
// tell whether another writer's version has changed this resource's own keys.
type Versioned interface {
	ValuesAt(ctx context.Context, version string) (Values, error)
}

// Guarded is an Object that some uses would harm, or that takes no write. It refuses with CodeRefused.
type Guarded interface {
	Permits(ctx context.Context, use Use) error
}

// Use is what a sink is about to do with a Guarded object.
type Use struct {
	Tracking, Writing bool
	// Replacing lists the keys whose live values a tracking sink will replace, unless `overwrite` allows that.
	Replacing []string
}

// The codes of faults that the life cycle acts on.
const (
	// CodeRaced says that another writer got between a read and the write after
	// it. The life cycle then reads and decides again.
	CodeRaced = "Conflict"
	// CodeRefused says that the store will not make such a write, so that a plan can fail early.
	CodeRefused = "Refused"
)

// Once is the outcome of a read that an Object makes at most once.
type Once[T any] struct {
	value T
	err   error
	done  bool
}

// Known is a Once whose read has been made.
func Known[T any](value T) Once[T] {
	return Once[T]{value: value, done: true}
}

// Get calls read the first time, and gives the same answer after that.
func (o *Once[T]) Get(read func() (T, error)) (T, error) {
	if !o.done {
		o.value, o.err = read()
		o.done = true
	}
	return o.value, o.err
}

// Done reports whether the read has been made.
func (o *Once[T]) Done() bool {
	return o.done
}
