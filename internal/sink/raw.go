package sink

import (
	"context"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// clone copies a model, so that a store can change one and leave the other. With encodeIfChanged
// it spares a second decoding and an encoding, which are 9% of the CPU time of a quiet plan of 200 Secrets.
func clone[M any](model *M) *M {
	copied := *model
	cloneBlocks(reflect.ValueOf(&copied).Elem())
	return &copied
}

// cloneBlocks gives a model its own nested blocks. The framework's values, which
// keep their fields private, never change.
func cloneBlocks(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			cloneBlocks(field)
		}
	case kind == reflect.Slice && v.CanSet() && v.Len() > 0:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			cloneBlocks(v.Index(i))
		}
	case kind == reflect.Pointer && v.CanSet() && !v.IsNil():
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		v.Set(own)
		cloneBlocks(own.Elem())
	}
}

// setter is a plan or a state.
type setter interface {
	Set(ctx context.Context, model any) diag.Diagnostics
}

// encodeIfChanged spares a quiet plan the encoding of a model that is as it was decoded.
func encodeIfChanged[M any](ctx context.Context, to setter, decoded, model *M, diags *diag.Diagnostics) {
	if !reflect.DeepEqual(decoded, model) {
		diags.Append(to.Set(ctx, model)...)
	}
}

func members(object tftypes.Value) map[string]tftypes.Value {
	var all map[string]tftypes.Value
	_ = object.As(&all) // A null or unknown object has none.
	return all
}

// fillUnknownBlocks stands a block of unknown arguments in for each dynamic block
// that is not known yet, since a model cannot hold that. It also returns what it replaced.
func fillUnknownBlocks(object tftypes.Value) (tftypes.Value, map[string]tftypes.Value) {
	replaced, filled := map[string]tftypes.Value{}, map[string]tftypes.Value{}
	for name, value := range members(object) {
		list, _ := value.Type().(tftypes.List)
		block, isBlock := list.ElementType.(tftypes.Object)
		var blocks []tftypes.Value
		if !isBlock || (value.As(&blocks) == nil && (len(blocks) != 1 || blocks[0].IsKnown())) {
			continue
		}
		arguments := map[string]tftypes.Value{}
		for argument, argumentType := range block.AttributeTypes {
			arguments[argument] = tftypes.NewValue(argumentType, tftypes.UnknownValue)
		}
		replaced[name], filled[name] = value, tftypes.NewValue(list, []tftypes.Value{tftypes.NewValue(block, arguments)})
	}
	return withMembers(object, filled), replaced
}

func withMembers(object tftypes.Value, changed map[string]tftypes.Value) tftypes.Value {
	if len(changed) == 0 {
		return object
	}
	all := maps.Clone(members(object))
	maps.Copy(all, changed)
	return tftypes.NewValue(object.Type(), all)
}
