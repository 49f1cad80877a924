package plain

import (
	"maps"
	"strings"
	"testing"
)

const generated = "q7Zr2LmX9vTe4KbW8sNd"

func TestPickGivesOnlyTheListedMembersAsDecodeReadsThem(t *testing.T) {
	text := `{"host": "db.example", "port": 5432, "tls": true, "zones": ["a", "b"], "username": "", "password": "` + generated + `"}`
	got, refusal := pick(text, []string{"host", "port", "tls", "zones", "username"})
	want := map[string]string{"host": "db.example", "port": "5432", "tls": "true", "zones": `["a","b"]`, "username": ""}
	if refusal != nil || !maps.Equal(got, want) {
		t.Fatalf("got %v, %v", got, refusal)
	}
}

func TestPickRefusesAndNeverPrintsAValue(t *testing.T) {
	for _, c := range []struct{ text, key, want string }{
		{`{"password": "hunter2"}`, "password", `"password" looks like a secret`},
		{`{"url": "postgres://app:` + generated + `@db/app"}`, "url", `"url" looks like a secret`},
		{`{"db": {"password": "` + generated + `"}}`, "db", `"db" looks like a secret`},
		{`{"host": null}`, "host", `"host" is missing or null`},
		{`{"password": "` + generated + `"}`, generated, "is not shown"},
		{`{"host": "cafe\u0301"}`, "host", "NFC"},
		{`{"host": "a", "host": "hunter2"}`, "host", "a key is repeated"},
		{generated, "host", "expected a JSON value"},
	} {
		got, refusal := pick(c.text, []string{c.key})
		if got != nil || refusal == nil {
			t.Fatalf("%s: got %v", c.text, got)
		}
		if said := refusal.Detail(); !strings.Contains(said, c.want) || strings.Contains(said, generated) || strings.Contains(said, "hunter2") {
			t.Errorf("%s: %s", c.text, said)
		}
	}
}
