package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

type kubernetesModel struct {
	Host              types.String `tfsdk:"host"`
	Token             types.String `tfsdk:"token"`
	CACertificate     types.String `tfsdk:"cluster_ca_certificate"`
	ClientCertificate types.String `tfsdk:"client_certificate"`
	ClientKey         types.String `tfsdk:"client_key"`
	Insecure          *bool        `tfsdk:"insecure"`
	TLSServerName     types.String `tfsdk:"tls_server_name"`
	ProxyURL          types.String `tfsdk:"proxy_url"`
	ConfigPath        types.String `tfsdk:"config_path"`
	ConfigPaths       stringList   `tfsdk:"config_paths"`
	ConfigRaw         types.String `tfsdk:"config_raw"`
	ConfigContext     types.String `tfsdk:"config_context"`
	ConfigCluster     types.String `tfsdk:"config_context_cluster"`
	ConfigUser        types.String `tfsdk:"config_context_auth_info"`
	InCluster         types.Bool   `tfsdk:"in_cluster"`
	Exec              []execModel  `tfsdk:"exec"`
	EKS               []eksModel   `tfsdk:"eks"`
}

type execModel struct {
	APIVersion types.String `tfsdk:"api_version"`
	Command    types.String `tfsdk:"command"`
	Args       stringList   `tfsdk:"args"`
	Env        stringMap    `tfsdk:"env"`
}

type eksModel struct {
	Name    types.String `tfsdk:"name"`
	Region  types.String `tfsdk:"region"`
	RoleARN types.String `tfsdk:"role_arn"`
}

func kubernetesBlock() schema.Block {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	return schema.ListNestedBlock{
		MarkdownDescription: "The cluster, named by `host`, a kubeconfig, `in_cluster` or `eks`. There is no default cluster.",
		Validators:          atMostOne,
		NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"host":                     text("Address of the API server; HTTPS if it has no scheme. Defaults to `KUBE_HOST`."),
				"token":                    secret("Bearer token. Defaults to `KUBE_TOKEN`."),
				"cluster_ca_certificate":   text("PEM certificate of the cluster's authority. Defaults to `KUBE_CLUSTER_CA_CERT_DATA`."),
				"client_certificate":       text("PEM certificate to sign in with. Defaults to `KUBE_CLIENT_CERT_DATA`."),
				"client_key":               secret("PEM key of `client_certificate`. Defaults to `KUBE_CLIENT_KEY_DATA`."),
				"tls_server_name":          text("Name to expect in the server's certificate, if it is not that of `host`. Defaults to `KUBE_TLS_SERVER_NAME`."),
				"proxy_url":                secret("HTTP, HTTPS or SOCKS5 proxy to reach the cluster through. Defaults to `KUBE_PROXY_URL`."),
				"config_path":              text("Path of a kubeconfig. Defaults to `KUBE_CONFIG_PATH`; `KUBECONFIG` is not read."),
				"config_context":           text("Context to use from the kubeconfig. Defaults to `KUBE_CTX`, then to its current context."),
				"config_context_cluster":   text("Cluster to use from the kubeconfig, in place of the context's. Defaults to `KUBE_CTX_CLUSTER`."),
				"config_context_auth_info": text("User to use from the kubeconfig, in place of the context's. Defaults to `KUBE_CTX_AUTH_INFO`."),
				"config_raw": schema.StringAttribute{
					Optional: true, Sensitive: true,
					Validators:          []validator.String{stringvalidator.ConflictsWith(sibling("config_path"), sibling("config_paths"))},
					MarkdownDescription: "The text of a kubeconfig, in place of a path: for one that is kept in a secret. It is never written to disk. Like a file, it can name a program to run, so use only one that you trust.",
				},
				"config_paths": schema.ListAttribute{
					Optional: true, ElementType: types.StringType,
					Validators:          []validator.List{listvalidator.NoNullValues(), listvalidator.ConflictsWith(sibling("config_path"))},
					MarkdownDescription: "Paths of kubeconfigs to merge, earlier ones winning. Defaults to `KUBE_CONFIG_PATHS`.",
				},
				"insecure": schema.BoolAttribute{
					Optional: true, MarkdownDescription: "Skip the check of the server's certificate. Defaults to `KUBE_INSECURE`.",
				},
				"in_cluster": schema.BoolAttribute{
					Optional: true, MarkdownDescription: "Use the cluster and service account of the pod that Terraform runs in. Never assumed.",
				},
			},
			Blocks: map[string]schema.Block{"exec": execBlock(), "eks": eksBlock()},
		},
	}
}

func execBlock() schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: "A client-go credential plugin to sign in with, such as `gke-gcloud-auth-plugin`.",
		Validators:          atMostOne,
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"api_version": schema.StringAttribute{
				Required: true, MarkdownDescription: "API version that the plugin answers in, such as `client.authentication.k8s.io/v1beta1`.",
			},
			"command": schema.StringAttribute{Required: true, MarkdownDescription: "Program to run, by path or from `PATH`."},
			"args": schema.ListAttribute{
				Optional: true, ElementType: types.StringType, Validators: check.FullList,
				MarkdownDescription: "The program's arguments. Other users of the machine can see them.",
			},
			"env": schema.MapAttribute{
				Optional: true, Sensitive: true, ElementType: types.StringType, Validators: check.FullMap,
				MarkdownDescription: "Variables to add to the program's environment.",
			},
		}},
	}
}

func eksBlock() schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: "An EKS cluster to look up and sign in to with the provider's AWS identity. Tokens are renewed before they end.",
		Validators:          atMostOne,
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"name":   schema.StringAttribute{Required: true, MarkdownDescription: "Name of the cluster in EKS."},
			"region": schema.StringAttribute{Optional: true, Validators: check.Region, MarkdownDescription: "Region of the cluster. Defaults to the provider's."},
			"role_arn": schema.StringAttribute{
				Optional: true, Validators: check.RoleARN,
				MarkdownDescription: "Role to assume, on top of the provider's identity, for the look-up and the tokens.",
			},
		}},
	}
}

func (m kubernetesModel) applyTo(settings *clients.Settings) {
	s := kube.Settings{
		Host:              m.Host.ValueString(),
		CACertificate:     m.CACertificate.ValueString(),
		Insecure:          m.Insecure,
		TLSServerName:     m.TLSServerName.ValueString(),
		ProxyURL:          m.ProxyURL.ValueString(),
		ConfigPaths:       m.ConfigPaths.values(),
		ConfigContext:     m.ConfigContext.ValueString(),
		ConfigRaw:         m.ConfigRaw.ValueString(),
		ConfigCluster:     m.ConfigCluster.ValueString(),
		ConfigUser:        m.ConfigUser.ValueString(),
		InCluster:         m.InCluster.ValueBool(),
		Token:             m.Token.ValueString(),
		ClientCertificate: m.ClientCertificate.ValueString(),
		ClientKey:         m.ClientKey.ValueString(),
	}
	if !m.ConfigPath.IsNull() {
		s.ConfigPaths = []string{m.ConfigPath.ValueString()}
	}
	for _, exec := range m.Exec {
		s.Exec = &kube.Exec{
			APIVersion: exec.APIVersion.ValueString(), Command: exec.Command.ValueString(),
			Args: exec.Args.values(), Env: exec.Env.values(),
		}
	}
	for _, eks := range m.EKS {
		settings.EKS = &clients.EKS{
			Name:   eks.Name.ValueString(),
			Target: awsclient.Target{Region: eks.Region.ValueString(), RoleARN: eks.RoleARN.ValueString()},
		}
	}
	settings.Kube = s
	if settings.KubeUnusable == nil {
		settings.KubeUnusable = m.problem(s)
	}
}

// problem finds a block that leaves the cluster or the user in doubt. It is
// reported on first use, not now: an empty host often stands for a cluster
// that the same apply will make.
func (m kubernetesModel) problem(s kube.Settings) *fault.Error {
	empty := types.StringValue("")
	for _, argument := range []struct {
		name    string
		isEmpty bool
	}{
		{"host", m.Host.Equal(empty)},
		{"config_path", m.ConfigPath.Equal(empty)},
		{"config_paths", m.ConfigPaths != nil && len(m.ConfigPaths) == 0},
		{"config_context", m.ConfigContext.Equal(empty)},
		{"config_raw", m.ConfigRaw.Equal(empty)},
		{"config_context_cluster", m.ConfigCluster.Equal(empty)},
		{"config_context_auth_info", m.ConfigUser.Equal(empty)},
		{"token", m.Token.Equal(empty) && !s.NamesUser()},
		{"client_certificate", m.ClientCertificate.Equal(empty) && !s.NamesUser()},
		{"eks.name", len(m.EKS) > 0 && m.EKS[0].Name.Equal(empty)},
	} {
		if argument.isEmpty {
			return &fault.Error{
				Cause: fmt.Sprintf("The provider's `kubernetes.%s` is empty, and no other cluster or user is tried in its place.", argument.name),
				Fix:   "Give it a value, or null to leave it unset.",
			}
		}
	}
	namesCluster := s.NamesCluster() || s.ConfigCluster != "" || s.ConfigUser != ""
	switch {
	case len(m.EKS) > 0 && (namesCluster || s.NamesUser() || s.InCluster || s.CACertificate != ""):
		return &fault.Error{
			Cause: "The provider's `kubernetes` block has `eks` and also another cluster, authority or credential.",
			Fix:   "Keep `eks` alone: it finds all three.",
		}
	case s.InCluster && namesCluster:
		return &fault.Error{
			Cause: "The provider's `kubernetes` block has `in_cluster` and also `host` or a kubeconfig.",
			Fix:   "Keep only one of them.",
		}
	}
	return nil
}
