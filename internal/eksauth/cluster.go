package eksauth

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
)

// Cluster is what a client needs to reach an EKS cluster.
type Cluster struct {
	Name          string
	Host          string
	CACertificate []byte // PEM
	TokenID       string // what its tokens must be minted for
}

// Describe looks up a cluster that is ready for use.
func Describe(ctx context.Context, client *awsclient.Client, name string) (Cluster, error) {
	out, err := eks.NewFromConfig(client.Config).DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
	if err != nil {
		return Cluster{}, err
	}
	found := out.Cluster
	if found == nil || found.Status == "" {
		return Cluster{}, client.Fail(ctx, fault.Malformed())
	}
	if found.Status != types.ClusterStatusActive && found.Status != types.ClusterStatusUpdating {
		return Cluster{}, client.Fail(ctx, &fault.Error{
			Cause: fmt.Sprintf("The cluster is not active: its status is %q.", found.Status),
			Fix:   "Wait until it is active. If this apply creates it, take its name from an attribute that is unknown until then, such as `id`.",
		})
	}
	if found.Endpoint == nil || found.CertificateAuthority == nil {
		return Cluster{}, client.Fail(ctx, &fault.Error{
			Cause: "EKS gives no endpoint or certificate for the cluster, as for one registered through the EKS Connector.",
			Fix:   "Connect to it by `host` or `config_path` instead.",
		})
	}
	authority, err := base64.StdEncoding.DecodeString(aws.ToString(found.CertificateAuthority.Data))
	if err != nil || len(authority) == 0 {
		return Cluster{}, client.Fail(ctx, fault.Malformed())
	}
	cluster := Cluster{Name: name, Host: *found.Endpoint, CACertificate: authority, TokenID: name}
	// Only the older kind of cluster on Outposts, which has no etcd instances of its own, goes by its ID.
	if outpost := found.OutpostConfig; outpost != nil && outpost.EtcdInstanceType == nil {
		cluster.TokenID = aws.ToString(found.Id)
	}
	return cluster, nil
}

// Kubeconfig returns a self-contained kubeconfig that lasts as long as the token.
func (c Cluster) Kubeconfig(token Token) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{c.Name: {Server: c.Host, CertificateAuthorityData: c.CACertificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{c.Name: {Token: token.Value}},
		Contexts:       map[string]*clientcmdapi.Context{c.Name: {Cluster: c.Name, AuthInfo: c.Name}},
		CurrentContext: c.Name,
	})
}
