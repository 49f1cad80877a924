package source

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/secretmap"
)

// Decode is mayfly_decode.
func Decode() ephemeral.EphemeralResource {
	return &source[decodeModel]{name: "decode", schema: decodeSchema, open: openDecode}
}

type decodeModel struct {
	common
	Text    string     `tfsdk:"text"`
	Format  string     `tfsdk:"format"`
	EnvKeys types.Bool `tfsdk:"env_keys"`
	Values  types.Map  `tfsdk:"values"`
}

var decoders = map[string]secretmap.Decoder{
	"json":       secretmap.DecodeJSON,
	"dotenv":     secretmap.DecodeDotenv,
	"yaml":       secretmap.DecodeYAML,
	"properties": secretmap.DecodeProperties,
}

func decodeSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Turns JSON, YAML, a .env file or a Java properties file into a map of strings. " +
			"An error says where the text is wrong and why, and never quotes it. A document that SOPS has encrypted is refused.",
		Attributes: attributes{
			"text":     schema.StringAttribute{Required: true, Sensitive: true, MarkdownDescription: "The text to decode, such as a secret's `secret_string` or a file's `content`. It may be up to 8 MiB."},
			"format":   required("The format of the text: `json`, `yaml`, `dotenv` or `properties`.", check.That(`must be "json", "yaml", "dotenv" or "properties"`, func(name string) bool { return decoders[name] != nil })...),
			"env_keys": envKeys(),
			"values":   secretMap("One entry for each top-level key. The map can be passed to `data_wo` as it is."),
		},
	}
}

func openDecode(ctx context.Context, o *opening, m *decodeModel) error {
	ctx = call.For(ctx, "decode the text as", m.Format)
	entries, err := decoders[m.Format].Plaintext(m.Text)
	if errors.Is(err, secretmap.ErrSOPS) {
		return call.Fail(ctx, "", &fault.Error{
			Cause: "The text is refused: " + err.Error() + ".",
			Fix:   "Decrypt it first, for example with the ephemeral `sops_file` of the carlpett/sops provider, and decode the result.",
		})
	}
	if err != nil {
		return call.Fail(ctx, "", &fault.Error{Cause: "The text is refused: " + err.Error() + ".", Fix: "Correct it where it is stored, or change `format`."})
	}
	values, distinct := byNormalKey(entries)
	if !distinct {
		return call.Fail(ctx, "", &fault.Error{
			Cause: "A key is repeated in another Unicode normal form, which Terraform cannot tell apart.", Fix: "Remove one of the two.",
		})
	}
	if values, err = renamed(ctx, values, m.EnvKeys); err != nil {
		return err
	}
	m.Values = o.texts(ctx, "values", values)
	return nil
}

// byNormalKey gives the keys as Terraform will hold them, and reports whether they are still distinct.
func byNormalKey(entries map[string]string) (values map[string][]byte, distinct bool) {
	values = make(map[string][]byte, len(entries))
	for key, value := range entries {
		values[norm.NFC.String(key)] = []byte(value)
	}
	return values, len(values) == len(entries)
}

func membersAttribute() schema.MapAttribute {
	return secretMap("The members of a value that is a JSON object, as `mayfly_decode` reads them. " +
		"It is null for any other value, and for an object that `mayfly_decode` refuses, such as one with a repeated key.")
}

// members is the `values` of a reader. A secret need not be JSON, so nothing here is an error.
func (o *opening) members(ctx context.Context, value []byte) types.Map {
	entries, err := secretmap.Decoder(secretmap.DecodeJSON).Plaintext(string(value))
	values, distinct := byNormalKey(entries)
	switch {
	case err != nil || !distinct:
		return types.MapNull(types.StringType)
	case altered(value):
		return mapOf(values, textOrNull) // The whole text has had the warning.
	}
	return o.texts(ctx, "values", values)
}
