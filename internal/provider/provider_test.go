package provider_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/providertest"
)

const (
	unknown = `"` + providertest.Unknown + `"`
	keys    = `"region": "eu-west-1", "access_key": "id", "secret_key": "key"`
	// hidden stands for a secret, which no message may hold.
	hidden = "swordfish"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "KUBE") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	_ = os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	_ = os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Exit(m.Run())
}

// offline configures a provider that fails the test if it dials.
func offline(tb testing.TB, block string) *providertest.Provider {
	tb.Helper()
	p, err := providertest.Configure(tb.Context(), block, func(_ context.Context, _, address string) (net.Conn, error) {
		tb.Errorf("dialled %s", address)
		return nil, errors.New("no network")
	})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), hidden) {
		t.Errorf("got the error %v; want one with %q and no secret", err, phrase)
	}
}

func TestTheInjectedDialerSeesEveryKindOfConnection(t *testing.T) {
	var dialled sync.Map
	p, err := providertest.Configure(t.Context(), `{`+keys+`, "max_retries": 0, "kubernetes": [{"host": "cluster.example"}]}`,
		func(_ context.Context, _, address string) (net.Conn, error) {
			dialled.Store(address, true)
			return nil, &net.OpError{Op: "dial", Err: errors.New("no network")}
		})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HTTPS_PROXY", "https_proxy"} {
		t.Setenv(name, "")
	}
	for address, use := range map[string][2]string{
		"ssm.eu-west-1.amazonaws.com:443": {"ssm_parameter", `{"name": "x"}`},
		"cluster.example:443":             {"kubernetes_secret", `{"name": "x"}`},
		"login.example:443":               {"cognito_client_token", `{"token_url": "https://login.example", "client_id": "a", "client_secret": "b"}`},
	} {
		_, err := p.Open(t.Context(), use[0], use[1])
		if _, seen := dialled.Load(address); err == nil || !seen {
			t.Errorf("%s did not dial %s through the injected dialer: %v", use[0], address, err)
		}
	}
}

func TestMissingOrUnknownConfigurationDialsNothing(t *testing.T) {
	// None of these may stand in for what the block leaves in doubt.
	t.Setenv("KUBE_HOST", "https://elsewhere.example")
	t.Setenv("KUBE_TOKEN", hidden)
	t.Setenv("AWS_REGION", "us-east-1")
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", hidden)
	for _, c := range []struct{ block, resource, want string }{
		{`"kubernetes": [{"host": ` + unknown + `}]`, "kubernetes_secret", "`kubernetes.host` is not known until apply"},
		{`"kubernetes": [{"host": "h", "token": ` + unknown + `}]`, "kubernetes_secret", "`kubernetes.token` is not known"},
		{`"kubernetes": [{"config_paths": [` + unknown + `]}]`, "kubernetes_secret", "`kubernetes.config_paths` is not known"},
		{`"kubernetes": [{"eks": [{"name": ` + unknown + `}]}]`, "kubernetes_secret", "`kubernetes.eks.name` is not known"},
		{`"kubernetes": [{"eks": [{"name": "c"}]}], "profile": ` + unknown, "kubernetes_secret", "`profile` is not known"},
		{`"kubernetes": [{"host": ""}]`, "kubernetes_secret", "`kubernetes.host` is empty"},
		{`"kubernetes": [{"config_path": ""}]`, "kubernetes_secret", "`kubernetes.config_path` is empty"},
		{`"kubernetes": [{"host": "h", "token": ""}]`, "kubernetes_secret", "`kubernetes.token` is empty"},
		{`"kubernetes": [{"host": "h", "eks": [{"name": "c"}]}]`, "kubernetes_secret", "Keep `eks` alone"},
		{`"kubernetes": [{"host": "h", "in_cluster": true}]`, "kubernetes_secret", "Keep only one"},
		{`"kubernetes": [{"host": "https://"}]`, "kubernetes_secret", "not an HTTP or HTTPS address"},
		{`"region": ` + unknown, "ssm_parameter", "`region` is not known"},
		{`"assume_role": [{"role_arn": ` + unknown + `}]`, "ssm_parameter", "`assume_role.role_arn` is not known"},
		{`"endpoints": [{"ssm": ` + unknown + `}]`, "ssm_parameter", "`endpoints.ssm` is not known"},
		{`"kubernetes": [{"config_context": "prod"}]`, "kubernetes_secret", "no kubeconfig is"},
		{`"shared_credentials_files": ["typo"]`, "ssm_parameter", `"typo": no such file`},
		{`"profile": "typo"`, "ssm_parameter", "Check `profile`"},
	} {
		_, err := offline(t, "{"+c.block+"}").Open(t.Context(), c.resource, `{"name": "x", "allow_missing": true}`)
		wantError(t, err, c.want)
	}
}

func TestThereIsNoDefaultCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "pod.example")
	t.Setenv("KUBERNETES_SERVICE_PORT", "443")
	for block, want := range map[string]string{
		`{}`: "No cluster is configured", `{"kubernetes": [{"token": "t"}]}`: "No cluster is configured",
		fmt.Sprintf(`{"kubernetes": [{"config_path": %q}]}`, os.DevNull): "has no context",
	} {
		_, err := offline(t, block).Open(t.Context(), "kubernetes_secret", `{"name": "x"}`)
		wantError(t, err, want)
	}
}

func TestNewSinksPlanWithoutACallWhileTheProviderIsUnknown(t *testing.T) {
	p := offline(t, `{"region": `+unknown+`, "kubernetes": [{"host": `+unknown+`}]}`)
	for name, config := range map[string]string{
		"kubernetes_secret":             `{"metadata": [{"name": "x"}], "data_wo": {"k": "v"}}`,
		"ssm_parameter":                 `{"name": "x", "value_wo": "v"}`,
		"secretsmanager_secret_version": `{"secret_id": "x", "secret_string_wo": "v"}`,
	} {
		if _, err := (&providertest.Steps{Provider: p, Name: name}).Plan(t.Context(), config); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEphemeralResourceIsDeferredIfTheCLIAllowsIt(t *testing.T) {
	p := offline(t, `{"region": `+unknown+`}`)
	config, _ := providertest.Encode(p.Schemas.EphemeralResourceSchemas["mayfly_ssm_parameter"], `{"name": "x"}`)
	opened, err := p.Server.OpenEphemeralResource(t.Context(), &tfprotov6.OpenEphemeralResourceRequest{
		TypeName: "mayfly_ssm_parameter", Config: config,
		ClientCapabilities: &tfprotov6.OpenEphemeralResourceClientCapabilities{DeferralAllowed: true},
	})
	if err != nil || opened.Deferred == nil || len(opened.Diagnostics) > 0 {
		t.Errorf("got %+v, %v", opened, err)
	}
}

func TestProviderBlockRefusesWhatWouldFallBackOrFailLater(t *testing.T) {
	for block, want := range map[string]string{
		`"access_key": "", "secret_key": "` + hidden + `"`: "`access_key` must not be empty",
		`"secret_key": "` + hidden + `"`:                   "access_key",
		`"profile": ""`:                                    "`profile` must not be empty",
		`"region": ""`:                                     "must be a region",
		`"timeout": "60"`:                                  "must be a positive duration",
		`"assume_role": [{"role_arn": ""}]`:                "must be a role's ARN",
		`"endpoints": [{"ssm": "localhost"}]`:              "http:// or https://",
		`"allowed_account_ids": ["123"]`:                   "12 digits",
		`"kubernetes": [{}, {}]`:                           "at most 1",
		`"assume_role_with_web_identity": [{"role_arn": "arn:aws:iam::123456789012:role/r"}]`: "web_identity_token_file",
	} {
		_, err := providertest.Configure(t.Context(), "{"+block+"}", nil)
		wantError(t, err, want)
	}
}

func TestEveryAttributeIsDescribedAndNoSinkCanStoreAValue(t *testing.T) {
	schemas := offline(t, "{}").Schemas
	secretName := regexp.MustCompile(`^(?:values?|data|text|content|plaintext|result|kubeconfig|payload|env|logins)$|(?:token|password|secret|_key|_base64|_wo|_string|_binary|_json)$`)
	var check func(owner string, attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock, stored bool)
	check = func(owner string, attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock, stored bool) {
		for _, a := range attributes {
			isSecret := secretName.MatchString(a.Name) && !strings.HasPrefix(a.Name, "wait_for") &&
				!a.ValueType().Is(tftypes.Bool) && !strings.HasSuffix(owner, ".token_validity_units")
			if a.Description == "" || (isSecret && !a.Sensitive) || (stored && a.Sensitive && !a.WriteOnly) {
				t.Errorf("%s.%s: description %q, sensitive %t, write-only %t", owner, a.Name, a.Description, a.Sensitive, a.WriteOnly)
			}
			if a.NestedType != nil {
				check(owner+"."+a.Name, a.NestedType.Attributes, nil, stored)
			}
		}
		for _, b := range blocks {
			check(owner+"."+b.TypeName, b.Block.Attributes, b.Block.BlockTypes, stored)
		}
	}
	check("provider", schemas.Provider.Block.Attributes, schemas.Provider.Block.BlockTypes, false)
	for name, schema := range schemas.EphemeralResourceSchemas {
		check(name, schema.Block.Attributes, schema.Block.BlockTypes, false)
	}
	for name, schema := range schemas.ResourceSchemas {
		check(name, schema.Block.Attributes, schema.Block.BlockTypes, true)
	}
}
