package provider

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

type kubernetesModel struct {
	kube.Settings
	ConfigPath string        `tfsdk:"config_path"`
	ExecBlocks []kube.Exec   `tfsdk:"exec"`
	EKS        []clients.EKS `tfsdk:"eks"`
}

func kubernetesBlock() schema.Block {
	block := singleBlock("The cluster, named by `host`, a kubeconfig, `in_cluster` or `eks`. There is no default cluster.", attributes{
		"host":                   text("Address of the API server; HTTPS if it has no scheme. Defaults to `KUBE_HOST`."),
		"token":                  secret("Bearer token. Defaults to `KUBE_TOKEN`."),
		"cluster_ca_certificate": text("PEM certificate of the cluster's authority. Defaults to `KUBE_CLUSTER_CA_CERT_DATA`."),
		"client_certificate":     text("PEM certificate to sign in with. Defaults to `KUBE_CLIENT_CERT_DATA`."),
		"client_key":             secret("PEM key of `client_certificate`. Defaults to `KUBE_CLIENT_KEY_DATA`."),

		"insecure":        boolean("Skip the check of the server's certificate. Defaults to `KUBE_INSECURE`."),
		"tls_server_name": text("Name to expect in the server's certificate, if it is not that of `host`. Defaults to `KUBE_TLS_SERVER_NAME`."),
		"proxy_url":       secret("HTTP, HTTPS or SOCKS5 proxy to reach the cluster through. Defaults to `KUBE_PROXY_URL`."),
		"in_cluster":      boolean("Use the cluster and service account of the pod that Terraform runs in. Never assumed."),

		"config_path": text("Path of a kubeconfig. Defaults to `KUBE_CONFIG_PATH`; `KUBECONFIG` is not read."),
		"config_paths": list("Paths of kubeconfigs to merge, earlier ones winning. Defaults to `KUBE_CONFIG_PATHS`.",
			listvalidator.ConflictsWith(sibling("config_path"))),
		"config_raw": secret("The text of a kubeconfig, in place of a path: for one that is kept in a secret. It is never written to disk. "+
			"Like a file, it can name a program to run, so use only one that you trust.",
			stringvalidator.ConflictsWith(sibling("config_path"), sibling("config_paths"))),
		"config_context":           text("Context to use from the kubeconfig. Defaults to `KUBE_CTX`, then to its current context."),
		"config_context_cluster":   text("Cluster to use from the kubeconfig, in place of the context's. Defaults to `KUBE_CTX_CLUSTER`."),
		"config_context_auth_info": text("User to use from the kubeconfig, in place of the context's. Defaults to `KUBE_CTX_AUTH_INFO`."),
	})
	block.NestedObject.Blocks = map[string]schema.Block{"exec": execBlock(), "eks": eksBlock()}
	return block
}

func execBlock() schema.Block {
	return singleBlock("A client-go credential plugin to sign in with, such as `gke-gcloud-auth-plugin`.", attributes{
		"api_version": schema.StringAttribute{
			Required: true, MarkdownDescription: "API version that the plugin answers in, such as `client.authentication.k8s.io/v1beta1`.",
		},
		"command": schema.StringAttribute{Required: true, MarkdownDescription: "Program to run, by path or from `PATH`."},
		"args":    list("The program's arguments. Other users of the machine can see them."),
		"env": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType, Validators: check.FullMap,
			MarkdownDescription: "Variables to add to the program's environment.",
		},
	})
}

func eksBlock() schema.Block {
	const description = "An EKS cluster to look up and sign in to with the provider's AWS identity. Tokens are renewed before they end."
	return singleBlock(description, attributes{
		"name":     schema.StringAttribute{Required: true, MarkdownDescription: "Name of the cluster in EKS."},
		"region":   text("Region of the cluster. Defaults to the provider's.", check.Region...),
		"role_arn": text("Role to assume, on top of the provider's identity, for the look-up and the tokens.", check.RoleARN...),
	})
}

// applyTo takes the arguments that were written as "", which the model cannot tell from null.
func (m kubernetesModel) applyTo(settings *clients.Settings, empty map[string]bool) {
	if m.ConfigPath != "" {
		m.ConfigPaths = []string{m.ConfigPath}
	}
	for _, exec := range m.ExecBlocks {
		m.Exec = &exec
	}
	for _, eks := range m.EKS {
		settings.EKS = &eks
	}
	settings.Kube, settings.KubeUnusable = m.Settings, cmp.Or(settings.KubeUnusable, m.problem(empty))
}

// problem finds a block that leaves the cluster or the user in doubt. It is
// reported on first use, not now: an empty host often stands for a cluster
// that the same apply will make.
func (m kubernetesModel) problem(empty map[string]bool) *fault.Error {
	empty["kubernetes.config_paths"] = m.ConfigPaths != nil && len(m.ConfigPaths) == 0
	mustNotBeEmpty := []string{
		"host", "config_path", "config_paths", "config_context", "config_raw", "config_context_cluster", "config_context_auth_info", "eks.name",
	}
	if !m.NamesUser() {
		mustNotBeEmpty = append(mustNotBeEmpty, "token", "client_certificate")
	}
	for _, name := range mustNotBeEmpty {
		if empty["kubernetes."+name] {
			return &fault.Error{
				Cause: fmt.Sprintf("The provider's `kubernetes.%s` is empty, and no other cluster or user is tried in its place.", name),
				Fix:   "Give it a value, or null to leave it unset.",
			}
		}
	}
	namesCluster := m.NamesCluster() || m.ConfigCluster != "" || m.ConfigUser != ""
	switch {
	case len(m.EKS) > 0 && (namesCluster || m.NamesUser() || m.InCluster || m.CACertificate != ""):
		return &fault.Error{
			Cause: "The provider's `kubernetes` block has `eks` and also another cluster, authority or credential.",
			Fix:   "Keep `eks` alone: it finds all three.",
		}
	case m.InCluster && namesCluster:
		return &fault.Error{
			Cause: "The provider's `kubernetes` block has `in_cluster` and also `host` or a kubeconfig.",
			Fix:   "Keep only one of them.",
		}
	}
	return nil
}
