package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/tags"
)

type tagsModel struct {
	DefaultTags []struct {
		Tags stringMap `tfsdk:"tags"`
	} `tfsdk:"default_tags"`
	IgnoreTags []struct {
		Keys     stringList `tfsdk:"keys"`
		Prefixes stringList `tfsdk:"key_prefixes"`
	} `tfsdk:"ignore_tags"`
}

func tagBlocks() map[string]schema.Block {
	return map[string]schema.Block{
		"default_tags": schema.ListNestedBlock{
			MarkdownDescription: "Tags for every `mayfly_ssm_parameter`, the one resource here that AWS lets carry them.",
			Validators:          atMostOne,
			NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"tags": schema.MapAttribute{
					Optional: true, ElementType: types.StringType,
					MarkdownDescription: "The tags. A resource's own `tags` outrank them, and they outrank " +
						"environment variables such as `TF_AWS_DEFAULT_TAGS_Team`.",
				},
			}},
		},
		"ignore_tags": schema.ListNestedBlock{
			MarkdownDescription: "Tags that something else manages. They cause no diff, and are never removed.",
			Validators:          atMostOne,
			NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"keys": schema.SetAttribute{
					Optional: true, ElementType: types.StringType, Validators: check.FullSet,
					MarkdownDescription: "Whole keys. `TF_AWS_IGNORE_TAGS_KEYS` adds more, separated by commas.",
				},
				"key_prefixes": schema.SetAttribute{
					Optional: true, ElementType: types.StringType, Validators: check.FullSet,
					MarkdownDescription: "Beginnings of keys. `TF_AWS_IGNORE_TAGS_KEY_PREFIXES` adds more, separated by commas.",
				},
			}},
		},
	}
}

func (m tagsModel) policy(unknown bool) tags.Policy {
	policy := tags.Policy{Defaults: map[string]string{}, Unknown: unknown}
	for _, block := range m.DefaultTags {
		for key, value := range block.Tags {
			if !value.IsNull() {
				policy.Defaults[key] = value.ValueString()
			}
		}
	}
	for _, block := range m.IgnoreTags {
		// A prefix that is not known yet reads as "", which would match every key.
		policy.IgnoredKeys = block.Keys.values()
		policy.IgnoredPrefixes = slices.DeleteFunc(block.Prefixes.values(), func(prefix string) bool { return prefix == "" && unknown })
	}
	return policy.WithEnvironment()
}
