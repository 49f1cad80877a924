package sink

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/clients"
)

// Other providers record a sink's new number even if their update fails. So a
// mayfly_receipt, which waits for those updates, records the number on the sink's object.
// A refresh that finds only another number there sets Private.Unreceived. The update
// that follows raises the number, and the other providers then send the value again.

// Receipt is what a sink's `receipt` attribute says.
type Receipt struct {
	Mark   string // the sink's
	Number int64
	ARN    string // of the sink's object
}

const receiptFormat = "%s %d %s"

func (r Receipt) String() string {
	return fmt.Sprintf(receiptFormat, r.Mark, r.Number, r.ARN)
}

// ParseReceipt is the reverse of String.
func ParseReceipt(text string) (r Receipt, ok bool) {
	_, err := fmt.Sscanf(text, receiptFormat, &r.Mark, &r.Number, &r.ARN)
	return r, err == nil && r.String() == text
}

// Receipted is an Object on which a mayfly_receipt can record a number.
type Receipted interface {
	// Received lists the numbers that are recorded for a mark. It makes no call after Refresh.
	Received(ctx context.Context, mark string) []int64
}

// Receipts is what the sinks tell their receipts within one run. The zero value is ready for use.
type Receipts struct {
	sent, unrecorded sync.Map
}

// Sent reports whether the sink reached this number in this apply. Only then have its receivers been sent the value.
func (r *Receipts) Sent(receipt string) bool {
	_, found := r.sent.Load(receipt)
	return found
}

// Unrecorded reports whether the refresh of the receipt's sink found no number at all on the receipt's object.
func (r *Receipts) Unrecorded(receipt Receipt) bool {
	_, found := r.unrecorded.Load(Receipt{Mark: receipt.Mark, ARN: receipt.ARN})
	return found
}

func (a Arguments) fillReceipt(mark string) {
	*a.Receipt = types.StringValue(Receipt{Mark: mark, Number: a.Number.ValueInt64(), ARN: a.ARN}.String())
}

func (a *adapter[M, P]) refreshReceipt(ctx context.Context, object Object[M, P], in *Instance[M, P]) {
	receipted, ok := object.(Receipted)
	if !ok {
		return
	}
	arguments, received := a.store.Arguments(in.Model), receipted.Received(ctx, in.Private.Mark)
	arguments.fillReceipt(in.Private.Mark)
	in.Private.Unreceived = len(received) > 0 && !slices.Contains(received, arguments.Number.ValueInt64())
	if len(received) == 0 {
		clients.Shared[Receipts](in.Clients).unrecorded.Store(Receipt{Mark: in.Private.Mark, ARN: arguments.ARN}, true)
	}
}

// issueReceipt follows a create or an update that has succeeded.
func (a *adapter[M, P]) issueReceipt(in *Instance[M, P]) {
	written := a.store.Arguments(in.Model)
	if written.Receipt == nil {
		return
	}
	// A create that kept a value may have the very number that a receiver recorded when its update failed.
	sends := in.created || in.Prior != nil && !written.Number.Equal(a.store.Arguments(in.Prior).Number)
	if in.Private.Unreceived && !sends {
		written.RaiseNumber(time.Now())
		sends = true
	}
	in.Private.Unreceived = false
	if written.fillReceipt(in.Private.Mark); sends {
		clients.Shared[Receipts](in.Clients).sent.Store(written.Receipt.ValueString(), true)
	}
}
