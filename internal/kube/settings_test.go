package kube

import (
	"reflect"
	"testing"
)

func TestVariablesFillGapsButNeverReplaceAClusterOrUser(t *testing.T) {
	for name, value := range map[string]string{
		"KUBE_HOST": "env-host", "KUBE_CONFIG_PATH": "", "KUBE_CONFIG_PATHS": "env-config", "KUBE_CTX": "", "KUBE_TOKEN": "env-token",
		"KUBE_CLIENT_CERT_DATA": "", "KUBE_CLIENT_KEY_DATA": "env-key", "KUBE_CLUSTER_CA_CERT_DATA": "env-ca",
		"KUBE_INSECURE": "", "KUBE_TLS_SERVER_NAME": "", "KUBE_PROXY_URL": "", "KUBE_CTX_CLUSTER": "", "KUBE_CTX_AUTH_INFO": "",
	} {
		t.Setenv(name, value)
	}
	exec := &Exec{Command: "plugin"}
	for name, c := range map[string]struct{ given, want Settings }{
		"nothing":     {Settings{}, Settings{Host: "env-host", ConfigPaths: []string{"env-config"}, Token: "env-token", CACertificate: "env-ca"}},
		"host":        {Settings{Host: "h"}, Settings{Host: "h", Token: "env-token", CACertificate: "env-ca"}},
		"kubeconfig":  {Settings{ConfigPaths: []string{"c"}}, Settings{ConfigPaths: []string{"c"}, Token: "env-token", CACertificate: "env-ca"}},
		"exec":        {Settings{Host: "h", Exec: exec}, Settings{Host: "h", Exec: exec, CACertificate: "env-ca"}},
		"certificate": {Settings{Host: "h", ClientCertificate: "c"}, Settings{Host: "h", ClientCertificate: "c", ClientKey: "env-key", CACertificate: "env-ca"}},
		"context":     {Settings{ConfigContext: "c"}, Settings{ConfigContext: "c", ConfigPaths: []string{"env-config"}, Token: "env-token", CACertificate: "env-ca"}},
		"in cluster":  {Settings{InCluster: true}, Settings{InCluster: true}},
	} {
		if got := c.given.WithEnvironment(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestInsecureVariableDoesNotOverrideAGivenAuthority(t *testing.T) {
	t.Setenv("KUBE_INSECURE", "true")
	if (Settings{CACertificate: "ca"}).WithEnvironment().Insecure != nil {
		t.Error("the variable applied beside an authority")
	}
	if insecure := (Settings{}).WithEnvironment().Insecure; insecure == nil || !*insecure {
		t.Error("the variable did not apply alone")
	}
}
