package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/fault"
)

// EKSClusterConnection is mayfly_eks_cluster_connection.
func EKSClusterConnection() ephemeral.EphemeralResource {
	return &source[connectionModel]{name: "eks_cluster_connection", schema: connectionSchema, open: openConnection}
}

type connectionModel struct {
	clusterAuthModel
	Host          types.String `tfsdk:"host"`
	CACertificate types.String `tfsdk:"cluster_ca_certificate"`
	Kubeconfig    types.String `tfsdk:"kubeconfig"`
}

func connectionSchema() schema.Schema {
	s := clusterAuthSchema()
	s.MarkdownDescription = "Looks an EKS cluster up and signs in to it: all that the helm and kubernetes providers need. See the [EKS guide](../guides/eks.md)."
	s.Attributes["host"] = output("Address of the cluster's API server.")
	s.Attributes["cluster_ca_certificate"] = output("Certificate of the cluster's authority, as PEM. It needs no `base64decode`.")
	s.Attributes["kubeconfig"] = secret("A self-contained kubeconfig that holds `token`, and ends with it.")
	return s
}

func openConnection(ctx context.Context, o *opening, m *connectionModel) error {
	ctx = call.For(ctx, "connect to EKS cluster", m.Name)
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	cluster, err := call.Until(ctx, lag(ctx, false), func() (eksauth.Cluster, error) { return eksauth.Describe(ctx, client, m.Name) }, call.Found)
	if err != nil {
		return err
	}
	token, err := m.signIn(ctx, o, client, cluster.TokenID)
	if err != nil {
		return err
	}
	kubeconfig, err := cluster.Kubeconfig(token)
	if err != nil {
		return client.Fail(ctx, fault.Malformed())
	}
	m.Host = types.StringValue(cluster.Host)
	m.CACertificate = textOrNull(cluster.CACertificate)
	m.Kubeconfig = textOrNull(kubeconfig)
	return nil
}
