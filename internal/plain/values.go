package plain

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/secretmap"
	"terraform-provider-mayfly/internal/tool/audit/detect"
)

// Values is mayfly_plain_values.
func Values() datasource.DataSource {
	return &dataSource[valuesModel]{name: "plain_values", schema: valuesSchema, read: readValues}
}

type valuesModel struct {
	target
	Keys   []string          `tfsdk:"keys"`
	Values map[string]string `tfsdk:"values"`
}

func valuesSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads the members of a JSON secret or parameter that are no secret, such as `host` and `port`, " +
			"for arguments that take no ephemeral value. **They are kept in state**, and the other members are not. " +
			"It needs `secretsmanager:GetSecretValue` or `ssm:GetParameter`.",
		Attributes: map[string]schema.Attribute{
			"parameter_name": schema.StringAttribute{
				Optional: true, Validators: check.NotEmpty,
				MarkdownDescription: "Name or ARN of an SSM parameter, optionally followed by `:version` or `:label`.",
			},
			"keys": schema.SetAttribute{
				Required: true, ElementType: types.StringType, Validators: check.FullSet,
				MarkdownDescription: "The members to read. The read fails if one is missing or null, " +
					"or if the [audit](../guides/audit.md) would report its name or its value.",
			},
			"values": schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "Those members, as `mayfly_decode` reads them: a string as it is, and anything else as JSON.",
			},
		},
	}
}

func readValues(ctx context.Context, all *clients.Clients, m *valuesModel) error {
	ctx, client, err := m.connect(ctx, all, "read plain values of")
	if err != nil {
		return err
	}
	text, err := call.Until(ctx, m.patience(), func() (string, error) {
		if m.SecretID.IsNull() {
			parameter, err := parameters.New(client).GetParameter(ctx, m.id(), true)
			return parameter.Value, err
		}
		version, err := secrets.New(client).GetSecret(ctx, m.id(), "", "")
		return string(version.Bytes), err
	}, call.Found)
	if err != nil {
		return err
	}
	var refusal *fault.Error
	if m.Values, refusal = pick(text, m.Keys); refusal != nil {
		return client.Fail(ctx, refusal)
	}
	return nil
}

// pick returns the members of a JSON object that the keys name, or says why some of them may not go into state.
func pick(text string, keys []string) (map[string]string, *fault.Error) {
	members, err := secretmap.Decoder(secretmap.DecodeJSON).Plaintext(text)
	if err != nil {
		return nil, &fault.Error{Cause: "Its value is refused: " + err.Error() + ".", Fix: "Store a JSON object there."}
	}
	picked := map[string]string{}
	var problems []string
	for _, key := range keys {
		switch value, present := members[key]; {
		case !present && detect.Reports("", key):
			problems = append(problems, "It lacks one of `keys`, which is not shown, since it may be a secret.")
		case !present:
			problems = append(problems, fmt.Sprintf("Its member %s is missing or null.", redact.Label(key)))
		case detect.Reports(key, value):
			problems = append(problems, fmt.Sprintf("Its member %s looks like a secret, by its name or its value.", redact.Label(key)))
		case !norm.NFC.IsNormalString(value):
			problems = append(problems, fmt.Sprintf("Terraform would alter its member %s, which is not in Unicode's NFC form.", redact.Label(key)))
		default:
			picked[key] = value
		}
	}
	if problems != nil {
		return nil, &fault.Error{
			Cause: strings.Join(problems, " "),
			Fix: "Correct `keys`, or the stored value. To keep a member out of state, read it from the `values` of the ephemeral " +
				"`mayfly_secretsmanager_secret_version` or `mayfly_ssm_parameter`.",
		}
	}
	return picked, nil
}
