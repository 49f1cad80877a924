package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/tags"
)

type tagsModel struct {
	DefaultTags []struct {
		Tags map[string]*string `tfsdk:"tags"`
	} `tfsdk:"default_tags"`
	IgnoreTags []struct {
		Keys     []string `tfsdk:"keys"`
		Prefixes []string `tfsdk:"key_prefixes"`
	} `tfsdk:"ignore_tags"`
}

func tagBlocks() map[string]schema.Block {
	return map[string]schema.Block{
		"default_tags": singleBlock("Tags for every `mayfly_ssm_parameter`, the one resource here that AWS lets carry them.", attributes{
			"tags": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "The tags. A resource's own `tags` outrank them, and they outrank " +
					"environment variables such as `TF_AWS_DEFAULT_TAGS_Team`.",
			},
		}),
		"ignore_tags": singleBlock("Tags that something else manages. They cause no diff, and are never removed.", attributes{
			"keys":         set("Whole keys. `TF_AWS_IGNORE_TAGS_KEYS` adds more, separated by commas."),
			"key_prefixes": set("Beginnings of keys. `TF_AWS_IGNORE_TAGS_KEY_PREFIXES` adds more, separated by commas."),
		}),
	}
}

func (m tagsModel) policy(unknown bool) tags.Policy {
	policy := tags.Policy{Defaults: map[string]string{}, Unknown: unknown}
	for _, block := range m.DefaultTags {
		for key, value := range block.Tags {
			if value != nil {
				policy.Defaults[key] = *value
			}
		}
	}
	for _, block := range m.IgnoreTags {
		policy.IgnoredKeys = block.Keys
		// A prefix that is not known yet reads as "", which would match every key.
		policy.IgnoredPrefixes = slices.DeleteFunc(block.Prefixes, func(prefix string) bool { return prefix == "" && unknown })
	}
	return policy.WithEnvironment()
}
