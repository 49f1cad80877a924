package migrate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/provider"
)

// namesIn returns each attribute and nested block, as a form writes them.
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

func TestAllThatMigrateKeepsIsInTheProvidersSchema(t *testing.T) {
	schemas, err := provider.Mayfly{}.Server().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	check := func(what string, schema *tfprotov6.Schema, prefix string, names ...[]string) {
		for _, name := range slices.Concat(names...) {
			if !slices.Contains(namesIn(schema.Block), prefix+name) {
				t.Errorf("%s lacks %s", what, prefix+name)
			}
		}
	}
	check("the provider", schemas.Provider, "", settingsOf(aws).deciding, settingsOf(aws).others)
	check("the provider", schemas.Provider, "kubernetes.", settingsOf(kubernetes).deciding, settingsOf(kubernetes).others)
	check("the provider", schemas.Provider, "endpoints.", endpointNames())
	check(clientType, schemas.ResourceSchemas[clientType], "", clientForm().kept)
	check("the identity provider", schemas.ResourceSchemas["mayfly_cognito_identity_provider"], "", identityProviderForm().kept)
	for _, kind := range []string{"aws_ssm_parameter", "aws_secretsmanager_secret_version", "kubernetes_secret", "kubernetes_secret_v1_data"} {
		sink := copyTypeOf(kind)
		for i, name := range sink.form.kept {
			if slices.Contains(sink.values, name) {
				sink.form.kept[i] += "_wo"
			}
		}
		check(sink.to, schemas.ResourceSchemas[sink.to], "", sink.form.kept, sink.attributes)
	}
	for _, kind := range []string{
		"aws_ssm_parameter", "aws_secretsmanager_secret_version", "kubernetes_secret", "aws_kms_secrets", "aws_cognito_user_pool_client",
		"aws_eks_cluster_auth", "aws_ecr_authorization_token", "aws_ecrpublic_authorization_token",
	} {
		source := readTypeOf("data." + kind)
		arguments := strings.Fields(strings.ReplaceAll(strings.Join(source.form.kept, " "), "metadata.", ""))
		check(source.to, schemas.EphemeralResourceSchemas[source.to], "", arguments, source.attributes)
		check("mayfly_revision", schemas.DataSourceSchemas["mayfly_revision"], "", slices.Collect(maps.Values(source.metadata)))
	}
}
