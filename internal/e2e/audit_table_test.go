//go:build acceptance

package e2e

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/tool/kinds"
)

func TestAuditTableAgreesWithTheSchemas(t *testing.T) {
	alone(t).checkAuditTable([]string{"kubernetes", "helm", "random", "tls", "postgresql"},
		// The providers leave these secrets unmarked.
		"kubernetes_secret_v1_data data", "data.helm_template set_wo.value")
}

// schemaBlock is a block, or a nested attribute, of "providers schema -json".
type schemaBlock struct {
	Attributes map[string]struct {
		Type      json.RawMessage
		Nested    *schemaBlock `json:"nested_type"`
		Sensitive bool
		WriteOnly bool `json:"write_only"`
	}
	Blocks map[string]struct{ Block schemaBlock } `json:"block_types"`
}

// sampleObject is an object with a value in each attribute that can hold text.
type sampleObject struct {
	values, marks map[string]any
	// names has each attribute and block, both alone and as parent.name.
	names map[string]bool
}

func sampleOf(block schemaBlock, parent string, names map[string]bool) sampleObject {
	s := sampleObject{map[string]any{}, map[string]any{}, names}
	addBlock := func(name string, block schemaBlock) {
		nested := sampleOf(block, name, names)
		s.values[name], s.marks[name] = []any{nested.values}, []any{nested.marks}
	}
	for name, nested := range block.Blocks {
		names[name] = true
		addBlock(name, nested.Block)
	}
	for name, attribute := range block.Attributes {
		names[name], names[parent+"."+name] = true, true
		switch {
		case attribute.WriteOnly && attribute.Nested != nil:
			sampleOf(*attribute.Nested, name, names)
		case attribute.WriteOnly:
		case attribute.Nested != nil:
			addBlock(name, *attribute.Nested)
		case strings.Contains(string(attribute.Type), `"string"`) && !strings.Contains(string(attribute.Type), `"object"`):
			s.values[name] = "x"
		}
		if strings.Contains(string(attribute.Type), `"map"`) || string(attribute.Type) == `"dynamic"` {
			names[name+".*"] = true
		}
		if attribute.Sensitive {
			s.marks[name] = true
		}
	}
	return s
}

// checkAuditTable compares the table with the providers' schemas. Each
// exception is "kind attribute", for one on which the two may disagree.
func (w *world) checkAuditTable(providers []string, exceptions ...string) {
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.configure(`provider "%s" {}`, strings.Join(providers, "\" {}\nprovider \""))
	type schemas map[string]struct{ Block schemaBlock }
	var all struct {
		Providers map[string]struct {
			Managed   schemas `json:"resource_schemas"`
			Data      schemas `json:"data_source_schemas"`
			Ephemeral schemas `json:"ephemeral_resource_schemas"`
		} `json:"provider_schemas"`
	}
	w.ok(json.Unmarshal([]byte(w.piped("providers", "schema", "-json")), &all))
	samples, ephemeral := map[string]sampleObject{}, schemas{}
	for _, provider := range all.Providers {
		maps.Copy(ephemeral, provider.Ephemeral)
		for prefix, kinds := range map[string]schemas{"": provider.Managed, "data.": provider.Data} {
			for name, schema := range kinds {
				samples[prefix+name] = sampleOf(schema.Block, "", map[string]bool{})
			}
		}
	}

	// A state with no marks must give the findings of one with the schemas' marks.
	unmarked := places(w.audit(shownState(samples, false)))
	differs(w, "the number of findings without marks", len(unmarked), 0)
	for _, f := range w.audit(shownState(samples, true)) {
		attribute := strings.ReplaceAll(f.Attribute, "[0]", "")
		kind, place := strings.TrimSuffix(f.Address, ".it"), f.Address+" "+f.Attribute
		switch {
		case matchesAny(exceptions, kind+" "+attribute):
		case !slices.Contains(unmarked, place):
			w.Errorf("%s %s is sensitive, and the table does not list it", kind, attribute)
		case f.Reason == "known":
			w.Errorf("%s %s is in the table, and is not sensitive", kind, attribute)
		}
		names := samples[kind].names
		if writeOnly := path.Ext("." + attribute)[1:] + "_wo"; names[writeOnly] && strings.HasPrefix(f.Fix, "none yet") {
			w.Errorf("%s has %s, and the way out is %q", kind, writeOnly, f.Fix)
		}
		for _, name := range regexp.MustCompile(`\w+_wo\w*`).FindAllString(f.Fix, -1) {
			// A way out names a release exactly when the installed one is too old for it.
			if needsNewer := strings.Contains(f.Fix, "(needs "); names[name] == needsNewer {
				w.Errorf("%s has %s: %t, and the way out is %q", kind, name, names[name], f.Fix)
			}
		}
		if name, ok := strings.CutPrefix(f.Fix, "use ephemeral "); ok {
			if _, exists := ephemeral[strings.Split(name, ",")[0]]; !exists {
				w.Errorf("no provider has the way out %q", f.Fix)
			}
		}
	}
	w.checkTableNames(providers, samples)
}

// checkTableNames finds a row's misspelt or outdated names.
func (w *world) checkTableNames(providers []string, samples map[string]sampleObject) {
	for _, row := range kinds.Table() {
		names := map[string]bool{}
		for kind := range strings.FieldsSeq(row.Kinds) {
			if provider, _, _ := strings.Cut(strings.TrimPrefix(kind, "data."), "_"); !slices.Contains(providers, provider) {
				continue
			}
			found := false
			for name, sample := range samples {
				if matchesAny([]string{kind}, name) {
					found = true
					maps.Copy(names, sample.names)
				}
			}
			if !found {
				w.Errorf("no schema is %s", kind)
			}
		}
		if len(names) == 0 {
			continue
		}
		for pattern := range strings.FieldsSeq(row.Secret + " " + row.Public + " " + row.MayHold + " " + row.Empty + " " + row.EmptyUnlessSet) {
			// The schema cannot name a map's keys.
			parent, _, _ := strings.Cut(pattern, ".")
			isIt := func(name string) bool { return matchesAny([]string{pattern, parent + `.\*`}, name) }
			if !slices.ContainsFunc(slices.Collect(maps.Keys(names)), isIt) {
				w.Errorf("none of %s has %s", row.Kinds, pattern)
			}
		}
	}
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return must(path.Match(pattern, text)) })
}

func shownState(samples map[string]sampleObject, withMarks bool) string {
	var resources []map[string]any
	for kind, sample := range samples {
		resource := map[string]any{"address": kind + ".it", "mode": "managed", "type": kind, "values": sample.values}
		if name, isData := strings.CutPrefix(kind, "data."); isData {
			resource["mode"], resource["type"] = "data", name
		}
		if withMarks {
			resource["sensitive_values"] = sample.marks
		}
		resources = append(resources, resource)
	}
	return `{"format_version": "1.0", "values": {"root_module": {"resources": ` + toJSON(resources) + `}}}`
}
