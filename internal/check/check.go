// Package check validates the arguments that several schemas share. Its
// messages leave the value out, since any argument may come from a secret.
package check

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Validators for a string attribute.
var (
	NotEmpty  = That("must not be empty; use null to leave it unset", func(text string) bool { return text != "" })
	Region    = Matches("must be a region, such as eu-west-1", `^[a-z0-9]+(-[a-z0-9]+)*$`)
	RoleARN   = Matches("must be a role's ARN, such as arn:aws:iam::123456789012:role/deploy", `^arn:[a-z-]+:iam::\d{12}:role/\S+$`)
	JSON      = That("must be valid JSON", func(text string) bool { return json.Valid([]byte(text)) })
	Timeout   = Duration(`must be a positive duration, such as "30s" or "5m"`, time.Millisecond, 24*time.Hour)
	URL       = That("must be an http:// or https:// URL", isURL)
	Namespace = That("must be a namespace: at most 63 lower-case letters, digits and '-'", func(text string) bool {
		return len(validation.IsDNS1123Label(text)) == 0
	})
	ObjectName = That("must be a Kubernetes name: at most 253 lower-case letters, digits, '-' and '.', "+
		"starting and ending with a letter or digit", IsObjectName)
)

// Validators that refuse a null element.
var (
	FullList = []validator.List{listvalidator.NoNullValues()}
	FullSet  = []validator.Set{setvalidator.NoNullValues()}
	FullMap  = []validator.Map{mapvalidator.NoNullValues()}
)

// IsObjectName reports whether text can name a Secret or a service account.
func IsObjectName(text string) bool {
	return len(validation.IsDNS1123Subdomain(text)) == 0
}

func isURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// That accepts the strings that pass the test. rule completes "It ...".
func That(rule string, test func(string) bool) []validator.String {
	return []validator.String{stringRule{rule, test}}
}

// Matches accepts the strings that match the pattern.
func Matches(rule, pattern string) []validator.String {
	// Every start of the provider builds its schemas, and few use the pattern.
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return That(rule, func(text string) bool { return compiled().MatchString(text) })
}

// OneOf accepts only the given strings. The framework's validator of the same
// name prints the value that it refuses.
func OneOf(choices ...string) validator.String {
	return stringRule{fmt.Sprintf("must be one of %q", choices), func(text string) bool { return slices.Contains(choices, text) }}
}

// Duration accepts Go durations within the bounds.
func Duration(rule string, shortest, longest time.Duration) []validator.String {
	return That(rule, func(text string) bool {
		duration, err := time.ParseDuration(text)
		return err == nil && shortest <= duration && duration <= longest
	})
}

type stringRule struct {
	rule string
	test func(string) bool
}

func (r stringRule) Description(context.Context) string         { return r.rule }
func (r stringRule) MarkdownDescription(context.Context) string { return r.rule }

func (r stringRule) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if value := req.ConfigValue; !value.IsNull() && !value.IsUnknown() && !r.test(value.ValueString()) {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid argument", "`"+argumentName(req.Path)+"` "+r.rule+".")
	}
}

// argumentName leaves out the steps into sets and maps, which spell out an
// element's whole value or its key.
func argumentName(at path.Path) string {
	var name string
	for _, step := range at.Steps() {
		switch step.(type) {
		case path.PathStepAttributeName:
			name += "." + step.String()
		case path.PathStepElementKeyInt:
			name += step.String()
		}
	}
	return strings.TrimPrefix(name, ".")
}
