//go:build acceptance

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestPlainValuesOfASecretAndOfAParameter(t *testing.T) {
	w := alone(t)
	text, p := fmt.Sprintf(`{"host": "db.example", "port": 5432, "password": %q}`, w.marker()), w.inProcess("")
	w.putSecret("db", text)
	w.putParameter("db", text)
	for argument, right := range map[string]string{"secret_id": "secretsmanager:GetSecretValue", "parameter_name": "ssm:GetParameter"} {
		fails := func(name, key string) output {
			_, err := p.ReadData(w.Context(), "plain_values", fmt.Sprintf(`{%q: %q, "keys": ["host", %q]}`, argument, name, key))
			return w.refusal(err)
		}
		read := must(p.ReadData(w.Context(), "plain_values", fmt.Sprintf(`{%q: "db", "keys": ["host", "port"]}`, argument)))
		equal(w, "the values", []string{read.Get("values"), read.Get("values", "host"), read.Get("values", "port")},
			[]string{"2", "db.example", "5432"})

		fails("db", "password").has(`"db" in us-east-1`, `"password" looks like a secret`)
		fails("absent", "port").has(`"absent"`, "does not exist")
		fails(text, "port").has("is not shown")
		w.AWSTap.Inject(right, 1, tap.Deny)
		fails("db", "port").has(right)
		w.AWSTap.Inject(right, 1, tap.Reply("{}"))
		fails("db", "port").has("malformed")
	}
}

// Every command is followed by the world's search for the password.
func TestPlainValuesExample(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.putSecret("prod/shop/db", fmt.Sprintf(`{"host": "db.example", "port": 5432, "password": %q}`, w.marker()))
		w.configure("")
		w.ok(w.workspace.Copy(filepath.Join(stack.Root, "examples/data-sources/mayfly_plain_values")))
		w.apply().has(`db_address = "db.example:5432"`)
		w.planIsEmpty()
		w.auditsClean()
	})
}

func TestRevisionGivesTheARNAndTheNameWithNoRightToTheValue(t *testing.T) {
	w := alone(t)
	secretARN, p := w.sharedSecret(w.marker()), w.inProcess("")
	w.putParameter("/shop/db", w.marker())
	parameterARN := *must(w.ssm().GetParameter(w.Context(), &ssm.GetParameterInput{Name: new("/shop/db")})).Parameter.ARN
	w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, tap.Deny)
	w.AWSTap.Inject("ssm:GetParameter", tap.Always, tap.Deny)
	for config, want := range map[string][]string{
		`{"secret_id": "shared"}`:            {secretARN, "shared"},
		`{"secret_id": "` + secretARN + `"}`: {secretARN, "shared"},
		`{"parameter_name": "/shop/db"}`:     {parameterARN, "/shop/db"},
	} {
		read := must(p.ReadData(w.Context(), "revision", config))
		equal(w, config, []string{read.Get("arn"), read.Get("name")}, want)
	}
}
