//go:build acceptance

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestThousandValuesTakeTheFewestCallsAndSurviveDefaultRates(t *testing.T) {
	slow(t)
	w := alone(t)
	const count = 1000
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("/bulk/%04d", i)
	}
	w.many(count, func(i int) error {
		return errors.Join(w.PutSecret(w.Context(), names[i], "secret"+names[i]), w.PutParameter(w.Context(), names[i], "parameter"+names[i]))
	})
	readAll := func(resource, argument, valuePrefix string) {
		result := w.open(w.inProcess(""), resource, `{%q: %s}`, argument, toJSON(names))
		equal(w, "entries", result.Get("values"), "1000")
		for _, name := range names {
			equal(w, name, result.Get("values", name), valuePrefix+name)
		}
	}

	throttled := w.Account.EnforceRates()
	readAll("secretsmanager_secrets", "secret_ids", "secret")
	equal(w, "calls for the secrets", len(w.AWSTap.Calls("")), 50)
	w.AWSTap.Forget()
	readAll("ssm_parameters", "names", "parameter")
	equal(w, "calls for the parameters", len(w.AWSTap.Calls("")), 100)
	equal(w, "calls throttled", throttled(), 0)

	// As when other users of the account take part of the rate.
	w.AWSTap.Inject("", 40, tap.Refuse(http.StatusBadRequest, "ThrottlingException", "Rate exceeded"))
	readAll("ssm_parameters", "names", "parameter")
	equal(w, "entries by prefix", w.open(w.inProcess(""), "secretsmanager_secrets", `{"name_prefix": "/bulk/00"}`).Get("values"), "100")
}

func TestSecretsAreKeyedAsAskedFor(t *testing.T) {
	w := alone(t)
	value := w.marker()
	arn := w.createSecret(secretsmanager.CreateSecretInput{Name: new("app/db"), SecretString: &value})
	w.createSecret(secretsmanager.CreateSecretInput{Name: new("app/blob"), SecretBinary: []byte{0xff, 0}})
	w.putSecret("application/other", w.marker())
	w.putSecret("APP/upper", w.marker())
	p := w.inProcess("")

	ids := []string{"app/db", arn, arn[:len(arn)-len("-abcdef")], "app/db"}
	byID := w.open(p, "secretsmanager_secrets", `{"secret_ids": %s}`, toJSON(ids))
	equal(w, "entries", byID.Get("values"), "3")
	for _, id := range ids {
		equal(w, id, byID.Get("values", id), value)
	}

	found := w.open(p, "secretsmanager_secrets", `{"name_prefix": "app/"}`)
	equal(w, "by prefix", []string{found.Get("values"), found.Get("values", "db"), found.Get("values", "blob"), found.Get("values_base64", "blob")},
		[]string{"2", value, "<null>", "/wA="})
}

func TestBulkReadNeverAltersBytesUnannounced(t *testing.T) {
	w := alone(t)
	const decomposed = "e\u0301"
	w.putSecret("app/text", decomposed)
	w.createSecret(secretsmanager.CreateSecretInput{Name: new("app/binary"), SecretBinary: []byte(decomposed)})
	found := w.open(w.inProcess(""), "secretsmanager_secrets", `{"name_prefix": "app/"}`)
	w.output(found.Warnings).has(`the entries ["text"]`)
	equal(w, "the binary secret", []string{found.Get("values", "binary"), found.Get("values_base64", "binary")}, []string{"<null>", "ZcyB"})
}

func TestAnotherAccountsSecretIsNeverGivenForALocalName(t *testing.T) {
	w := alone(t)
	const foreign = "arn:aws:secretsmanager:us-east-1:222222222222:secret:db-AbCdEf"
	local := w.putSecret("db", w.marker())
	w.AWSTap.Inject("secretsmanager:BatchGetSecretValue", tap.Always, func(x tap.Exchange) {
		if bytes.Contains(x.Body, []byte(foreign)) {
			tap.Reply(`{"SecretValues": [{"Name": "db", "ARN": "` + foreign + `", "SecretString": "theirs"}]}`)(x)
		} else {
			// An error that passes is followed by a single read.
			tap.Reply(`{"Errors": [{"SecretId": "db", "ErrorCode": "InternalServiceError"}]}`)(x)
		}
	})
	both := w.open(w.inProcess(""), "secretsmanager_secrets", `{"secret_ids": ["db", %q]}`, foreign)
	equal(w, "the values", []string{both.Get("values", "db"), both.Get("values", foreign)}, []string{local, "theirs"})
}

func TestParametersAreKeyedAsAskedFor(t *testing.T) {
	w := alone(t)
	first, second := w.putParameter("/app/db", w.marker()), w.putParameter("/app/db", w.marker())
	must(w.ssm().LabelParameterVersion(w.Context(), &ssm.LabelParameterVersionInput{Name: new("/app/db"), ParameterVersion: new(int64(1)), Labels: []string{"old"}}))
	arn := "arn:aws:ssm:us-east-1:" + w.Account.ID + ":parameter/app/db"
	want := data{"/app/db": second, "/app/db:1": first, "/app/db:old": first, arn: second, arn + ":1": first}
	p := w.inProcess("")
	byName := w.open(p, "ssm_parameters", `{"names": %s}`, toJSON(slices.Collect(maps.Keys(want))))
	for name, value := range want {
		equal(w, name, byName.Get("values", name), value)
		equal(w, name+" alone", w.open(p, "ssm_parameter", `{"name": %q}`, name).Get("value"), value)
	}
	equal(w, "batches, one of names and one of ARNs", len(w.AWSTap.Calls("ssm:GetParameters")), 2)

	w.many(24, func(i int) error { return w.PutParameter(w.Context(), fmt.Sprintf("/app/deep/%d", i), "x") })
	for _, path := range []string{"/app", "/app/"} {
		flat := w.open(p, "ssm_parameters", `{"path": %q}`, path)
		equal(w, path, []string{flat.Get("values"), flat.Get("values", "db")}, []string{"1", second})
	}
	deep := w.open(p, "ssm_parameters", `{"path": "/app", "recursive": true}`)
	equal(w, "over several pages", []string{deep.Get("values"), deep.Get("values", "deep/23")}, []string{"25", "x"})
}

func TestBulkReadIsCompleteOrListsEveryFailure(t *testing.T) {
	w := alone(t)
	for _, name := range []string{"/a/ok", "/a/denied", "/a/locked", "/a/deleted"} {
		w.putSecret(name, w.marker())
		w.putParameter(name, w.marker())
	}
	w.Account.Withhold("/a/denied", "AccessDeniedException")
	w.Account.Withhold("/a/locked", "InvalidKeyId")
	must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("/a/deleted")}))
	p := w.inProcess("")

	for resource, argument := range map[string]string{"secretsmanager_secrets": "secret_ids", "ssm_parameters": "names"} {
		const all = `{%q: ["/a/ok", "/a/denied", "/a/locked", "/a/absent", "/a/lost"], "allow_missing": %t}`
		w.openFails(p, resource, all, argument, false).has("4 of 5 failed", `"/a/absent", "/a/lost":`, `"/a/denied": Access is denied.`, `"/a/locked": It cannot be decrypted.`).lacks("/a/ok")
		w.openFails(p, resource, all, argument, true).has("2 of 5 failed").lacks("/a/absent")
		equal(w, "entries", w.open(p, resource, `{%q: ["/a/ok", "/a/absent"], "allow_missing": true}`, argument).Get("values"), "1")
		equal(w, "entries of no names", w.open(p, resource, `{%q: []}`, argument).Get("values"), "0")
	}
	w.openFails(p, "secretsmanager_secrets", `{"secret_ids": ["/a/deleted"], "allow_missing": true}`).has("scheduled for deletion")
	w.openFails(p, "secretsmanager_secrets", `{"name_prefix": "/a/", "allow_missing": true}`).has(`"/a/denied": Access is denied.`)
}

func TestSearchThatMatchesNothingIsAnErrorUnlessAllowed(t *testing.T) {
	w := alone(t)
	p := w.inProcess("")
	for search, resource := range map[string]string{
		`"name_prefix": "typo/"`: "secretsmanager_secrets", `"tags": {"app": "!typo"}`: "secretsmanager_secrets", `"path": "/typo"`: "ssm_parameters",
	} {
		w.openFails(p, resource, "{%s}", search).has("in us-east-1", "Nothing matches.")
		equal(w, "entries", w.open(p, resource, `{%s, "allow_missing": true}`, search).Get("values"), "0")
	}
	w.openFails(p, "secretsmanager_secrets", `{"tags": {}}`).has("would match every secret")

	w.putParameter("/app/a-b", w.marker())
	w.putParameter("/app/a.b", w.marker())
	w.openFails(p, "ssm_parameters", `{"path": "/app", "env_keys": true}`).has(`"a-b" and "a.b" both become A_B`)
}
