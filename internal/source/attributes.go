package source

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
)

// Shorthand for the commonest attributes. Anything else is written out.

type attributes = map[string]schema.Attribute

func required(description string, validators ...validator.String) schema.StringAttribute {
	if len(validators) == 0 {
		validators = check.NotEmpty
	}
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func optional(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

// filled is an argument that the source fills in if it is left out.
func filled(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description, Validators: validators}
}

func optionalList(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, Validators: check.FullList, MarkdownDescription: description}
}

func optionalMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, Validators: check.FullMap, MarkdownDescription: description}
}

func between(least, most int64, description string) schema.Int64Attribute {
	within := int64validator.Between(least, most)
	return schema.Int64Attribute{Optional: true, Validators: []validator.Int64{within}, MarkdownDescription: description}
}

func sensitive(attribute schema.StringAttribute) schema.StringAttribute {
	attribute.Sensitive = true
	return attribute
}

func flag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func output(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func secret(description string) schema.StringAttribute {
	return sensitive(output(description))
}

func secretMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: description}
}

func withMissable(own attributes) attributes {
	own["allow_missing"] = flag("Give null outputs instead of an error if it does not exist. Any other failure, such as a denied read, is still an error.")
	own["exists"] = schema.BoolAttribute{Computed: true, MarkdownDescription: "False if `allow_missing` is set and nothing was found."}
	return own
}

func envKeys() schema.BoolAttribute {
	return flag("Turn keys into environment-variable names: `db/read-host` becomes `DB_READ_HOST`. Two keys that would get one name are an error.")
}
