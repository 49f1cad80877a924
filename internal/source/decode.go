package source

import (
	"context"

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

var decoders = map[string]func(string) (map[string]string, error){
	"json":   secretmap.DecodeJSON,
	"dotenv": secretmap.DecodeDotenv,
}

func decodeSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Turns a JSON object or a .env file into a map of strings. Its errors give a position, never content. The [formats guide](../guides/formats.md) has the rules.",
		Attributes: attributes{
			"text":     schema.StringAttribute{Required: true, Sensitive: true, MarkdownDescription: "The text, of up to 8 MiB."},
			"format":   required("`json` or `dotenv`.", check.That(`must be "json" or "dotenv"`, func(name string) bool { return decoders[name] != nil })...),
			"env_keys": envKeys(),
			"values":   secretMap("The entries, ready for `data_wo`."),
		},
	}
}

func openDecode(ctx context.Context, o *opening, m *decodeModel) error {
	ctx = call.For(ctx, "decode the text as", m.Format)
	entries, err := decoders[m.Format](m.Text)
	if err != nil {
		return call.Fail(ctx, "", &fault.Error{Cause: "The text is refused: " + err.Error() + ".", Fix: "Correct it where it is stored, or change `format`."})
	}
	values := make(map[string][]byte, len(entries))
	for key, value := range entries {
		values[norm.NFC.String(key)] = []byte(value)
	}
	if len(values) < len(entries) {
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
