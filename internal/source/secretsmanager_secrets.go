package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
)

// Secrets is mayfly_secretsmanager_secrets.
func Secrets() ephemeral.EphemeralResource {
	return &source[secretsModel]{name: "secretsmanager_secrets", schema: secretsSchema, open: openSecrets}
}

type secretsModel struct {
	bulk
	SecretIDs  []string          `tfsdk:"secret_ids"`
	NamePrefix types.String      `tfsdk:"name_prefix"`
	Tags       map[string]string `tfsdk:"tags"`
}

func secretsSchema() schema.Schema {
	search := []path.Expression{path.MatchRoot("name_prefix"), path.MatchRoot("tags")}
	return schema.Schema{
		MarkdownDescription: "Reads the current values of up to 10,000 Secrets Manager secrets, chosen by ID, or by prefix and tags. The result is complete, or it is an error that lists every failure.",
		Attributes: withBulk(attributes{
			"secret_ids": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.List{
					listvalidator.NoNullValues(), listvalidator.ValueStringsAre(check.NotEmpty...),
					listvalidator.ConflictsWith(search...), listvalidator.AtLeastOneOf(search...),
				},
				MarkdownDescription: "Names or ARNs of the secrets. Set this, or `name_prefix` and `tags`.",
			},
			"name_prefix": optional("Read the secrets whose names start with exactly this, such as `prod/shop/`.", check.NotEmpty...),
			"tags": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Validators: check.FullMap,
				MarkdownDescription: "Read the secrets that have every one of these tags, with exactly these values.",
			},
			"values": secretMap("The values, keyed by ID as given, or else by name less `name_prefix`. A binary one that would not survive as a string is null."),
		}),
	}
}

func openSecrets(ctx context.Context, o *opening, m *secretsModel) (err error) {
	prefix, ids := m.NamePrefix.ValueString(), m.SecretIDs
	switch {
	case ids != nil:
		ctx = call.For(ctx, "read the listed secrets", "")
	case prefix != "":
		ctx = call.For(ctx, "read the secrets under", prefix)
	default:
		ctx = call.For(ctx, fmt.Sprintf("read the secrets tagged %q", slices.Sorted(maps.Keys(m.Tags))), "")
	}
	if ids == nil {
		if ids, err = m.find(ctx, o); err != nil {
			return err
		}
	}
	result, err := m.readNamed(ctx, o, ids, lag(ctx, false), (*awsclient.Client).GetSecrets)
	if err != nil {
		return err
	}
	byKey := make(map[string]awsclient.SecretValue, len(result.Values))
	for name, value := range result.Values {
		byKey[strings.TrimPrefix(name, prefix)] = value
	}
	result.Values = byKey
	return m.deliver(ctx, o, result)
}

func (m *secretsModel) find(ctx context.Context, o *opening) ([]string, error) {
	if m.NamePrefix.IsNull() && len(m.Tags) == 0 {
		return nil, call.Fail(ctx, "", &fault.Error{Cause: "`tags` is empty, which would match every secret.", Fix: "Give a tag, or a `name_prefix`."})
	}
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return nil, err
	}
	names, err := call.Until(ctx, lag(ctx, false), func() ([]string, error) {
		return client.FindSecrets(ctx, m.NamePrefix.ValueString(), m.Tags)
	}, func(names []string, err error) bool { return len(names) > 0 || err != nil })
	if err == nil && len(names) == 0 {
		err = m.noMatch(ctx, "`name_prefix` and `tags`")
	}
	return names, err
}
