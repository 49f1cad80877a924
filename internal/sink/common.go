package sink

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
)

// Common is embedded in every store's model. The life cycle adds these attributes to the schema, and sets them.
type Common struct {
	managed.Age
	Exposed types.Bool `tfsdk:"exposed"`
	// MoveChecked gives a plan a known change, so that Terraform calls the update even if no other attribute changes.
	MoveChecked types.Bool `tfsdk:"move_checked"`
}

func addCommon(attributes map[string]schema.Attribute) {
	managed.WithAge(attributes, "Its apply writes the value as a new pin would, so the sink needs a pin.")
	attributes["exposed"] = schema.BoolAttribute{
		Computed: true,
		MarkdownDescription: "True if the value was in state before a `moved` block, and has not changed since. " +
			"Older copies of the state still hold it.",
	}
	attributes["move_checked"] = schema.BoolAttribute{
		Computed:            true,
		MarkdownDescription: "True once an apply has checked the live object after a `moved` block. A move that needs no update leaves it null.",
	}
}

// keepFrom plans the computed attributes as unchanged.
func (c *Common) keepFrom(prior Common) {
	c.KeepFrom(prior.Age)
	c.Exposed, c.MoveChecked = prior.Exposed, prior.MoveChecked
}

// markUnknown is for a plan whose apply may change the value.
func (c *Common) markUnknown() {
	if c.MarkUnknown(); c.Exposed.ValueBool() {
		c.Exposed = types.BoolUnknown()
	}
}
