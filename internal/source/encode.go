package source

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/secretmap"
)

// Encode is mayfly_encode.
func Encode() ephemeral.EphemeralResource {
	return &source[encodeModel]{name: "encode", schema: encodeSchema, open: openEncode, makesValues: true}
}

type encodeModel struct {
	common
	Values map[string]*string `tfsdk:"values"`
	Format string             `tfsdk:"format"`
	Text   types.String       `tfsdk:"text"`
}

var encoders = map[string]func(map[string]string) (string, error){
	"dotenv":     secretmap.EncodeDotenv,
	"properties": secretmap.EncodeProperties,
}

func encodeSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Turns a map of strings into the text of a .env file or a Java properties file, for an application that reads its secrets from one file. `mayfly_decode` reads the text back exactly.",
		Attributes: attributes{
			"values": schema.MapAttribute{
				Required: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "The entries to write. In a .env file, a key may hold only letters, digits and `_ . - / :`.",
			},
			"format": required("The format to write: `dotenv` or `properties`. For JSON, use Terraform's own `jsonencode`, which leaks nothing.",
				check.That(`must be "dotenv" or "properties"`, func(name string) bool { return encoders[name] != nil })...),
			"text": secret("The file's text. It has one line for each entry, sorted by key, and quoted or escaped where needed."),
		},
	}
}

func openEncode(ctx context.Context, o *opening, m *encodeModel) error {
	ctx = call.For(ctx, "encode the values as", m.Format)
	refuse := func(cause string) error {
		return call.Fail(ctx, "", &fault.Error{Cause: "The values are refused: " + cause + ".", Fix: "Correct or drop that entry of `values`."})
	}
	values := make(map[string]string, len(m.Values))
	for i, key := range slices.Sorted(maps.Keys(m.Values)) {
		if m.Values[key] == nil {
			return refuse(fmt.Sprintf("the value of key %d in sorted order is null, as that of binary data or of a missing object is", i+1))
		}
		values[key] = *m.Values[key]
	}
	text, err := encoders[m.Format](values)
	if err != nil {
		return refuse(err.Error())
	}
	m.Text = o.text(ctx, "text", []byte(text))
	return nil
}
