package ssmparameter

import (
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/tags"
)

// `tags_all` lists the tags that the resource manages, so that one that leaves
// `tags` or the provider's `default_tags` is removed. Other tags are never touched.

const maxTags = 50

// tagPolicy keeps a default tag from passing for a mark.
func tagPolicy(in *instance) tags.Policy {
	policy := in.Tags()
	policy.Defaults = maps.Clone(policy.Defaults)
	delete(policy.Defaults, ownerTag)
	delete(policy.Defaults, guestTag)
	return policy
}

// managedTags includes `tags`, since `tags_all` is null until the first refresh after a move.
func (m *model) managedTags() map[string]string {
	all := sink.Entries(m.Tags)
	maps.Copy(all, sink.Entries(m.TagsAll))
	return all
}

func planTags(p *planning) {
	plan, policy := p.Model, tagPolicy(p.Instance)
	all := policy.All(sink.Entries(plan.Tags))
	set := all
	if p.Prior == nil {
		set = policy.WithDefaults(sink.Entries(plan.Tags))
	}
	if len(set) >= maxTags {
		p.Diags.AddAttributeError(path.Root("tags"), "Too many tags", fmt.Sprintf(
			"With the provider's `default_tags`, the parameter would have %d tags. SSM allows %d, and one is needed for the mark `%s`.\n\n"+
				"Keep at most %d.", len(set), maxTags, ownerTag, maxTags-1))
	}
	switch {
	case policy.Unknown || !sink.IsKnown(plan.Tags):
		plan.TagsAll = types.MapUnknown(types.StringType)
	case p.Prior != nil && maps.Equal(all, policy.Heeded(p.Prior.managedTags())):
		plan.TagsAll = p.Prior.TagsAll
	default:
		plan.TagsAll = sink.MapOf(all)
	}
	p.Updates = p.Updates || (p.Prior != nil && !plan.TagsAll.Equal(p.Prior.TagsAll))
}

// hasTags reports whether a refresh must read the tags.
func hasTags(in *instance) bool {
	return len(tagPolicy(in).All(in.Model.managedTags())) > 0
}

// refreshTags also takes in the default tags that the parameter already has, as it does after an import or a move.
func refreshTags(in *instance, live map[string]string) {
	state, policy := in.Model, tagPolicy(in)
	state.TagsAll = sink.RefreshDeclared(sink.MapOf(policy.All(state.managedTags())), live)
	seen := policy.Heeded(live)
	for key, value := range sink.Entries(state.Tags) {
		if policy.Ignores(key) {
			seen[key] = value
		}
	}
	state.Tags = sink.RefreshDeclared(state.Tags, seen)
}

// tagEdits sets an ignored tag only if `tags` has a new value for it, and never removes one.
func tagEdits(in *instance, live map[string]string, takeOver bool) map[string]*string {
	policy, own := tagPolicy(in), sink.Entries(in.Model.Tags)
	var ownBefore, before map[string]string
	if !takeOver {
		ownBefore, before = sink.Entries(in.Prior.Tags), policy.Heeded(in.Prior.managedTags())
	}
	wanted := policy.All(own)
	for key, value := range own {
		if earlier, had := ownBefore[key]; !had || earlier != value {
			wanted[key] = value
		}
	}
	return sink.Edits(live, before, wanted)
}
