package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/homedir"
)

// Place stands for the cluster in an error that arises before it is known.
const Place = "Kubernetes"

const checkBlock = "Correct the provider's `kubernetes` block, or the KUBE_* variables."

// Client talks to one cluster.
type Client struct {
	server      *url.URL
	http        *http.Client
	tokenSource func(context.Context) (string, error)
	renews      bool // a second attempt may carry new credentials
	policy      call.Policy
}

// Connect makes a client. It makes no network call.
func Connect(ctx context.Context, s Settings, policy call.Policy) (*Client, error) {
	config, failure := restConfig(s)
	if failure != nil {
		return nil, call.Fail(ctx, Place, failure)
	}
	if !strings.Contains(config.Host, "://") {
		config.Host = "https://" + config.Host
	}
	server, err := url.Parse(config.Host)
	if err != nil || server.Hostname() == "" || (server.Scheme != "https" && server.Scheme != "http") {
		return nil, call.Fail(ctx, Place, &fault.Error{Cause: "The cluster's `host` is not an HTTP or HTTPS address.", Fix: checkBlock})
	}
	config.Dial = policy.Dial
	config.UserAgent = "terraform-provider-mayfly" // Also names the field manager.
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, call.Fail(ctx, Place, &fault.Error{
			Cause: "The certificates or credentials cannot be used: " + err.Error() + ".",
			Fix:   checkBlock + " Certificates and keys are PEM, not base64 of PEM.",
		})
	}
	return &Client{
		server:      server,
		http:        &http.Client{Transport: transport, CheckRedirect: call.NoRedirects},
		tokenSource: s.TokenSource,
		renews:      config.ExecProvider != nil || s.TokenSource != nil,
		policy:      policy,
	}, nil
}

func restConfig(s Settings) (*rest.Config, *fault.Error) {
	config, failure := baseConfig(s)
	if failure != nil {
		return nil, failure
	}
	if s.NamesUser() {
		// Otherwise a kubeconfig's certificate would outrank the given token.
		impersonate := config.Impersonate
		config = rest.AnonymousClientConfig(config)
		config.Impersonate = impersonate
		config.BearerToken = strings.TrimSpace(s.Token)
		config.CertData, config.KeyData = []byte(s.ClientCertificate), []byte(s.ClientKey)
		config.ExecProvider = execConfig(s.Exec)
	}
	if config.AuthProvider != nil {
		return nil, &fault.Error{Cause: "The kubeconfig's user has an `auth-provider`, which is not supported.", Fix: "Use an `exec` plugin, such as kubelogin for OIDC."}
	}
	if s.CACertificate != "" {
		config.CAData, config.CAFile, config.Insecure = []byte(s.CACertificate), "", false
	}
	if s.Insecure != nil {
		config.Insecure = *s.Insecure
	}
	if config.Insecure {
		config.CAData, config.CAFile = nil, ""
	}
	config.Host = cmp.Or(s.Host, config.Host)
	config.ServerName = cmp.Or(s.TLSServerName, config.ServerName)
	if s.ProxyURL != "" {
		proxy, err := url.Parse(s.ProxyURL)
		if err != nil || proxy.Host == "" {
			return nil, &fault.Error{Cause: "`proxy_url` is not a URL.", Fix: checkBlock}
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	return config, nil
}

func baseConfig(s Settings) (*rest.Config, *fault.Error) {
	switch {
	case s.InCluster:
		config, err := rest.InClusterConfig()
		if err != nil {
			return nil, &fault.Error{
				Cause: "`in_cluster` is set, but this is not a pod with a service account: " + err.Error() + ".",
				Fix:   "Run Terraform in the cluster, or connect by `host`, `config_path` or `eks`.",
			}
		}
		return config, nil
	case len(s.ConfigPaths) > 0:
		return fromKubeconfig(s.ConfigPaths, s.ConfigContext)
	case s.ConfigContext != "":
		return nil, &fault.Error{Cause: "`config_context` is set, but no kubeconfig is.", Fix: "Set `config_path`, or remove `config_context`."}
	case s.Host != "":
		return &rest.Config{}, nil
	}
	return nil, &fault.Error{
		Cause: "No cluster is configured.",
		Fix:   "Give the provider a `kubernetes` block with `host`, `config_path`, `in_cluster` or `eks`, or set KUBE_HOST or KUBE_CONFIG_PATH. KUBECONFIG is not read.",
	}
}

func fromKubeconfig(paths []string, contextName string) (*rest.Config, *fault.Error) {
	rules := clientcmd.ClientConfigLoadingRules{}
	for _, path := range paths {
		path = homedir.Expand(path)
		// The loader skips a missing file, and would then use another's context.
		if _, err := os.Stat(path); err != nil {
			return nil, &fault.Error{Cause: "The kubeconfig cannot be read: " + err.Error() + ".", Fix: checkBlock}
		}
		rules.Precedence = append(rules.Precedence, path)
	}
	files := strings.Join(paths, ", ")
	merged, err := rules.Load()
	if err != nil {
		// The parser's message can quote a token.
		return nil, &fault.Error{
			Cause: fmt.Sprintf("The kubeconfig %s is unreadable or malformed.", files),
			Fix:   "Check it with `kubectl config view`.",
		}
	}
	contextName = cmp.Or(contextName, merged.CurrentContext)
	if merged.Contexts[contextName] == nil {
		return nil, &fault.Error{
			Cause: fmt.Sprintf("The kubeconfig %s has no context %q.", files, contextName),
			Fix:   fmt.Sprintf("Set `config_context` to one of %q.", slices.Sorted(maps.Keys(merged.Contexts))),
		}
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*merged, contextName, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		// What follows this word is the proxy's URL, password and all.
		problem := strings.SplitAfter(err.Error(), "'proxy-url'")[0]
		return nil, &fault.Error{
			Cause: fmt.Sprintf("Context %q of the kubeconfig %s cannot be used: %s.", contextName, files, problem),
			Fix:   "Check it with `kubectl config view`.",
		}
	}
	return config, nil
}

func execConfig(exec *Exec) *clientcmdapi.ExecConfig {
	if exec == nil {
		return nil
	}
	config := &clientcmdapi.ExecConfig{
		APIVersion: exec.APIVersion, Command: exec.Command, Args: exec.Args,
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
	for _, name := range slices.Sorted(maps.Keys(exec.Env)) {
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: exec.Env[name]})
	}
	return config
}

// Fail reports a failure as that of ctx's task, in the client's cluster.
func (c *Client) Fail(ctx context.Context, failure *fault.Error) error {
	return call.Fail(ctx, c.place(), failure)
}

func (c *Client) place() string {
	return "cluster " + c.server.Host
}
