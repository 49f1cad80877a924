package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/awsclient/stored"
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
		MarkdownDescription: "Reads the current values of up to 10,000 Secrets Manager secrets, chosen by ID, or by prefix and tags. The result is complete, or it is an error that lists the failures.\n\n" +
			"A search by prefix or tags uses a listing that AWS may take five minutes to update. It finds every secret that this provider has written in the same run, and skips one that has just been deleted, " +
			"but it can miss one that anything else has just made, and a tracking sink would then drop that key. Read secrets that the same apply makes by `secret_ids`.",
		Attributes: withBulk(attributes{
			"secret_ids": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.List{
					listvalidator.NoNullValues(), listvalidator.ValueStringsAre(check.NotEmpty...),
					listvalidator.ConflictsWith(search...), listvalidator.AtLeastOneOf(search...),
				},
				MarkdownDescription: "Names or ARNs of the secrets. Set this, or else `name_prefix`, `tags` or both.",
			},
			"name_prefix": optional("Read the secrets whose names start with exactly this, such as `prod/shop/`.", check.NotEmpty...),
			"tags":        optionalMap("Read the secrets that have every one of these tags, with exactly these values."),
			"values": secretMap("The values, keyed by ID as given, or else by name less `name_prefix`. " +
				"A binary one that would not survive as a string is null."),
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
		ids, err = m.find(ctx, o)
	} else {
		err = checkNames(ctx, "secret_ids", ids, secrets.CheckName)
	}
	if err != nil {
		return err
	}
	result, err := m.readNamed(ctx, o, ids, lag(ctx, false), getSecrets)
	if err != nil {
		return err
	}
	if m.SecretIDs == nil {
		// The listing may still have had them.
		result.DropDeleted()
		if len(result.Values)+len(result.Failed) == 0 {
			if err := m.noMatch(ctx, "`name_prefix` and `tags`"); err != nil {
				return err
			}
		}
	}
	byKey := make(map[string]stored.Value, len(result.Values))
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
	if m.waitsForAWrite() {
		o.diags.AddWarning("This search can miss a new secret",
			"`wait_for` suggests that it follows a change, but AWS's listing of secrets can be five minutes out of date. "+
				"It finds the secrets that this provider has written in this run, and may miss any other new one. A tracking sink would then drop that key.\n\n"+
				"Name the secrets in `secret_ids`, which uses no listing.")
	}
	return call.Until(ctx, lag(ctx, false), func() ([]string, error) {
		return secrets.New(client).FindSecrets(ctx, m.NamePrefix.ValueString(), m.Tags)
	}, func(names []string, err error) bool { return len(names) > 0 || err != nil })
}

// waitsForAWrite is false for `wait_for = timestamp()`, which only keeps the read out of plans.
func (m *secretsModel) waitsForAWrite() bool {
	text, _ := m.WaitFor.UnderlyingValue().(types.String)
	_, err := time.Parse(time.RFC3339, text.ValueString())
	return !m.WaitFor.IsNull() && err != nil
}

func getSecrets(ctx context.Context, client *awsclient.Client, names []string) (stored.Bulk, error) {
	return secrets.New(client).GetSecrets(ctx, names)
}
