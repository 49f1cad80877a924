package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
)

// SecretVersion is mayfly_secretsmanager_secret_version.
func SecretVersion() ephemeral.EphemeralResource {
	return &source[secretVersionModel]{name: "secretsmanager_secret_version", schema: secretVersionSchema, open: openSecretVersion}
}

type secretVersionModel struct {
	onAWS
	missable
	SecretID      types.String `tfsdk:"secret_id"`
	VersionID     types.String `tfsdk:"version_id"`
	VersionStage  types.String `tfsdk:"version_stage"`
	ARN           types.String `tfsdk:"arn"`
	Name          types.String `tfsdk:"name"`
	CreatedDate   types.String `tfsdk:"created_date"`
	VersionStages []string     `tfsdk:"version_stages"`
	SecretString  types.String `tfsdk:"secret_string"`
	SecretBinary  types.String `tfsdk:"secret_binary"`
	SecretBase64  types.String `tfsdk:"secret_base64"`
	Values        types.Map    `tfsdk:"values"`
}

func secretVersionSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads one version of a Secrets Manager secret.",
		Attributes: withAWS(withMissable(attributes{
			"secret_id": required("Name or ARN of the secret. A secret in another account needs its ARN."),
			"version_id": filled("ID of the version to read. A policy conditioned on `secretsmanager:VersionStage` "+
				"denies a read by ID alone. To read what a sink writes in the same apply, leave this unset and set `wait_for` "+
				"to the sink's `number` or `version_id`: that also follows a later rotation or roll-back.", check.NotEmpty...),
			"version_stage": optional("Stage of the version to read. With neither this nor `version_id`, `AWSCURRENT` is read.", check.NotEmpty...),
			"arn":           output("ARN of the secret."),
			"name":          output("Name of the secret."),
			"created_date":  output("When the version was stored, in RFC 3339."),
			"version_stages": schema.ListAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: "Every stage that the version has.",
			},
			"secret_string": secret("The value of a string secret; null for a binary one."),
			"secret_binary": secret("The value of a binary secret, if a Terraform string can hold it unaltered; otherwise null."),
			"secret_base64": secret("The exact bytes of either kind of secret, in base64."),
			"values":        membersAttribute(),
		})),
	}
}

func openSecretVersion(ctx context.Context, o *opening, m *secretVersionModel) error {
	id := m.SecretID.ValueString()
	ctx = call.For(ctx, "read secret", id)
	client, err := m.connect(ctx, o, awsclient.RegionOf(id))
	if err != nil {
		return err
	}
	version, err := call.Until(ctx, lag(ctx, !m.VersionID.IsNull()), func() (secrets.Version, error) {
		return secrets.New(client).GetSecret(ctx, id, m.VersionID.ValueString(), m.VersionStage.ValueString())
	}, call.Found)
	if found, err := m.found(err); !found {
		return err
	}
	fill(&m.VersionID, version.ID)
	m.ARN = types.StringValue(version.ARN)
	m.Name = types.StringValue(version.Name)
	m.CreatedDate = timestamp(version.Created)
	m.VersionStages = append([]string{}, version.Stages...)
	m.SecretBase64 = exact(version.Bytes)
	m.Values = o.members(ctx, version.Bytes)
	if version.Binary {
		m.SecretBinary = binary(version.Bytes)
	} else {
		m.SecretString = o.text(ctx, "secret_string", version.Bytes)
	}
	return nil
}
