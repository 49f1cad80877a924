package plain

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
)

// Revision is mayfly_revision, which makes other providers' write-only arguments follow a rotation.
func Revision() datasource.DataSource {
	return &dataSource[revisionModel]{name: "revision", schema: revisionSchema, read: readRevision}
}

type revisionModel struct {
	target
	ARN     types.String `tfsdk:"arn"`
	Name    types.String `tfsdk:"name"`
	Version types.String `tfsdk:"version"`
	Number  types.Int64  `tfsdk:"number"`
}

func revisionSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Tells which version of a secret or parameter is current, and gives a number that changes with it. " +
			"Pass the number to another provider's `*_wo_version` or `*_wo_revision`, and that provider writes the value again " +
			"after each rotation. The number changes with any key of the secret, so never use it to pin a generated password.\n\n" +
			"It also gives the ARN and the name. It never reads the value, and needs only `secretsmanager:ListSecretVersionIds` for a secret, " +
			"or `ssm:DescribeParameters` for a parameter.",
		Attributes: map[string]schema.Attribute{
			"parameter_name": schema.StringAttribute{
				Optional: true,
				Validators: check.That("must be a parameter's name: not an ARN, and with no `:version` or `:label`", func(name string) bool {
					return name != "" && !strings.Contains(name, ":")
				}),
				MarkdownDescription: "Name of an SSM parameter.",
			},
			"arn":  schema.StringAttribute{Computed: true, MarkdownDescription: "ARN of the secret or the parameter."},
			"name": schema.StringAttribute{Computed: true, MarkdownDescription: "Name of the secret or the parameter."},
			"version": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "ID of the current version. Read the value by it, so that the value and the number agree.",
			},
			"number": schema.Int64Attribute{
				Computed: true,
				MarkdownDescription: "When the current version was made, in Unix seconds, which fits 32 bits and is above any counter " +
					"kept by hand. It rises with a version made in a later second, and when the object is deleted and made again. " +
					"After a roll-back that moves `AWSCURRENT` to an older version, it is one above the time of the version that was " +
					"rolled back, so a first roll-back raises it too. Further moves of the label change it but may lower it, " +
					"and helm writes only when it rises: there, roll back by putting the old value again. " +
					"Tags, and a secret's description, do not change it.",
			},
		},
	}
}

func readRevision(ctx context.Context, all *clients.Clients, m *revisionModel) error {
	ctx, client, err := m.connect(ctx, all, "find the current version of")
	if err != nil {
		return err
	}
	lookUp := secrets.New(client).SecretRevision
	if m.SecretID.IsNull() {
		lookUp = parameters.New(client).ParameterRevision
	}
	revision, err := call.Until(ctx, m.patience(), func() (stored.Revision, error) { return lookUp(ctx, m.id()) }, call.Found)
	m.ARN, m.Name = types.StringValue(revision.ARN), types.StringValue(revision.Name)
	m.Version, m.Number = types.StringValue(revision.Current.ID), types.Int64Value(number(revision))
	return err
}

// number is the time of the current version, in Unix seconds.
//
// A roll-back makes an older version current, and helm writes only when the
// number rises. So after one, it is one above the time of the version that was
// rolled back. A version that has only been staged, as by a rotation that is
// under way, plays no part.
func number(r stored.Revision) int64 {
	if r.Previous.Made.After(r.Current.Made) {
		return r.Previous.Made.Unix() + 1
	}
	return r.Current.Made.Unix()
}
