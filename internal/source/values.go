package source

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-mayfly/internal/call"
)

// Terraform's strings are NFC-normalised UTF-8, and it silently alters
// anything else. These functions keep that from going unnoticed.

// text gives null for binary data, and warns of text that will be altered.
func (o *opening) text(ctx context.Context, attribute string, value []byte) types.String {
	if altered(value) {
		o.warnAltered(ctx, "`"+attribute+"`")
	}
	return textOrNull(value)
}

// texts is text for each entry, with one warning for them all.
func (o *opening) texts(ctx context.Context, attribute string, values map[string][]byte) types.Map {
	o.warnOfEntries(ctx, attribute, keysWhere(values, altered))
	return mapOf(values, textOrNull)
}

func (o *opening) warnOfEntries(ctx context.Context, attribute string, alteredKeys []string) {
	if len(alteredKeys) > 0 {
		o.warnAltered(ctx, fmt.Sprintf("the entries %q of `%s`", alteredKeys, attribute))
	}
}

func keysWhere[V any](values map[string]V, holds func(V) bool) (keys []string) {
	for key, value := range values {
		if holds(value) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (o *opening) warnAltered(ctx context.Context, what string) {
	o.diags.AddWarning("Terraform will alter this text", fmt.Sprintf(
		"Asked to %s, the provider found text that is not in Unicode's NFC form. Terraform normalises every string, so %s will look the same but hold other bytes.\n\n"+
			"For the exact bytes, carry the value as base64: from an attribute that ends in `base64`, to `binary_data_wo` or `secret_binary_wo`.",
		call.Task(ctx), what))
}

func altered(value []byte) bool {
	return utf8.Valid(value) && !norm.NFC.IsNormal(value)
}

func textOrNull(value []byte) types.String {
	if !utf8.Valid(value) {
		return types.StringNull()
	}
	return types.StringValue(string(value))
}

// binary gives null for data that would not survive as a string.
func binary(value []byte) types.String {
	if altered(value) {
		return types.StringNull()
	}
	return textOrNull(value)
}

func exact(value []byte) types.String {
	return types.StringValue(base64.StdEncoding.EncodeToString(value))
}

func mapOf[V any](values map[string]V, convert func(V) types.String) types.Map {
	elements := make(map[string]attr.Value, len(values))
	for key, value := range values {
		elements[key] = convert(value)
	}
	return types.MapValueMust(types.StringType, elements)
}

// timestamp gives null for the zero time.
func timestamp(at time.Time) types.String {
	if at.IsZero() {
		return types.StringNull()
	}
	return types.StringValue(at.UTC().Format(time.RFC3339))
}
