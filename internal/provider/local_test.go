package provider_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

func TestFile(t *testing.T) {
	p, dir := offline(t, `{"region": `+unknown+`}`), t.TempDir()
	read := func(content, more string) (providertest.Result, error) {
		path := filepath.Join(dir, "input")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return p.Open(t.Context(), "file", fmt.Sprintf(`{"path": %q}`, path+more))
	}
	for content, want := range map[string]struct {
		text  string
		warns bool
	}{
		"\ufeffa\r\n":         {"\ufeffa\r\n", false},
		"":                    {"", false},
		"\xff\xfea\x00\n\x00": {"a\n", false},
		"\x30\x82\xff":        {"<null>", false},
		"e\u0301":             {"e\u0301", true},
	} {
		got, err := read(content, "")
		if err != nil || got.Get("content") != want.text || (got.Warnings != "") != want.warns ||
			got.Get("content_base64") != base64.StdEncoding.EncodeToString([]byte(content)) {
			t.Errorf("%q: got %v, %v", content, got, err)
		}
	}

	_, err := read(strings.Repeat("x", 8<<20+1), "")
	wantError(t, err, "limit of 8 MiB")
	_, err = read("", "-absent")
	wantError(t, err, "no such file")
	_, err = p.Open(t.Context(), "file", fmt.Sprintf(`{"path": %q, "allow_missing": true}`, dir))
	wantError(t, err, "is a directory")
	if got, err := p.Open(t.Context(), "file", `{"path": "absent", "allow_missing": true}`); err != nil || got.Get("exists") != "false" || got.Get("content") != "<null>" {
		t.Errorf("a missing file gave %v, %v", got, err)
	}
}

func TestPipeThatNothingWritesToEndsAtTheTimeout(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := offline(t, `{"timeout": "50ms"}`).Open(t.Context(), "file", fmt.Sprintf(`{"path": %q}`, pipe))
	wantError(t, err, "timeout of 50ms")
}

func TestSourcesRefuseBadArguments(t *testing.T) {
	tooMany := make([]string, 10_001)
	for i := range tooMany {
		tooMany[i] = strconv.Quote(strconv.Itoa(i))
	}
	p := offline(t, `{`+keys+`}`)
	for _, c := range [][3]string{
		{"decode", `"format": "json", "text": "` + hidden + `"`, "line 1, column 1 of the JSON"},
		{"decode", `"format": "toml", "text": ""`, `must be "json", "yaml", "dotenv" or "properties"`},
		{"decode", `"format": "yaml", "text": "a: ENC[AES256_GCM,data:` + hidden + `,iv:AA==,tag:AA==,type:str]"`, "Decrypt it first"},
		{"encode", `"format": "yaml", "values": {}`, `must be "dotenv" or "properties"`},
		{"decode", `"format": "json", "text": "{\"\\u00e9\": 1, \"e\\u0301\": 2}"`, "another Unicode normal form"},
		{"decode", `"format": "dotenv", "text": "a.b=` + hidden + `\nA_B=2", "env_keys": true`, `"A_B" and "a.b"`},
		{"encode", `"format": "dotenv", "values": {"` + hidden + `": null}`, "key 1 in sorted order is null"},
		{"secretsmanager_secrets", `"secret_ids": [` + strings.Join(tooMany, ",") + `]`, "at most 10,000"},
		{"ssm_parameters", `"names": [` + strings.Join(tooMany, ",") + `]`, "at most 10,000"},
		{"secretsmanager_secrets", `"secret_ids": ["a"], "name_prefix": "b"`, "cannot be specified"},
		{"secretsmanager_secrets", `"env_keys": true`, "At least one"},
		{"ssm_parameter", `"name": "a", "arn": "b"`, "one (and only one)"},
		{"ssm_parameter", `"name": "a", "role_arn": ""`, "must be a role's ARN"},
		{"lambda_invocation", `"function_name": "f", "payload": "` + hidden + `"`, "must be valid JSON"},
		{"kms_secrets", `"secret": [{"name": "a", "payload": "` + hidden + `!"}]`, "is not base64"},
		{"rds_auth_token", `"host": "db:5432", "port": 5432, "username": "u"`, "no scheme or port"},
		{"cognito_client_token", `"token_url": "http://login.example", "client_id": "a", "client_secret": "` + hidden + `"`, "must be an https:// URL"},
	} {
		_, err := p.Open(t.Context(), c[0], "{"+c[1]+"}")
		wantError(t, err, c[2])
	}
}

func TestNullInARequiredArgumentIsExplained(t *testing.T) {
	p := offline(t, `{`+keys+`}`)
	for _, c := range [][3]string{
		{"decode", `"format": "json"`, "text"},
		{"encode", `"format": "dotenv"`, "values"},
		{"cognito_client_token", `"token_url": "https://login.example", "client_id": "a"`, "client_secret"},
		{"cognito_identity_openid_token_for_developer_identity", `"identity_pool_id": "a"`, "logins"},
		{"lambda_invocation", `"function_name": "f"`, "payload"},
		{"kms_secrets", `"secret": [{"name": "a"}]`, "payload"},
		{"kubernetes_certificate_signing_request", `"metadata": {"name": "a"}, "spec": {"signer_name": "a/b"}`, "request"},
	} {
		_, err := p.Open(t.Context(), c[0], "{"+c[1]+"}")
		wantError(t, err, "`"+c[2]+"` of mayfly_"+c[0]+" is required, but its value is null")
		if err != nil && strings.Contains(err.Error(), "Missing Configuration") {
			t.Errorf("%s also gave the framework's error: %v", c[0], err)
		}
	}
}
