package kube

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// Place stands for the cluster in an error that arises before it is known.
const Place = "Kubernetes"

const (
	checkBlock = "Correct the provider's `kubernetes` block, or the KUBE_* variables."
	// These two are client-go's own figures.
	idleConnections = 25
	dialTimeout     = 30 * time.Second
)

// Client talks to one cluster.
type Client struct {
	server      *url.URL
	http        *http.Client
	tokenSource TokenSource
	renews      bool // a second attempt may carry new credentials
	policy      call.Policy
	labels      []string // settings that an error from client-go or the system can quote
	admission   *admission
}

// Connect makes a client. It makes no network call.
func Connect(ctx context.Context, s Settings, policy call.Policy) (*Client, error) {
	config, failure := restConfig(ctx, s)
	if failure != nil {
		return nil, call.Fail(ctx, Place, failure)
	}
	if !strings.Contains(config.Host, "://") {
		config.Host = "https://" + config.Host
	}
	server, err := url.Parse(config.Host)
	if err != nil || server.Hostname() == "" || redact.IsDocument(server.Host) || (server.Scheme != "https" && server.Scheme != "http") {
		return nil, call.Fail(ctx, Place, &fault.Error{Cause: "The cluster's `host` is not an HTTP or HTTPS address.", Fix: checkBlock})
	}
	labels := []string{config.ServerName}
	if plugin := config.ExecProvider; plugin != nil {
		labels = append(labels, plugin.Command, plugin.APIVersion)
	}
	ctx = redact.WithLabels(ctx, labels...)
	config.Dial = policy.Dial
	config.UserAgent = policy.UserAgent // Its start also names the field manager.
	roundTripper, err := transportFor(config, policy)
	if err != nil {
		return nil, call.Fail(ctx, Place, &fault.Error{
			Cause: "The certificates or credentials cannot be used: " + redact.Clean(ctx, err.Error()) + ".",
			Fix:   checkBlock + " Certificates and keys are PEM, not base64 of PEM.",
		})
	}
	return &Client{
		admission:   new(admission),
		server:      server,
		http:        &http.Client{Transport: roundTripper, CheckRedirect: call.NoRedirects},
		tokenSource: s.TokenSource,
		renews:      config.ExecProvider != nil || s.TokenSource != nil,
		policy:      policy,
		labels:      labels,
	}, nil
}

// transportFor does what client-go's TransportFor does, but on a transport of our own.
// The policy cannot tune client-go's, which are shared.
func transportFor(config *rest.Config, policy call.Policy) (http.RoundTripper, error) {
	settings, err := config.TransportConfig()
	if err != nil {
		return nil, err
	}
	tlsConfig, err := transport.TLSConfigFor(settings)
	if err != nil {
		return nil, err
	}
	base := &http.Transport{
		Proxy: settings.Proxy, TLSClientConfig: tlsConfig, DisableCompression: settings.DisableCompression, MaxIdleConnsPerHost: idleConnections,
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
	}
	policy.Tune(base)
	if settings.DialHolder != nil {
		// An exec plugin watches the connections, to close them when its certificate changes.
		base.DialContext = settings.DialHolder.Dial
	}
	return transport.HTTPWrappersForConfig(settings, utilnet.SetTransportDefaults(base))
}

func restConfig(ctx context.Context, s Settings) (*rest.Config, *fault.Error) {
	config, failure := baseConfig(ctx, s)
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
		return nil, &fault.Error{Cause: "The kubeconfig's user has an `auth-provider`, which is not supported.",
			Fix: "Use an `exec` plugin, such as kubelogin for OIDC."}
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

func baseConfig(ctx context.Context, s Settings) (*rest.Config, *fault.Error) {
	switch {
	case s.InCluster:
		return fromPod(cmp.Or(s.PodFolder, "/var/run/secrets/kubernetes.io/serviceaccount"))
	case s.hasKubeconfig():
		return fromKubeconfig(ctx, s)
	case s.namesEntry():
		return nil, &fault.Error{
			Cause: "`config_context`, `config_context_cluster` or `config_context_auth_info` is set, but no kubeconfig is.",
			Fix:   "Set `config_path` or `config_raw`, or remove that argument.",
		}
	case s.Host != "":
		return &rest.Config{}, nil
	}
	return nil, &fault.Error{
		Cause: "No cluster is configured.",
		Fix: "Give the provider a `kubernetes` block with `host`, `config_path`, `config_raw`, `in_cluster` or `eks`, " +
			"or set KUBE_HOST or KUBE_CONFIG_PATH. KUBECONFIG is not read.",
	}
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
