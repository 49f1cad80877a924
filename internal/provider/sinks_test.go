package provider_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

func TestWhatCanBeCheckedLocallyFailsThePlan(t *testing.T) {
	pair, err1 := sandbox.SelfSigned("one")
	other, err2 := sandbox.SelfSigned("other")
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	secret := func(secretType, data string) [2]string {
		return [2]string{"kubernetes_secret", fmt.Sprintf(`{"metadata": [{"name": "x"}], "type": %q, %s}`, secretType, data)}
	}
	tls := func(certificate, key string) [2]string {
		return secret("kubernetes.io/tls", fmt.Sprintf(`"data_wo": {"tls.crt": %q, "tls.key": %q}`, certificate, key))
	}
	parameter := func(value, more string) [2]string {
		return [2]string{"ssm_parameter", fmt.Sprintf(`{"name": "/x", "value_wo": %q %s}`, value, more)}
	}
	version := func(value string) [2]string {
		return [2]string{"secretsmanager_secret_version", `{"secret_id": ` + unknown + `, ` + value + `}`}
	}
	long := func(length int) string { return hidden + strings.Repeat("x", length-len(hidden)) }

	// While its settings are unknown, the provider cannot look at what a create will meet.
	p := offline(t, `{"region": `+unknown+`, "kubernetes": [{"host": `+unknown+`}]}`)
	for _, c := range []struct {
		sink [2]string
		want string // "" if it must pass
	}{
		{secret("Opaque", `"data_wo": {"k": null}`), `"k" in ` + "`data_wo` is null"},
		{secret("Opaque", `"binary_data_wo": {"k": "`+hidden+`!"}`), `"k" in ` + "`binary_data_wo` is not base64"},
		{secret("Opaque", `"data_wo": {"k": `+unknown+`}, "binary_data_wo": {"k": "eA=="}`), `"k" is in both`},
		{secret("Opaque", `"data_wo": {"`+hidden+`+": "v"}`), "has a character other than"},
		{secret("Opaque", `"data_wo": {"..`+hidden+`": "v"}`), "starts with '..'"},
		{secret("Opaque", `"data_wo": {"`+long(254)+`": "v"}`), "longer than 253"},
		{secret("Opaque", `"data_wo": {"a": "`+long(1<<20)+`", "empty": ""}`), ""},
		{secret("Opaque", `"data_wo": {"a": "`+long(1<<20)+`"}, "binary_data_wo": {"b": "eA=="}`), "limit of 1 MiB"},
		{secret("kubernetes.io/tls", `"data_wo": {"tls.key": `+unknown+`}`), `needs the key "tls.crt"`},
		{tls(pair.Certificate, pair.Key), ""},
		{tls(pair.Certificate, providertest.Unknown), ""},
		{tls("", ""), ""},
		{tls(pair.Certificate, other.Key), "does not match"},
		{tls(pair.Key, pair.Certificate), `"tls.crt" is not a PEM certificate`},
		{tls(pair.Certificate, "-----BEGIN "+hidden+"-----\n-----END "+hidden+"-----\n"), `"tls.key" is not an unencrypted PEM`},
		{secret("kubernetes.io/dockerconfigjson", `"data_wo": {".dockerconfigjson": "`+hidden+`"}`), "not a JSON object"},
		{secret("kubernetes.io/dockercfg", `"data_wo": {".dockercfg": "null"}`), "not a JSON object"},
		{secret("kubernetes.io/basic-auth", `"data_wo": {"user": "u"}`), `needs the key "password"`},
		{secret("kubernetes.io/ssh-auth", `"data_wo": {"ssh-privatekey": ""}`), "is empty"},
		{secret("kubernetes.io/service-account-token", `"immutable": false`), "kubernetes.io/service-account.name"},
		{[2]string{"kubernetes_secret", `{"metadata": [{"name": "../x"}]}`}, "must be a Kubernetes name"},
		{[2]string{"kubernetes_secret", `{"metadata": [{"namespace": "x"}]}`}, "generate_name"},
		{[2]string{"kubernetes_secret", `{"metadata": [{"name": "x", "annotations": {"mayfly.terraform.local/owner": "me"}}]}`}, "which the provider uses"},

		{parameter("", ""), "is empty"},
		{parameter("a{{"+hidden+"\n}}", ""), "{{...}}"},
		{parameter(`{"a":{"b":1}}`, ""), ""},
		{parameter(long(4097), `, "tier": "Standard"`), "limit of 4,096"},
		{parameter(long(8192), `, "tier": "Advanced"`), ""},
		{parameter(long(8193), `, "tier": "Advanced"`), "limit of 8,192"},
		{parameter("v", `, "type": "String", "key_id": "k"`), "Only a SecureString"},
		{[2]string{"ssm_parameter", `{"name": "a/b", "value_wo": "v"}`}, "leading slash"},
		{[2]string{"ssm_parameter", `{"name": "/AWS/b", "value_wo": "v"}`}, "must be a parameter's name"},

		{[2]string{"ssm_parameter", `{"name": "/x"}`}, "`value_wo` of parameter \"/x\" is null"},
		{parameter("v", `, "data_type": "json"`), ""},
		{[2]string{"secretsmanager_secret_data", `{"secret_id": "x", "data_wo": {"a\n` + hidden + `": "v"}}`}, "has a line break"},
		{[2]string{"secretsmanager_secret_data", `{"secret_id": "x", "data_wo": {"a": "` + long(65536) + `"}}`}, "limit of 65,536"},
		{[2]string{"kubernetes_secret_data", `{"metadata": [{"name": "x"}], "data_wo": {"a b": "v"}}`}, "has a character other than"},

		{version(`"secret_string_wo": null`), "is null"},
		{version(`"secret_string_wo": ""`), "is empty"},
		{version(`"secret_string_wo": "a", "secret_binary_wo": "eA=="`), "is in both"},
		{version(`"secret_binary_wo": "` + hidden + `!"`), "is not base64"},
		{version(`"secret_string_wo": "` + long(65536) + `"`), ""},
		{version(`"secret_string_wo": "` + long(65537) + `"`), "limit of 65,536"},
	} {
		_, err := (&providertest.Steps{Provider: p, Name: c.sink[0]}).Plan(t.Context(), c.sink[1])
		if c.want != "" {
			wantError(t, err, c.want)
		} else if err != nil {
			t.Errorf("%.200s: %v", c.sink[1], err)
		}
	}
}

func TestMovedStateCarriesNoValue(t *testing.T) {
	p := offline(t, "{}")
	const secret = `{"metadata": [{"name": "db", "namespace": "shop", "uid": "u",
		"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "` + hidden + `"}}],
		"type": "Opaque", "data": {"k": "` + hidden + `"}, "binary_data": {"b": "` + hidden + `"}, "data_wo_revision": 3}`
	for from, c := range map[string]struct{ to, state, attribute, want string }{
		"kubernetes_secret":    {"kubernetes_secret", secret, "id", "shop/db"},
		"kubernetes_secret_v1": {"kubernetes_secret", secret, "data_wo_revision", "<null>"},
		"aws_ssm_parameter": {
			"ssm_parameter", `{"name": "/a", "arn": "arn:aws:ssm:eu-west-2:123456789012:parameter/a", "type": "String", "version": 4,
			"value": "` + hidden + `", "insecure_value": "` + hidden + `"}`, "region", "eu-west-2",
		},
		"aws_secretsmanager_secret_version": {
			"secretsmanager_secret_version", `{"secret_id": "a", "arn": "arn:aws:secretsmanager:eu-west-2:123456789012:secret:a-AbCdEf",
			"version_id": "v", "secret_string": "` + hidden + `"}`, "id", "a|v",
		},
	} {
		move := func(state string) *tfprotov6.MoveResourceStateResponse {
			moved, err := p.Server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
				SourceTypeName: from, SourceState: &tfprotov6.RawState{JSON: []byte(state)}, TargetTypeName: "mayfly_" + c.to,
			})
			if err != nil {
				t.Fatal(err)
			}
			return moved
		}
		moved := move(c.state)
		if len(moved.Diagnostics) > 0 {
			t.Fatalf("%s: %+v", from, moved.Diagnostics[0])
		}
		state, _ := moved.TargetState.Unmarshal(p.Schemas.ResourceSchemas["mayfly_"+c.to].ValueType())
		if got := (providertest.Result{Value: state}).Get(c.attribute); got != c.want {
			t.Errorf("%s: %s is %q, want %q", from, c.attribute, got, c.want)
		}
		if leaks := (leakscan.Places{"state": moved.TargetState.MsgPack, "private": moved.TargetPrivate}).Search(hidden); len(leaks) > 0 {
			t.Errorf("%s: leaked %v", from, leaks)
		}
		if len(move("{}").Diagnostics) == 0 {
			t.Errorf("%s: an empty state was moved", from)
		}
	}
}

func TestManyBadKeysGiveOneError(t *testing.T) {
	var entries []string
	for i := range 28 {
		entries = append(entries, fmt.Sprintf(`"%s/%d": "v"`, hidden, i))
	}
	sink := providertest.Steps{Provider: offline(t, "{}"), Name: "kubernetes_secret"}
	_, err := sink.Plan(t.Context(), `{"metadata": [{"name": "x"}], "data_wo": {`+strings.Join(entries, ",")+`}}`)
	wantError(t, err, "28 of its keys are invalid")
	if text := fmt.Sprint(err); strings.Count(text, "Invalid content") != 1 || !strings.Contains(text, "env_keys") {
		t.Errorf("want one error that names env_keys, got %s", text)
	}
}

func TestKubernetesSinkWithNoClusterFailsThePlan(t *testing.T) {
	for _, name := range []string{"kubernetes_secret", "kubernetes_secret_data"} {
		config := `{"metadata": [{"name": ` + unknown + `}], "data_wo": {"k": "v"}}`
		_, err := (&providertest.Steps{Provider: offline(t, "{}"), Name: name}).Plan(t.Context(), config)
		wantError(t, err, "No cluster is configured")
		// The same apply may make the cluster, or write its kubeconfig.
		for _, block := range []string{`"host": ""`, `"config_path": "not-yet"`, `"eks": [{"name": "not-yet"}]`} {
			if _, err := (&providertest.Steps{Provider: offline(t, `{"kubernetes": [{`+block+`}]}`), Name: name}).Plan(t.Context(), config); err != nil {
				t.Errorf("%s with %s: %v", name, block, err)
			}
		}
	}
}
