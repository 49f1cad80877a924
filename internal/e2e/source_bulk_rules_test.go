//go:build acceptance

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	smtypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestSearchOfALaggingListingFindsWhatThisRunWrote(t *testing.T) {
	w := alone(t)
	create := func(name, app string, value *string) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: &name, SecretString: value, Tags: []smtypes.Tag{{Key: new("app"), Value: &app}}})
	}
	create("shop/old", "shop", new(w.marker()))
	create("shop/deleted", "shop", new(w.marker()))
	create("shop/purged", "shop", new(w.marker()))
	w.Account.FreezeListings()
	p, searches := w.inProcess(""), map[string]string{`"name_prefix": "shop/"`: "", `"tags": {"app": "shop"}`: "shop/"}
	for search := range searches {
		equal(w, "warnings", w.open(p, "secretsmanager_secrets", "{%s}", search).Warnings, "")
		equal(w, "warnings at apply only", w.open(p, "secretsmanager_secrets", `{%s, "wait_for": {"type": "string", "value": "2026-01-02T03:04:05Z"}}`, search).Warnings, "")
		w.output(w.open(p, "secretsmanager_secrets", `{%s, "wait_for": {"type": "string", "value": "arn"}}`, search).Warnings).has("five minutes", "`secret_ids`")
	}

	must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("shop/deleted")}))
	must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("shop/purged"), ForceDeleteWithoutRecovery: new(true)}))
	value := w.marker()
	for name, app := range map[string]string{"shop/new": "shop", "blog/new": "blog"} {
		create(name, app, nil)
		sink := providertest.Steps{Provider: p, Name: "secretsmanager_secret_version"}
		must(sink.Apply(w.Context(), toJSON(data{"secret_id": name, "secret_string_wo": value})))
	}
	for search, prefix := range searches {
		found := w.open(p, "secretsmanager_secrets", "{%s}", search)
		equal(w, search, []string{found.Get("values"), found.Get("values", prefix+"new")}, []string{"2", value})
	}

	// A secret that is there but has no value yet is not a deleted one.
	create("empty/one", "other", nil)
	w.putSecret("empty/two", w.marker())
	w.openFails(p, "secretsmanager_secrets", `{"name_prefix": "empty/"}`).has(`"empty/one": It has no such version`)
}

func TestMalformedNameIsNeitherMissingNorQuoted(t *testing.T) {
	w := alone(t)
	p := w.inProcess("")
	for _, name := range []string{w.marker() + " with spaces", "/a/" + w.marker() + "$", "/a//b", "a/b", "/a:1:2", strings.Repeat("/a", 16), w.marker() + "\n"} {
		w.openFails(p, "ssm_parameter", `{"name": %q, "allow_missing": true}`, name).has("not a parameter's name")
		w.openFails(p, "ssm_parameters", `{"names": ["/a", %q], "allow_missing": true}`, name).has("`names[1]` is not a parameter's name")
	}
	w.openFails(p, "secretsmanager_secrets", `{"secret_ids": [%q], "allow_missing": true}`, toJSON(data{"a": w.marker()})).has("`secret_ids[0]` is not a secret's name")
	equal(w, "calls", len(w.AWSTap.Calls("")), 0)

	for _, name := range []string{"a", " /a/b.c-d_e ", "/a:label", strings.Repeat("/a", 15), "arn:aws:ssm:us-east-1:" + w.Account.ID + ":parameter/a/b"} {
		w.AWSTap.Inject("ssm:GetParameter", 1, tap.Deny)
		w.openFails(p, "ssm_parameter", `{"name": %q}`, name).has("Access is denied.")
	}
}

func TestPolicyThatAllowsOnlyTheCurrentStageIsMet(t *testing.T) {
	w := alone(t)
	value := w.putSecret("it", w.marker())
	w.Account.AllowOnlyCurrent()
	p := w.inProcess("")
	current := w.open(p, "secretsmanager_secret_version", `{"secret_id": "it"}`)
	equal(w, "the value", []string{current.Get("secret_string"), current.Get("version_stage")}, []string{value, "<null>"})
	equal(w, "in bulk", w.open(p, "secretsmanager_secrets", `{"secret_ids": ["it"]}`).Get("values", "it"), value)
	w.openFails(p, "secretsmanager_secret_version", `{"secret_id": "it", "version_id": %q}`, current.Get("version_id")).has("secretsmanager:VersionStage")
}

func TestAnotherAccountsSecretIsReadAloneIfABatchRefusesIt(t *testing.T) {
	w := alone(t)
	other, ours, theirs := newWorld(t, ""), w.marker(), w.marker()
	ids := []string{
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("db"), SecretString: &ours}),
		other.createSecret(secretsmanager.CreateSecretInput{Name: new("db"), SecretString: &theirs}),
	}
	for range 2 {
		both := w.open(w.inProcess(""), "secretsmanager_secrets", `{"secret_ids": %s, "allow_missing": true}`, toJSON(ids))
		equal(w, "the values", []string{both.Get("values", ids[0]), both.Get("values", ids[1])}, []string{ours, theirs})
		// The refusal could as well come inside a successful reply.
		w.AWSTap.Inject("secretsmanager:BatchGetSecretValue", 1, tap.Reply(`{"Errors": [{"SecretId": "`+ids[1]+`", "ErrorCode": "ResourceNotFoundException"}]}`))
	}
}

func TestBulkReadThatIsAllDeniedStopsEarlyAndSummarises(t *testing.T) {
	w := alone(t)
	names := make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprintf("/bulk/%04d", i)
		w.Account.Withhold(names[i], "AccessDeniedException")
	}
	// AWS's message names the object, so no two are alike.
	w.AWSTap.Inject("ssm:GetParameters", tap.Always, func(x tap.Exchange) {
		tap.Refuse(http.StatusBadRequest, "AccessDeniedException", "not authorized: "+string(x.Body))(x)
	})
	for resource, argument := range map[string]string{"secretsmanager_secrets": "secret_ids", "ssm_parameters": "names"} {
		w.AWSTap.Forget()
		said := w.openFails(w.inProcess(""), resource, `{%q: %s}`, argument, toJSON(names))
		if calls := len(w.AWSTap.Calls("")); calls > 60 || len(said.text) > 1000 {
			t.Fatalf("%s made %d calls, and said %d bytes", resource, calls, len(said.text))
		}
		said.has("Access is denied.", " of 1000 failed", "were not tried")
	}
}
