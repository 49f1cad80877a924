//go:build acceptance

package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// caller returns who signs the provider's calls.
func (w *world) caller(p *providertest.Provider) string {
	w.Helper()
	w.open(p, "secretsmanager_random_password", "{}")
	calls := w.AWSTap.Calls("secretsmanager:GetRandomPassword")
	return calls[len(calls)-1].Caller
}

func TestRolesAreChainedInOrderWithTheirOptions(t *testing.T) {
	w := alone(t)
	w.write("jwt", w.marker())
	p := w.inProcess(fmt.Sprintf(`
		"assume_role_with_web_identity": [{"role_arn": %q, "web_identity_token_file": %q}],
		"assume_role": [
		  {"role_arn": %q, "external_id": "shop-id", "session_name": "deploy", "duration": "20m", "tags": {"team": "shop"},
		   "transitive_tag_keys": ["team"], "source_identity": "ci", "policy": "{}", "policy_arns": ["arn:aws:iam::aws:policy/Read"]},
		  {"role_arn": %q}]`, w.RoleARN("ci"), filepath.Join(w.workspace.Dir, "jwt"), w.RoleARN("hub"), w.RoleARN("spoke")))
	equal(w, "the caller", w.caller(p), "spoke")

	assumed := w.AWSTap.Calls("sts:AssumeRole")
	equal(w, "who assumed", []string{assumed[0].Caller, assumed[1].Caller}, []string{"ci", "hub"})
	w.output(must(url.QueryUnescape(string(assumed[0].Body)))).has("ExternalId=shop-id", "RoleSessionName=deploy", "DurationSeconds=1200",
		"Tags.member.1.Value=shop", "TransitiveTagKeys.member.1=team", "SourceIdentity=ci", "Policy={}", "PolicyArns.member.1.arn=arn:aws:iam::aws:policy/Read")
}

func TestProfiles(t *testing.T) {
	w := alone(t)
	user := stack.Keys.User(w.Account.ID, "keyholder")
	w.write("config", fmt.Sprintf(`
[profile keys]
aws_access_key_id = %[1]s
aws_secret_access_key = %[2]s
[profile role]
region = eu-west-1
source_profile = keys
role_arn = %[3]s
[profile process]
credential_process = echo '{"Version": 1, "AccessKeyId": "%[1]s", "SecretAccessKey": "%[2]s"}'
[profile broken]
credential_process = echo '{"Version": 1, "SecretAccessKey": "%[2]s"'
`, user.AccessKey, w.secret(user.SecretKey), w.RoleARN("from-profile")))
	withProfile := func(name, more string) *providertest.Provider {
		return w.inProcess(fmt.Sprintf(`"access_key": null, "secret_key": null, "profile": %q, "shared_config_files": [%q] %s`,
			name, filepath.Join(w.workspace.Dir, "config"), more))
	}
	equal(w, "keys", w.caller(withProfile("keys", "")), "keyholder")
	equal(w, "process", w.caller(withProfile("process", "")), "keyholder")
	equal(w, "role, through endpoints.sts", w.caller(withProfile("role", "")), "from-profile")
	equal(w, "the profile's region", w.open(withProfile("role", `, "region": null`), "sts_credentials", "{}").Get("region"), "eu-west-1")
	w.openFails(withProfile("broken", ""), "sts_credentials", "{}").has("credential_process failed")
	w.openFails(withProfile("typo", ""), "sts_credentials", "{}").has("typo", "Check `profile`")
}

func TestAccountGuards(t *testing.T) {
	w := alone(t)
	const other = "999999999999"
	guarded := func(list, account string) *providertest.Provider {
		return w.inProcess(fmt.Sprintf(`"%s_account_ids": [%q]`, list, account))
	}
	w.openFails(guarded("allowed", other), "secretsmanager_random_password", "{}").has(w.Account.ID, "`allowed_account_ids` does not list")
	w.openFails(guarded("forbidden", w.Account.ID), "eks_cluster_auth", `{"name": "x"}`).has("`forbidden_account_ids` lists")
	w.openFails(guarded("forbidden", other), "secretsmanager_random_password", `{"role_arn": "arn:aws:iam::%s:role/x"}`, other).has(other)
	equal(w, "calls that got past a guard", len(w.AWSTap.Calls("secretsmanager:GetRandomPassword")), 0)

	w.AWSTap.Forget()
	allowed := guarded("allowed", w.Account.ID)
	equal(w, "the callers", w.caller(allowed)+w.caller(allowed), "adminadmin")
	equal(w, "checks", len(w.AWSTap.Calls("sts:GetCallerIdentity")), 1)
}

func TestDeniedSignInIsAnErrorAndNotADeniedRead(t *testing.T) {
	w := alone(t)
	sink := providertest.Steps{Provider: w.inProcess(""), Name: "ssm_parameter"}
	must(sink.Apply(w.Context(), `{"name": "/it", "value_wo": "x"}`))
	sink.Provider = w.inProcess(fmt.Sprintf(`"assume_role": [{"role_arn": %q}]`, w.RoleARN("closed")))
	w.AWSTap.Inject("sts:AssumeRole", tap.Always, tap.Deny)
	_, err := sink.Refresh(w.Context())
	w.refusal(err).has(`Cannot read parameter "/it"`, `Cannot assume role "`+w.RoleARN("closed"), "sts:AssumeRole", "trust policy")
}

func TestWaitForOutwaitsARoleThatIAMDoesNotKnowYet(t *testing.T) {
	w := alone(t)
	w.AWSTap.Inject("sts:AssumeRole", 4, tap.Deny)
	p := w.inProcess("")
	w.openFails(p, "sts_credentials", `{"role_arn": %q}`, w.RoleARN("new")).has("Access is denied")
	w.open(p, "sts_credentials", `{"role_arn": %q, "wait_for": {"type": "string", "value": "made"}}`, w.RoleARN("new"))
}

func TestWaitForOutwaitsNotFound(t *testing.T) {
	w := alone(t)
	p := w.inProcess("")
	for name, code := range map[string]string{
		"lambda_invocation": "ResourceNotFoundException", "kms_secrets": "NotFoundException", "eks_cluster_connection": "ResourceNotFoundException",
		"cognito_user_pool_client": "ResourceNotFoundException", "ssm_parameter": "ParameterNotFound",
	} {
		arguments := strings.TrimSuffix(catalogue[name].arrange(w), "}")
		w.AWSTap.Inject("", 2, tap.Refuse(http.StatusBadRequest, code, ""))
		w.openFails(p, name, "%s}", arguments).has("does not exist")
		w.open(p, name, `%s, "wait_for": {"type": "bool", "value": true}}`, arguments)
	}
}

func TestContainerAndInstanceRoles(t *testing.T) {
	w := alone(t)
	session := w.open(w.inProcess(""), "sts_credentials", `{"role_arn": %q}`, w.RoleARN("machine"))
	var tokenRequests, reads atomic.Int32
	// Stands in for both services. It fails tokens, as where only IMDSv1 gets through.
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path != "/container" {
			reads.Add(1)
		}
		switch {
		case r.Method == http.MethodPut:
			tokenRequests.Add(1)
			reply.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasSuffix(r.URL.Path, "/"):
			_, _ = io.WriteString(reply, "machine")
		default:
			_, _ = io.WriteString(reply, toJSON(data{
				"Code": "Success", "AccessKeyId": session.Get("access_key"), "SecretAccessKey": session.Get("secret_key"),
				"Token": session.Get("token"), "Expiration": session.Get("expires_at"),
			}))
		}
	}))
	defer server.Close()
	w.unsetEnv("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	w.configure(`ephemeral "mayfly_secretsmanager_random_password" "it" {}`)
	planAsMachine := func() {
		w.AWSTap.Forget()
		w.plan()
		equal(w, "the caller", w.AWSTap.Calls("")[0].Caller, "machine")
	}

	w.setEnv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/container")
	planAsMachine()
	w.unsetEnv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_EC2_METADATA_DISABLED")
	w.setEnv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	planAsMachine()
	equal(w, "at most three token requests for each read", tokenRequests.Load() <= 3*reads.Load(), true)

	// As on a machine that is not in AWS.
	w.setEnv("AWS_EC2_METADATA_SERVICE_ENDPOINT", w.closedPort("http"))
	w.fails("plan").has("No AWS credentials were found")
}

func TestRetryLimits(t *testing.T) {
	w := alone(t)
	w.AWSTap.Inject("", tap.Always, tap.Crash)
	w.openFails(w.inProcess(`"max_retries": 2`), "sts_web_identity_token", `{"audience": ["a"], "signing_algorithm": "RS256"}`).has("The service failed")
	equal(w, "attempts under max_retries", len(w.AWSTap.Calls("")), 3)

	w.AWSTap.Forget()
	w.setEnv("AWS_MAX_ATTEMPTS", "2")
	w.configure(`ephemeral "mayfly_secretsmanager_random_password" "it" {}`)
	w.fails("plan")
	equal(w, "attempts under AWS_MAX_ATTEMPTS", len(w.AWSTap.Calls("")), 2)
}

func TestProxysRefusalIsNotADeniedRead(t *testing.T) {
	w := alone(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		http.Error(reply, "<html>Sign in</html>", http.StatusForbidden)
	}))
	defer proxy.Close()
	for _, kind := range owningSinks {
		sink := providertest.Steps{Provider: w.inProcess(""), Name: kind.name}
		must(sink.Apply(w.Context(), fmt.Sprintf(kind.json, "x", w.Namespace)))
		sink.Provider = must(providertest.Configure(w.Context(), w.providerBlock(proxy.URL, proxy.URL, ""), nil))
		_, err := sink.Refresh(w.Context())
		w.refusal(err).has("403")
	}

	// The proxy refuses to connect, so this name is never looked up.
	w.setEnv("AWS_ENDPOINT_URL", "https://aws.invalid")
	w.setEnv("HTTPS_PROXY", proxy.URL)
	w.configure(`ephemeral "mayfly_secretsmanager_random_password" "it" {}`)
	w.fails("plan").has("the proxy answered 403")
}

func TestARNsRegionWinsWhenRegionIsOmitted(t *testing.T) {
	w := alone(t)
	near := w.putSecret("near", w.marker())
	w.Direct.Region = "eu-west-1"
	far := w.marker()
	arn := w.createSecret(secretsmanager.CreateSecretInput{Name: new("far"), SecretString: &far})
	p := w.inProcess("")

	one := w.open(p, "secretsmanager_secret_version", `{"secret_id": %q}`, arn)
	equal(w, "the region and value", []string{one.Get("region"), one.Get("secret_string")}, []string{"eu-west-1", far})
	w.openFails(p, "secretsmanager_secret_version", `{"secret_id": %q, "region": "us-west-2"}`, arn).has("in us-west-2")
	both := w.open(p, "secretsmanager_secrets", `{"secret_ids": [%q, "near"]}`, arn)
	equal(w, "the values", []string{both.Get("values", arn), both.Get("values", "near")}, []string{far, near})
	equal(w, "with no provider region", w.open(w.inProcess(`"region": null`), "secretsmanager_secret_version", `{"secret_id": %q}`, arn).Get("secret_string"), far)
}

func TestEndpointVariablesForOneService(t *testing.T) {
	w := alone(t)
	w.putParameter("/it", w.marker())
	w.unsetEnv("AWS_ENDPOINT_URL")
	w.setEnv("AWS_ENDPOINT_URL_SSM", w.AWSURL)
	// Should the variable be ignored, the call goes to a closed port instead of AWS.
	w.setEnv("HTTPS_PROXY", w.closedPort("http"))
	w.configure(`ephemeral "mayfly_ssm_parameter" "it" { name = "/it" }`)
	w.plan()
	equal(w, "reads", len(w.AWSTap.Calls("ssm:GetParameter")), 1)
}

func TestCustomCABundle(t *testing.T) {
	w := alone(t)
	server := httptest.NewUnstartedServer(w.Account)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	w.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	endpoint := fmt.Sprintf(`"endpoints": [{"secretsmanager": %q}]`, server.URL)
	w.openFails(w.inProcess(endpoint), "secretsmanager_random_password", "{}").has("certificate is not trusted")
	w.open(w.inProcess(fmt.Sprintf(`%s, "custom_ca_bundle": %q`, endpoint, filepath.Join(w.workspace.Dir, "ca.pem"))), "secretsmanager_random_password", "{}")
}

func TestWaysToReachACluster(t *testing.T) {
	w := alone(t)
	value := w.marker()
	w.putKubeData("it", data{"key": value})
	cluster := stack.Cluster
	direct := fmt.Sprintf(`"host": %q, "cluster_ca_certificate": %q, `, cluster.Host, cluster.Serving.Certificate)
	plugin := func(script string) string {
		return direct + fmt.Sprintf(`"exec": [{"api_version": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", %q], "env": {"TOKEN": %q}}]`, script, cluster.Token)
	}
	w.write("other", strings.NewReplacer("sandbox", "other", w.KubeURL, w.closedPort("https")).Replace(string(must(os.ReadFile(w.Kubeconfig)))))
	w.write("broken", "users: ["+cluster.Token)
	edited := func(name, old, replacement string) string {
		w.write(name, strings.Replace(string(must(os.ReadFile(w.Kubeconfig))), old, replacement, 1))
		return fmt.Sprintf(`"config_path": %q`, filepath.Join(w.workspace.Dir, name))
	}
	inWorkspace := func(name string) string { return filepath.Join(w.workspace.Dir, name) }
	read := func(block string) (providertest.Result, error) {
		return w.inProcess(`"kubernetes": [{`+block+`}]`).Open(w.Context(), "kubernetes_secret", fmt.Sprintf(`{"name": "it", "namespace": %q}`, w.Namespace))
	}

	for name, block := range map[string]string{
		"token with a final newline": direct + fmt.Sprintf(`"token": %q`, cluster.Token+"\n"),
		"host with no scheme":        fmt.Sprintf(`"host": %q, "insecure": true, "token": %q`, strings.TrimPrefix(cluster.Host, "https://"), cluster.Token),
		"server name":                direct + fmt.Sprintf(`"tls_server_name": "kubernetes", "token": %q`, cluster.Token),
		"client certificate":         direct + fmt.Sprintf(`"client_certificate": %q, "client_key": %q`, cluster.Client.Certificate, cluster.Client.Key),
		"kubeconfig":                 fmt.Sprintf(`"config_path": %q`, w.Kubeconfig),
		"context among kubeconfigs":  fmt.Sprintf(`"config_paths": [%q, %q], "config_context": "sandbox"`, inWorkspace("other"), w.Kubeconfig),
		"exec":                       plugin(`echo "{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\", \"status\": {\"token\": \"$TOKEN\"}}"`),
	} {
		secret, err := read(block)
		w.ok(err)
		equal(w, name, secret.Get("data", "key"), value)
	}

	for block, want := range map[string]string{
		direct + `"token": "wrong"`:                                                                    "did not accept the credentials",
		direct + `"insecure": false`:                                                                   "did not accept the credentials",
		direct + `"tls_server_name": "other", "token": "x"`:                                            "certificate is not trusted",
		direct + `"proxy_url": "` + w.closedPort("http") + `"`:                                         "proxyconnect",
		`"host": "` + cluster.Host + `", "cluster_ca_certificate": "bm90IFBFTQ=="`:                     "not base64 of PEM",
		`"in_cluster": true`:                                                                           "this is not a pod",
		fmt.Sprintf(`"config_path": %q, "token": "wrong"`, w.Kubeconfig):                               "did not accept the credentials",
		fmt.Sprintf(`"config_path": %q, "config_context": "typo"`, w.Kubeconfig):                       `has no context "typo"`,
		fmt.Sprintf(`"config_paths": [%q, %q]`, inWorkspace("absent"), w.Kubeconfig):                   "kubeconfig cannot be read",
		fmt.Sprintf(`"config_path": %q`, inWorkspace("broken")):                                        "malformed",
		edited("as", "    token:", "    as: guest\n    token:") + `, "token": "` + cluster.Token + `"`: `User "guest" cannot get`,
		edited("oidc", "    token:", "    auth-provider: {name: oidc}\n    token:"):                    "`auth-provider`, which is not supported",
		edited("proxy", "    server:", "    proxy-url: ftp://u:"+w.marker()+"@proxy\n    server:"):     "invalid 'proxy-url'",
		plugin(`echo "$TOKEN"`):                                                                        "its output is not an ExecCredential",
		plugin(`exit 3`):                                                                               "exit code 3",
	} {
		_, err := read(block)
		w.refusal(err).has(want)
	}

	hasty := w.inProcess(`"timeout": "1s", "kubernetes": [{` + plugin(`sleep 4`) + `}]`)
	w.openFails(hasty, "kubernetes_secret", `{"name": "it"}`).has("timeout of 1s")
}

// closedPort returns a loopback URL at which nothing listens. The port stays
// bound until the test ends, so that no other test's server can get it.
func (w *world) closedPort(scheme string) string {
	socket := must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	w.Cleanup(func() { _ = syscall.Close(socket) })
	w.ok(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, _ := must(syscall.Getsockname(socket)).(*syscall.SockaddrInet4)
	return fmt.Sprintf("%s://127.0.0.1:%d", scheme, address.Port)
}

func TestEphemeralResourceNamesAnUnknownProviderArgument(t *testing.T) {
	onBoth(t, func(w *world) {
		w.putSecret("it", w.marker())
		const config = `
			resource "terraform_data" "role" { input = %q }
			provider "mayfly" {
			  assume_role { role_arn = terraform_data.role.output }
			}
			ephemeral "mayfly_secretsmanager_secret_version" "it" {
			  secret_id = "it"
			  %s
			}`
		w.configure(config, w.RoleARN("new"), "")
		w.fails("plan").has("`assume_role.role_arn` is not known until apply", "`wait_for`")
		w.configure(config, w.RoleARN("new"), "wait_for = terraform_data.role.output")
		w.plan()
		equal(w, "calls", len(w.AWSTap.Calls("")), 0)
	})
}
