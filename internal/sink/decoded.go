package sink

import (
	"context"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/managed"
)

// decoded hands a plan the models that the refresh and the validation before it have decoded,
// since decoding is most of a quiet plan's own work. The zero value is ready for use.
type decoded[M any] struct {
	byStrings sync.Map
}

type decodedModel[M any] struct {
	raw   tftypes.Value
	model *M
}

// keep takes a model that nothing will change.
func (d *decoded[M]) keep(raw tftypes.Value, model *M) {
	d.byStrings.Store(sumOfStrings(raw), decodedModel[M]{raw, model})
}

// take returns the model of raw, and decodes from only if none was kept.
func (d *decoded[M]) take(ctx context.Context, raw tftypes.Value, from managed.Source, diags *diag.Diagnostics) *M {
	stored, _ := d.byStrings.LoadAndDelete(sumOfStrings(raw))
	if kept, found := stored.(decodedModel[M]); found && kept.raw.Equal(raw) {
		return kept.model
	}
	return managed.Decode[M](ctx, from, diags)
}

var seed = maphash.MakeSeed()

// sumOfStrings is a key that tells most models apart. It leaves out the write-only arguments, so it is no hash of a secret.
func sumOfStrings(value tftypes.Value) (sum uint64) {
	_ = tftypes.Walk(value, func(at *tftypes.AttributePath, part tftypes.Value) (bool, error) {
		if name, _ := at.LastStep().(tftypes.AttributeName); strings.HasSuffix(string(name), "_wo") {
			return false, nil
		}
		if text := ""; part.Type().Is(tftypes.String) && part.As(&text) == nil {
			sum += maphash.String(seed, text)
		}
		return true, nil
	})
	return sum
}
