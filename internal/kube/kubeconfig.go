package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/homedir"
	"terraform-provider-mayfly/internal/redact"
)

const checkKubeconfig = "Check it with `kubectl config view`."

// loadKubeconfig also returns what to call it in a message. It never quotes the
// parser, whose errors can hold a token.
func loadKubeconfig(s Settings) (*clientcmdapi.Config, string, *fault.Error) {
	if s.ConfigRaw != "" {
		loaded, err := clientcmd.Load([]byte(s.ConfigRaw))
		if err != nil {
			return nil, "", &fault.Error{
				Cause: "`config_raw` is not a kubeconfig.",
				Fix:   "Give it the kubeconfig's own YAML or JSON, not base64 of it. A path belongs in `config_path`.",
			}
		}
		return loaded, "in `config_raw`", nil
	}
	var rules clientcmd.ClientConfigLoadingRules
	var shown []string
	for _, path := range s.ConfigPaths {
		path = homedir.Expand(path)
		// The loader skips a missing file, and would then use another's context.
		if _, err := os.Stat(path); err != nil {
			failure := fault.Unreadable("config_path", path, err)
			failure.Cause = "The kubeconfig cannot be read. " + failure.Cause
			if redact.IsDocument(path) {
				failure.Fix += " A kubeconfig's text belongs in `config_raw`."
			}
			return nil, "", failure
		}
		rules.Precedence, shown = append(rules.Precedence, path), append(shown, redact.Label(path))
	}
	source := strings.Join(shown, ", ")
	merged, err := rules.Load()
	if err != nil {
		return nil, "", &fault.Error{Cause: "The kubeconfig " + source + " is unreadable or malformed.", Fix: checkKubeconfig}
	}
	return merged, source, nil
}

func fromKubeconfig(ctx context.Context, s Settings) (*rest.Config, *fault.Error) {
	loaded, source, failure := loadKubeconfig(s)
	if failure != nil {
		return nil, failure
	}
	contextName := cmp.Or(s.ConfigContext, loaded.CurrentContext)
	switch {
	// A cluster that is chosen by name needs no context.
	case loaded.Contexts[contextName] == nil && (contextName != "" || s.ConfigCluster == ""):
		return nil, lacks(source, "context", contextName, "config_context", loaded.Contexts)
	case s.ConfigCluster != "" && loaded.Clusters[s.ConfigCluster] == nil:
		return nil, lacks(source, "cluster", s.ConfigCluster, "config_context_cluster", loaded.Clusters)
	case s.ConfigUser != "" && loaded.AuthInfos[s.ConfigUser] == nil:
		return nil, lacks(source, "user", s.ConfigUser, "config_context_auth_info", loaded.AuthInfos)
	}
	overrides := &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Cluster: s.ConfigCluster, AuthInfo: s.ConfigUser}}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, contextName, overrides, nil).ClientConfig()
	if err != nil {
		// What follows this word is the proxy's URL, password and all.
		problem := strings.SplitAfter(err.Error(), "'proxy-url'")[0]
		// The kubeconfig itself may hold a key where a path belongs.
		problem = redact.Clean(redact.WithLabelsIn(ctx, toJSON(loaded)), problem)
		return nil, &fault.Error{
			Cause: fmt.Sprintf("Context %s of the kubeconfig %s cannot be used: %s.", redact.Label(contextName), source, problem),
			Fix:   checkKubeconfig,
		}
	}
	return config, nil
}

func lacks[Entry any](source, kind, name, argument string, entries map[string]Entry) *fault.Error {
	return &fault.Error{
		Cause: fmt.Sprintf("The kubeconfig %s has no %s %s.", source, kind, redact.Label(name)),
		Fix:   fmt.Sprintf("Set `%s` to one of %q.", argument, slices.Sorted(maps.Keys(entries))),
	}
}

// fromPod is client-go's InClusterConfig for a given folder. Unlike that, it does
// not fall back to the system's authorities when the pod has none.
func fromPod(folder string) (*rest.Config, *fault.Error) {
	notAPod := func(reason string) *fault.Error {
		return &fault.Error{
			Cause: "`in_cluster` is set, but this is not a pod with a service account: " + reason + ".",
			Fix:   "Run Terraform in the cluster, or connect by `host`, `config_path` or `eks`.",
		}
	}
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" || port == "" {
		return nil, notAPod("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set")
	}
	// client-go reads the file again as the kubelet renews the token.
	config := &rest.Config{Host: "https://" + net.JoinHostPort(host, port), BearerTokenFile: filepath.Join(folder, "token")}
	config.CAFile = filepath.Join(folder, "ca.crt")
	if _, err := os.Stat(config.BearerTokenFile); err != nil {
		return nil, notAPod(err.Error())
	}
	return config, nil
}
