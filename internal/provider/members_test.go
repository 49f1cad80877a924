package provider_test

import (
	"encoding/json"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestReadersGiveTheMembersOfAJSONObject(t *testing.T) {
	const null = "<null>"
	s := newServices(t)
	p := s.provider(nil)
	for _, c := range []struct {
		value, count string
		want         map[string]string
		warnings     int
	}{
		{`{"password": "a\"b", "port": 5432, "big": 12345678901234567890, "tls": true, "no": null, "in": {"a": [1, 2]}}`, "5",
			map[string]string{"password": `a"b`, "port": "5432", "big": "12345678901234567890", "tls": "true", "in": `{"a":[1,2]}`}, 0},
		{"\ufeff{\r\n\"a\": \"b\"\r\n}\r\n", "1", map[string]string{"a": "b"}, 0},
		{`{}`, "0", nil, 0},
		{"{\"a\": \"e\u0301\"}", "1", nil, 1},
		{`{"a": "e\u0301"}`, "1", nil, 1},
		{`hunter2`, null, nil, 0},
		{`["a"]`, null, nil, 0},
		{`null`, null, nil, 0},
		{`{"a": "b"`, null, nil, 0},
		{`{"a": "b", "a": "c"}`, null, nil, 0},
		{`{"e\u0301": "b", "\u00e9": "c"}`, null, nil, 0},
	} {
		s.aws.Heal()
		s.aws.Inject("", tap.Always, tap.Reply(string(sure(json.Marshal(object{
			"ARN": "arn", "Name": "x", "VersionId": "1", "SecretString": c.value,
			"Parameter": object{"ARN": "arn", "Name": "x", "Type": "SecureString", "Version": 1, "Value": c.value},
		})))))
		for name, config := range map[string]string{"ssm_parameter": named, "secretsmanager_secret_version": `{"secret_id": "x"}`} {
			read := sure(p.Open(t.Context(), name, config))
			if read.Get("values") != c.count || strings.Count(read.Warnings, "will alter") != c.warnings {
				t.Errorf("%s of %q: %s members, and the warnings %q", name, c.value, read.Get("values"), read.Warnings)
			}
			for key, want := range c.want {
				if got := read.Get("values", key); got != want {
					t.Errorf("%s of %q: %s is %q", name, c.value, key, got)
				}
			}
		}
	}
}
