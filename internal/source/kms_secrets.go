package source

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// KMSSecrets is mayfly_kms_secrets.
func KMSSecrets() ephemeral.EphemeralResource {
	return &source[kmsSecretsModel]{name: "kms_secrets", schema: kmsSecretsSchema, open: openKMSSecrets}
}

type kmsSecretsModel struct {
	onAWS
	Secrets         []ciphertextModel `tfsdk:"secret"`
	Plaintext       types.Map         `tfsdk:"plaintext"`
	PlaintextBase64 types.Map         `tfsdk:"plaintext_base64"`
}

type ciphertextModel struct {
	Name        string            `tfsdk:"name"`
	Payload     string            `tfsdk:"payload"`
	Context     map[string]string `tfsdk:"context"`
	GrantTokens []string          `tfsdk:"grant_tokens"`
	KeyID       *string           `tfsdk:"key_id"`
	Algorithm   types.String      `tfsdk:"encryption_algorithm"`
}

const maxCiphertextSize = 6144

func kmsSecretsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Decrypts ciphertexts that KMS Encrypt made, such as ones kept beside the configuration.",
		Attributes: withAWS(attributes{
			"plaintext":        secretMap("The decrypted values, by `name`. One that is not UTF-8 is null."),
			"plaintext_base64": secretMap("The exact bytes of each value, in base64."),
		}),
		Blocks: map[string]schema.Block{"secret": schema.SetNestedBlock{
			MarkdownDescription: "One ciphertext. Repeat the block for more.",
			Validators:          []validator.Set{setvalidator.IsRequired(), setvalidator.SizeAtLeast(1)},
			NestedObject: schema.NestedBlockObject{Attributes: attributes{
				"name":                 required("Key under which the result appears."),
				"payload":              sensitive(required("The ciphertext in base64. White space and line breaks are ignored.")),
				"context":              optionalMap("The encryption context, exactly as it was when encrypting."),
				"grant_tokens":         optionalList("Tokens of grants that are too new to have taken effect."),
				"key_id":               optional("The key that must have encrypted it. Required for an asymmetric key."),
				"encryption_algorithm": optional("The algorithm, such as `RSAES_OAEP_SHA_256`. Required for an asymmetric key."),
			}},
		}},
	}
}

func openKMSSecrets(ctx context.Context, o *opening, m *kmsSecretsModel) error {
	// Each key may have a region of its own, which the filled-in one must not override.
	configured := m.onAWS
	values := map[string][]byte{}
	for _, secret := range m.Secrets {
		ctx := call.ForLabel(ctx, "decrypt", secret.Name)
		if _, taken := values[secret.Name]; taken {
			return call.Fail(ctx, "", &fault.Error{Cause: "Two `secret` blocks have this name.", Fix: "Rename one of them."})
		}
		client, err := o.AWS(ctx, configured.target(awsclient.RegionOf(aws.ToString(secret.KeyID))))
		if err != nil {
			return err
		}
		fill(&m.Region, client.Region())
		values[secret.Name], err = call.Until(ctx, lag(ctx, false), func() ([]byte, error) { return secret.decrypt(ctx, client) }, call.Found)
		if err != nil {
			return err
		}
	}
	m.Plaintext = o.texts(call.For(ctx, "decrypt", ""), "plaintext", values)
	m.PlaintextBase64 = mapOf(values, exact)
	return nil
}

func (m ciphertextModel) decrypt(ctx context.Context, client *awsclient.Client) ([]byte, error) {
	ciphertext, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(m.Payload), ""))
	if err != nil || len(ciphertext) == 0 || len(ciphertext) > maxCiphertextSize {
		return nil, client.Fail(ctx, &fault.Error{
			Cause: "`payload` is not base64, or exceeds KMS's limit of 6,144 bytes.",
			Fix:   "Give the CiphertextBlob that `aws kms encrypt` prints.",
		})
	}
	out, err := kms.NewFromConfig(client.Config).Decrypt(redact.With(ctx, m.GrantTokens...), &kms.DecryptInput{
		CiphertextBlob:      ciphertext,
		EncryptionContext:   m.Context,
		GrantTokens:         m.GrantTokens,
		KeyId:               m.KeyID,
		EncryptionAlgorithm: kmstypes.EncryptionAlgorithmSpec(m.Algorithm.ValueString()),
	})
	if err != nil {
		return nil, err
	}
	if len(out.Plaintext) == 0 {
		return nil, client.Fail(ctx, fault.Malformed())
	}
	return out.Plaintext, nil
}
