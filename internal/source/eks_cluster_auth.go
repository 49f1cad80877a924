package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

// EKSClusterAuth is mayfly_eks_cluster_auth.
func EKSClusterAuth() ephemeral.EphemeralResource {
	return &source[clusterAuthModel]{name: "eks_cluster_auth", schema: clusterAuthSchema, open: openClusterAuth}
}

type clusterAuthModel struct {
	onAWS
	Name      string       `tfsdk:"name"`
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
	Exec      *execModel   `tfsdk:"exec"`
}

type execModel struct {
	APIVersion string            `tfsdk:"api_version"`
	Command    string            `tfsdk:"command"`
	Args       []string          `tfsdk:"args"`
	Env        map[string]string `tfsdk:"env"`
}

func clusterAuthSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Signs in to an EKS cluster whose address you already have. It calls no EKS API. See the [EKS guide](../guides/eks.md).",
		Attributes: withAWS(attributes{
			"name":       required("Name of the cluster in EKS."),
			"token":      secret("A bearer token. It is not renewed: for an apply that may outlast it, use `exec`."),
			"expires_at": output("When `token` ends, in RFC 3339: after 15 minutes, or sooner if the credentials that signed it do."),
			"exec": schema.SingleNestedAttribute{
				Computed:            true,
				MarkdownDescription: "A credential plugin for the helm and kubernetes providers. It runs this provider's binary under this block's identity whenever a new token is needed. Pass on all four attributes.",
				Attributes: attributes{
					"api_version": output("API version that the plugin answers in."),
					"command":     output("Path of this provider's binary."),
					"args":        schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Its arguments, which hold no secret."},
					"env":         secretMap("Its environment, which carries the identity."),
				},
			},
		}),
	}
}

func openClusterAuth(ctx context.Context, o *opening, m *clusterAuthModel) error {
	ctx = call.For(ctx, "mint a token for EKS cluster", m.Name)
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	_, err = m.signIn(ctx, o, client, m.Name)
	return err
}

func (m *clusterAuthModel) signIn(ctx context.Context, o *opening, client *awsclient.Client, clusterID string) (eksauth.Token, error) {
	token, err := eksauth.Mint(ctx, client, clusterID)
	if err != nil {
		return eksauth.Token{}, err
	}
	if advice := kube.TokenSizeAdvice(token.Value); advice != "" {
		o.diags.AddWarning("The cluster may refuse this token", advice)
	}
	plugin, err := eksauth.Plugin(o.Identity(m.target("")), clusterID)
	if err != nil {
		return eksauth.Token{}, client.Fail(ctx, fault.From(err))
	}
	m.Token, m.ExpiresAt, m.Exec = types.StringValue(token.Value), timestamp(token.Expires), new(execModel(plugin))
	return token, nil
}
