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
	ConfigContext string
	InCluster     bool

	Token             string
	ClientCertificate string
	ClientKey         string
	Exec              *Exec
	// TokenSource, if set, is asked for a token before each request.
	TokenSource func(context.Context) (string, error)
}

// Exec is a client-go credential plugin.
type Exec struct {
	APIVersion string
	Command    string
	Args       []string
	Env        map[string]string
}

// NamesCluster reports whether a host or a kubeconfig is set.
func (s Settings) NamesCluster() bool {
	return s.Host != "" || len(s.ConfigPaths) > 0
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
		if s.ConfigContext == "" {
			s.Host = os.Getenv("KUBE_HOST")
		}
		s.ConfigPaths = filepath.SplitList(cmp.Or(os.Getenv("KUBE_CONFIG_PATH"), os.Getenv("KUBE_CONFIG_PATHS")))
	}
	if !s.NamesUser() {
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
	if len(s.ConfigPaths) > 0 {
		s.ConfigContext = cmp.Or(s.ConfigContext, os.Getenv("KUBE_CTX"))
	}
	return s
}
