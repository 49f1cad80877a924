package source

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/generated"
)

// RandomPassword is mayfly_secretsmanager_random_password.
func RandomPassword() ephemeral.EphemeralResource {
	return &source[randomPasswordModel]{name: "secretsmanager_random_password", schema: randomPasswordSchema, open: openRandomPassword, makesValues: true}
}

type randomPasswordModel struct {
	onAWS
	Length             *int64       `tfsdk:"password_length"`
	ExcludeCharacters  *string      `tfsdk:"exclude_characters"`
	ExcludeLowercase   *bool        `tfsdk:"exclude_lowercase"`
	ExcludeUppercase   *bool        `tfsdk:"exclude_uppercase"`
	ExcludeNumbers     *bool        `tfsdk:"exclude_numbers"`
	ExcludePunctuation *bool        `tfsdk:"exclude_punctuation"`
	IncludeSpace       *bool        `tfsdk:"include_space"`
	RequireEachType    *bool        `tfsdk:"require_each_included_type"`
	Password           types.String `tfsdk:"random_password"`
}

func randomPasswordSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Has Secrets Manager generate a password. It differs on every open, so pin the sink that stores it.",
		Attributes: withAWS(attributes{
			"password_length":            between(1, 4096, "Number of characters, from 1 to 4,096. Defaults to 32."),
			"exclude_characters":         optional("Characters that must not appear, as one string."),
			"exclude_lowercase":          flag("Leave out a to z."),
			"exclude_uppercase":          flag("Leave out A to Z."),
			"exclude_numbers":            flag("Leave out 0 to 9."),
			"exclude_punctuation":        flag("Leave out all ASCII punctuation."),
			"include_space":              flag("Allow the space character."),
			"require_each_included_type": flag("Have at least one character of each kind that is not left out. Defaults to true."),
			"random_password":            secret("The password. It is stored nowhere, not even in AWS."),
		}),
	}
}

func openRandomPassword(ctx context.Context, o *opening, m *randomPasswordModel) error {
	ctx = call.For(ctx, "generate a password", "")
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	out, err := secretsmanager.NewFromConfig(client.Config).GetRandomPassword(ctx, &secretsmanager.GetRandomPasswordInput{
		PasswordLength:          m.Length,
		ExcludeCharacters:       m.ExcludeCharacters,
		ExcludeLowercase:        m.ExcludeLowercase,
		ExcludeUppercase:        m.ExcludeUppercase,
		ExcludeNumbers:          m.ExcludeNumbers,
		ExcludePunctuation:      m.ExcludePunctuation,
		IncludeSpace:            m.IncludeSpace,
		RequireEachIncludedType: m.RequireEachType,
	})
	if err != nil {
		return err
	}
	if aws.ToString(out.RandomPassword) == "" {
		return client.Fail(ctx, fault.Malformed())
	}
	clients.Shared[generated.Passwords](o.Clients).Add(*out.RandomPassword)
	m.Password = types.StringPointerValue(out.RandomPassword)
	return nil
}
