package sink

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// A change that showed in both copies would never be encoded.
func TestCloneSharesNoBlockWithItsOriginal(t *testing.T) {
	type block struct{ Name types.String }
	type embedded struct{ Single *block }
	type model struct {
		embedded
		List, Empty, Null []block
	}
	build := func() *model {
		return &model{embedded: embedded{&block{types.StringValue("a")}}, List: []block{{types.StringValue("b")}}, Empty: []block{}}
	}
	original := build()
	copied := clone(original)
	if !reflect.DeepEqual(copied, original) {
		t.Fatal("the copy differs")
	}
	copied.Single.Name, copied.List[0].Name = types.StringUnknown(), types.StringUnknown()
	if !reflect.DeepEqual(original, build()) {
		t.Fatal("a change to the copy reached the original")
	}
}
