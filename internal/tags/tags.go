// Package tags applies the provider block's default_tags and ignore_tags to the
// tags of an AWS object.
package tags

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// Policy is what the provider block says about every object's tags.
type Policy struct {
	Defaults        map[string]string
	IgnoredKeys     []string
	IgnoredPrefixes []string
	// Unknown is true while some part of the policy is not known until apply.
	Unknown bool
}

// WithEnvironment adds the variables that hashicorp/aws reads. A default tag in
// the block outranks one in the environment.
func (p Policy) WithEnvironment() Policy {
	defaults := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if key, isTag := strings.CutPrefix(name, "TF_AWS_DEFAULT_TAGS_"); isTag && key != "" {
			defaults[key] = value
		}
	}
	maps.Copy(defaults, p.Defaults)
	p.Defaults = defaults
	p.IgnoredKeys = slices.Concat(p.IgnoredKeys, listIn("TF_AWS_IGNORE_TAGS_KEYS"))
	p.IgnoredPrefixes = slices.Concat(p.IgnoredPrefixes, listIn("TF_AWS_IGNORE_TAGS_KEY_PREFIXES"))
	return p
}

func listIn(variable string) (items []string) {
	for item := range strings.SplitSeq(os.Getenv(variable), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Ignores reports whether the tag is someone else's to manage.
func (p Policy) Ignores(key string) bool {
	return slices.Contains(p.IgnoredKeys, key) ||
		slices.ContainsFunc(p.IgnoredPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// All returns the tags that a resource manages: the defaults, under its own, less the ignored ones.
func (p Policy) All(own map[string]string) map[string]string {
	return p.Heeded(p.WithDefaults(own))
}

// WithDefaults returns the tags of a new object. The ignored ones are among them, and are left alone afterwards.
func (p Policy) WithDefaults(own map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, p.Defaults)
	maps.Copy(all, own)
	return all
}

// Heeded returns the tags that are not ignored.
func (p Policy) Heeded(all map[string]string) map[string]string {
	heeded := map[string]string{}
	for key, value := range all {
		if !p.Ignores(key) {
			heeded[key] = value
		}
	}
	return heeded
}
