package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
)

// KubernetesSecret is the ephemeral mayfly_kubernetes_secret.
func KubernetesSecret() ephemeral.EphemeralResource {
	return &source[kubernetesSecretModel]{name: "kubernetes_secret", schema: kubernetesSecretSchema, open: openKubernetesSecret}
}

type kubernetesSecretModel struct {
	common
	missable
	Name       string       `tfsdk:"name"`
	Namespace  types.String `tfsdk:"namespace"`
	Type       types.String `tfsdk:"type"`
	Data       types.Map    `tfsdk:"data"`
	DataBase64 types.Map    `tfsdk:"data_base64"`
}

func kubernetesSecretSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads a Kubernetes Secret, such as one that an operator or a chart made.",
		Attributes: withMissable(attributes{
			"name":        required("Name of the Secret.", check.ObjectName...),
			"namespace":   filled("Namespace of the Secret. Defaults to `default`.", check.Namespace...),
			"type":        output("Type of the Secret, such as `Opaque`."),
			"data":        secretMap("The Secret's values as text, by key. A value that is not UTF-8 is null here: take it from `data_base64`."),
			"data_base64": secretMap("The exact bytes of each value, in base64."),
		}),
	}
}

func openKubernetesSecret(ctx context.Context, o *opening, m *kubernetesSecretModel) error {
	fill(&m.Namespace, "default")
	namespace := m.Namespace.ValueString()
	ctx = call.For(ctx, "read Secret", namespace+"/"+m.Name)
	cluster, err := o.Kube(ctx)
	if err != nil {
		return err
	}
	secret, err := call.Until(ctx, lag(ctx, false), func() (*kube.Secret, error) { return cluster.GetSecret(ctx, namespace, m.Name) }, call.Found)
	if found, err := m.found(err); !found {
		return err
	}
	m.Type = types.StringValue(secret.Type)
	m.Data, m.DataBase64 = o.texts(ctx, "data", secret.Data), mapOf(secret.Data, exact)
	return nil
}
