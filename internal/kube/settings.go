// Package kube connects to a Kubernetes cluster, and reads and writes Secrets.
package kube

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
)

// Settings say which cluster to use, and as whom. They hold secrets: never
// format them.
type Settings struct {
	Host          string
	CACertificate string
	Insecure      *bool
	TLSServerName string
	ProxyURL      string

	ConfigPaths   []string
	ConfigRaw     string // a kubeconfig's text, in place of ConfigPaths
	ConfigContext string
	// These two name entries of the kubeconfig, in place of the context's.
	ConfigCluster, ConfigUser string

	InCluster bool
	// PodFolder holds the service account's token and authority. If it is
	// empty, the folder that Kubernetes mounts is used.
	PodFolder string

	Token             string
	ClientCertificate string
	ClientKey         string
	Exec              *Exec
	// TokenSource, if set, is asked for a token before each request.
	TokenSource TokenSource
}

// TokenSource gives tokens for an EKS cluster. rejected is one that the cluster
// has just refused, and would go on refusing, or "".
type TokenSource func(ctx context.Context, rejected string) (string, error)

// Exec is a client-go credential plugin.
type Exec struct {
	APIVersion string
	Command    string
	Args       []string
	Env        map[string]string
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
