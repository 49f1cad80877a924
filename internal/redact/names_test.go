package redact_test

import (
	"strconv"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/redact"
)

func TestOnlyWhatCouldBeANameIsQuoted(t *testing.T) {
	const quoted, asLabelOnly, never = 0, 1, 2
	for text, want := range map[string]int{
		"prod/shop/db": quoted, "/prod/db_1.password:3": quoted, "rds!db-0b6f2c9e": quoted, "a+b=c@d,e": quoted,
		"arn:aws:secretsmanager:eu-west-1:123456789012:secret:rds!cluster-1-AbC123": quoted,
		"arn:aws:lambda:eu-west-1:123456789012:function:f:$LATEST":                  quoted,
		"DatabaseStackAuroraClusterSecret8E4F2BC8-aB3dE5":                           quoted,
		"/" + strings.Repeat("level/", 160):                                         quoted,

		"two words": asLabelOnly, "p@ss!Word": asLabelOnly, "pa$$word": asLabelOnly, "https://hooks.example/T1/x": asLabelOnly,
		`C:\Users\Zoë\My Keys (old)\[1].pem`: asLabelOnly, "~/.kube/config": asLabelOnly,

		"a\n": never, "a\x00b": never, `{"a":1}`: never, `["a"]`: never, "token: a": never, "DB_PASSWORD=a": never,
		"-----BEGIN KEY----- a": never, "eyJhbGciOiJFUzI1NiJ9.e30.a": never, "postgres://app:a@db": never,
		"q83vEjRWeJCrze8SNFZ4kA==": never, strings.Repeat("aB3", 22): never, strings.Repeat("a/", 600): never,
	} {
		name, label := redact.Name(text), redact.Label(text)
		if (name == strconv.Quote(text)) != (want == quoted) || (label == strconv.Quote(text)) != (want != never) {
			t.Errorf("%q is shown as the name %s and the label %s", text, name, label)
		}
	}
}

func TestDescribeReplacesWithheldNamesAndNothingElse(t *testing.T) {
	ctx := redact.WithNames(t.Context(), "db", "two words", "line\nand line", "\n")
	got := redact.Describe(ctx, "\"db\", \"two words\", open line\nand line:\ntwo words")
	want := `"db", (not shown: it has a space, so it may be a secret), open (not shown: it has a line break, so it may be a secret):` + "\ntwo words"
	if got != want {
		t.Errorf("got %q", got)
	}
}
