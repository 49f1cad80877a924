package sink

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/kube"
)

// content is both write-only maps, decoded. It holds secrets: never format it.
type content struct {
	data      map[string][]byte // a nil value is unknown
	keysKnown bool
	known     bool
}

func (c content) keys() []string {
	return slices.Sorted(maps.Keys(c.data))
}

const invalidContent = "Invalid Secret content"

// contentOf decodes the maps, and reports each entry that cannot be written.
func contentOf(text, binary types.Map, diags *diag.Diagnostics) content {
	known := !text.IsUnknown() && !binary.IsUnknown()
	c := content{data: map[string][]byte{}, keysKnown: known, known: known}
	c.add("data_wo", text, func(value string) ([]byte, bool) { return []byte(value), true }, diags)
	c.add("binary_data_wo", binary, decodeBase64, diags)
	return c
}

func (c *content) add(argument string, from types.Map, decode func(string) ([]byte, bool), diags *diag.Diagnostics) {
	// Errors carry no attribute path: Terraform would quote the source line.
	refuse := func(detail string) { diags.AddError(invalidContent, detail) }
	elements := from.Elements()
	for i, key := range slices.Sorted(maps.Keys(elements)) {
		if problem := kube.KeyProblem(key); problem != "" {
			refuse(fmt.Sprintf("Key %d of `%s`, in sorted order, %s. It is not shown, since it may be a stray piece of a secret.\n\n"+
				"Rename it, or set `env_keys = true` where the map is read.", i+1, argument, problem))
			continue
		}
		element, _ := elements[key].(types.String)
		value, valid := decode(element.ValueString())
		switch _, taken := c.data[key]; {
		case taken:
			refuse(fmt.Sprintf("The key %q is in both `data_wo` and `binary_data_wo`.\n\nKeep it in one.", key))
		case element.IsNull():
			refuse(fmt.Sprintf("The value of %q in `%s` is null.\n\nA source gives null for what is missing, and for binary data, "+
				"which belongs in `binary_data_wo` as base64. Otherwise leave the key out.", key, argument))
		case element.IsUnknown():
			c.data[key], c.known = nil, false
		case !valid:
			refuse(fmt.Sprintf("The value of %q in `%s` is not base64.\n\nUse the source's base64 attribute, or put text in `data_wo`.", key, argument))
		default:
			c.data[key] = append([]byte{}, value...)
		}
	}
}

// differences returns what to write, and as nil what to remove, so that live
// holds the content and none of our other keys.
func (c content) differences(live *kube.Secret, mem memory) map[string][]byte {
	differences := map[string][]byte{}
	for _, key := range mem.ownedKeys() {
		_, present := live.Data[key]
		if _, declared := c.data[key]; present && !declared {
			differences[key] = nil
		}
	}
	for key, value := range c.data {
		if have, present := live.Data[key]; !present || !bytes.Equal(have, value) {
			differences[key] = value
		}
	}
	return differences
}

// isAllOf reports whether live holds this content and nothing else.
func (c content) isAllOf(live *kube.Secret) bool {
	for key := range live.Data {
		if _, declared := c.data[key]; !declared && !kube.ControllerKey(live.Type, key) {
			return false
		}
	}
	return len(c.differences(live, memory{})) == 0
}

func (m memory) ownedKeys() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Keys, m.Inherited))))
}

// without returns the keys that are not among the sorted others.
func without(keys, others []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, found := slices.BinarySearch(others, key)
		return found
	})
}

func listKeys(keys []string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = strconv.Quote(key)
	}
	return strings.Join(quoted, ", ")
}

// ValidateConfig runs again before each plan and apply, once values are known.
func (*kubernetesSecret) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var text, binary, annotations types.Map
	var secretType types.String
	diags := &resp.Diagnostics
	diags.Append(req.Config.GetAttribute(ctx, path.Root("data_wo"), &text)...)
	diags.Append(req.Config.GetAttribute(ctx, path.Root("binary_data_wo"), &binary)...)
	diags.Append(req.Config.GetAttribute(ctx, path.Root("type"), &secretType)...)
	declared := contentOf(text, binary, diags)
	if diags.HasError() {
		return
	}
	if declared.keysKnown {
		for _, problem := range kube.DataProblems(secretType.ValueString(), declared.data) {
			diags.AddError(invalidContent, problem+"\n\nCorrect `data_wo` or `binary_data_wo`, or what they are read from.")
		}
	}

	if secretType.ValueString() != kube.TypeServiceAccountToken || !hasMetadata(ctx, req.Config) {
		return
	}
	diags.Append(req.Config.GetAttribute(ctx, metadataPath("annotations"), &annotations)...)
	if _, named := annotations.Elements()[kube.ServiceAccountAnnotation]; !named && !annotations.IsUnknown() {
		diags.AddAttributeError(metadataPath("annotations"), "Missing service account",
			fmt.Sprintf("A Secret of type %s needs the annotation %q.", kube.TypeServiceAccountToken, kube.ServiceAccountAnnotation))
	}
}

// hasMetadata is false while a dynamic metadata block is unknown.
func hasMetadata(ctx context.Context, config tfsdk.Config) bool {
	var blocks types.List
	return !config.GetAttribute(ctx, path.Root("metadata"), &blocks).HasError() && len(blocks.Elements()) == 1 && !blocks.Elements()[0].IsUnknown()
}

func metadataPath(name string) path.Path {
	return path.Root("metadata").AtListIndex(0).AtName(name)
}
