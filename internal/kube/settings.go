// Package kube connects to a Kubernetes cluster, and reads and writes Secrets.
package kube

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
)

// Settings say which cluster to use, and as whom. The tags name the provider
// block's arguments. They hold secrets: never format them.
type Settings struct {
	Host          string `tfsdk:"host"`
	CACertificate string `tfsdk:"cluster_ca_certificate"`
	Insecure      *bool  `tfsdk:"insecure"`
	TLSServerName string `tfsdk:"tls_server_name"`
	ProxyURL      string `tfsdk:"proxy_url"`

	ConfigPaths   []string `tfsdk:"config_paths"`
	ConfigRaw     string   `tfsdk:"config_raw"`
	ConfigContext string   `tfsdk:"config_context"`
	ConfigCluster string   `tfsdk:"config_context_cluster"`
	ConfigUser    string   `tfsdk:"config_context_auth_info"`

	InCluster bool   `tfsdk:"in_cluster"`
	PodFolder string `tfsdk:"-"` // where the service account's files are, if not where Kubernetes mounts them

	Token             string      `tfsdk:"token"`
	ClientCertificate string      `tfsdk:"client_certificate"`
	ClientKey         string      `tfsdk:"client_key"`
	Exec              *Exec       `tfsdk:"-"`
	TokenSource       TokenSource `tfsdk:"-"` // if set, asked before each request
}

// TokenSource gives tokens for an EKS cluster. rejected is one that the cluster
// has just refused, and would go on refusing, or "".
type TokenSource func(ctx context.Context, rejected string) (string, error)

// Exec is a client-go credential plugin.
type Exec struct {
	APIVersion string            `tfsdk:"api_version"`
	Command    string            `tfsdk:"command"`
	Args       []string          `tfsdk:"args"`
	Env        map[string]string `tfsdk:"env"`
}

// NamesCluster reports whether a host or a kubeconfig is set.
func (s Settings) NamesCluster() bool {
	return s.Host != "" || s.hasKubeconfig()
}

func (s Settings) hasKubeconfig() bool {
	return len(s.ConfigPaths) > 0 || s.ConfigRaw != ""
}

// namesEntry reports whether a kubeconfig's context, cluster or user is set.
func (s Settings) namesEntry() bool {
	return s.ConfigContext != "" || s.ConfigCluster != "" || s.ConfigUser != ""
}

// NamesUser reports whether a credential is set.
func (s Settings) NamesUser() bool {
	return s.Token != "" || s.ClientCertificate != "" || s.Exec != nil || s.TokenSource != nil
}

// WithEnvironment fills gaps from the KUBE_* variables. A variable never
// replaces a cluster or a user that the settings name in another way.
func (s Settings) WithEnvironment() Settings {
	if s.InCluster {
		return s
	}
	if !s.NamesCluster() {
		if s.ConfigContext == "" && s.ConfigCluster == "" {
			s.Host = os.Getenv("KUBE_HOST")
		}
		s.ConfigPaths = filepath.SplitList(cmp.Or(os.Getenv("KUBE_CONFIG_PATH"), os.Getenv("KUBE_CONFIG_PATHS")))
	}
	if !s.NamesUser() && s.ConfigUser == "" {
		s.Token = os.Getenv("KUBE_TOKEN")
		s.ClientCertificate = os.Getenv("KUBE_CLIENT_CERT_DATA")
	}
	if s.ClientCertificate != "" {
		s.ClientKey = cmp.Or(s.ClientKey, os.Getenv("KUBE_CLIENT_KEY_DATA"))
	}
	if insecure, err := strconv.ParseBool(os.Getenv("KUBE_INSECURE")); err == nil && s.Insecure == nil && s.CACertificate == "" {
		s.Insecure = &insecure
	}
	s.CACertificate = cmp.Or(s.CACertificate, os.Getenv("KUBE_CLUSTER_CA_CERT_DATA"))
	s.TLSServerName = cmp.Or(s.TLSServerName, os.Getenv("KUBE_TLS_SERVER_NAME"))
	s.ProxyURL = cmp.Or(s.ProxyURL, os.Getenv("KUBE_PROXY_URL"))
	if s.hasKubeconfig() {
		s.ConfigContext = cmp.Or(s.ConfigContext, os.Getenv("KUBE_CTX"))
		s.ConfigCluster = cmp.Or(s.ConfigCluster, os.Getenv("KUBE_CTX_CLUSTER"))
		s.ConfigUser = cmp.Or(s.ConfigUser, os.Getenv("KUBE_CTX_AUTH_INFO"))
	}
	return s
}
