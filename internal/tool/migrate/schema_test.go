package migrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// namesIn returns each attribute and nested block, as the table writes them.
func namesIn(block *tfprotov6.SchemaBlock) []string {
	var names []string
	for _, attribute := range block.Attributes {
		names = append(names, attribute.Name)
	}
	for _, inner := range block.BlockTypes {
		names = append(names, inner.TypeName)
		for _, name := range namesIn(inner.Block) {
			names = append(names, inner.TypeName+"."+name)
		}
	}
	return names
}

func TestAllThatMigrateWritesIsInTheProvidersSchema(t *testing.T) {
	schemas, err := provider.Mayfly{}.Server().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	check := func(what string, schema *tfprotov6.Schema, prefix, names string) {
		if schema == nil {
			t.Errorf("there is no %s", what)
			return
		}
		for name := range strings.FieldsSeq(names) {
			if !slices.Contains(namesIn(schema.Block), prefix+name) {
				t.Errorf("%s lacks %s", what, prefix+name)
			}
		}
	}
	check("the provider", schemas.Provider, "", settingsOf(aws).deciding+" "+settingsOf(aws).others)
	check("the provider", schemas.Provider, "kubernetes.", settingsOf(kubernetes).deciding+" "+settingsOf(kubernetes).others)
	check("the provider", schemas.Provider, "endpoints.", endpointNames)
	check(storeType, schemas.ResourceSchemas[storeType], "", "secret_id data_wo data_wo_revision keep_existing version_id number")
	check(readerType, schemas.EphemeralResourceSchemas[readerType], "", "secret_id wait_for values")
	for _, row := range kinds.Table() {
		move := row.Move
		if move == nil || move.Way == kinds.Generate || move.Way == kinds.Switch {
			continue
		}
		names, schema := move.Arguments+" "+move.Attributes, schemas.ResourceSchemas[move.To]
		switch move.Way {
		case kinds.Read:
			names, schema = strings.ReplaceAll(names, "metadata.", ""), schemas.EphemeralResourceSchemas[move.To]
		case kinds.Key:
			names += " secret_id keys keep_existing version_id"
		case kinds.Copy, kinds.Split:
			for secret := range strings.FieldsSeq(row.Secret) {
				secret, _, _ = strings.Cut(secret, ".")
				names += " " + secret + "_wo " + secret + move.Pin
			}
		default:
		}
		check(move.To, schema, "", names)
	}
}
