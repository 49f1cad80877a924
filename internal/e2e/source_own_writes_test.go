//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// moveCurrent rolls the secret "shared" back or forward, as an operator would.
func (w *world) moveCurrent(from, to string) {
	must(w.secretsManager().UpdateSecretVersionStage(w.Context(), &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: new("shared"), VersionStage: new("AWSCURRENT"), RemoveFromVersionId: &from, MoveToVersionId: &to,
	}))
}

func (w *world) currentVersion() string {
	for id, stages := range w.sharedLabels() {
		if slices.Contains(stages, "AWSCURRENT") {
			return id
		}
	}
	return ""
}

func TestRunReadsItsOwnWritesOfASecretAndFollowsOthers(t *testing.T) {
	t.Parallel()
	// Each gives the value, or the version's ID if it reads no value.
	reads := map[string]func(*world, *secrets.Client) string{
		"single": func(w *world, c *secrets.Client) string {
			return string(must(c.GetSecret(w.Context(), "shared", "", "")).Bytes)
		},
		"bulk": func(w *world, c *secrets.Client) string {
			return string(must(c.GetSecrets(w.Context(), []string{"shared"})).Values["shared"].Bytes)
		},
		"description": func(w *world, c *secrets.Client) string {
			return must(c.DescribeSecret(w.Context(), "shared")).CurrentID
		},
		"revision": func(w *world, c *secrets.Client) string {
			return must(c.SecretRevision(w.Context(), "shared")).Current.ID
		},
	}
	for name, read := range reads {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			arn, client := w.sharedSecret("{}"), w.newProcess()
			w.Account.Lag()
			check := func(when string) {
				if got := read(w, client); got != w.liveSecret("shared") && got != w.currentVersion() {
					t.Fatalf("%s: read %s", when, got)
				}
			}
			check("at first")
			put := must(client.PutSecret(w.Context(), arn, stored.Value{Bytes: []byte(`{"a":"1"}`)}))
			check("after a put")
			edited := must(w.setMember(client, arn, "a", "2"))
			check("after an edit")
			// Only its own writes are promised to show at once, so the lag starts afresh.
			w.Account.Lag()
			w.moveCurrent(edited, put)
			check("after a roll-back")
			w.putSecret("shared", `{"a":"3"}`)
			check("after a rotation")
		})
	}
}

func TestRunReadsItsOwnWritesOfAParameterAndFollowsOthers(t *testing.T) {
	t.Parallel()
	// Each gives the value, which is also the number of its version.
	reads := map[string]func(*world, *parameters.Client) string{
		"single": func(w *world, c *parameters.Client) string {
			parameter, _ := c.GetParameter(w.Context(), "/app/it", true)
			return parameter.Value
		},
		"bulk": func(w *world, c *parameters.Client) string {
			return string(must(c.GetParameters(w.Context(), []string{"/app/it"})).Values["/app/it"].Bytes)
		},
		"path": func(w *world, c *parameters.Client) string {
			return string(must(c.GetParametersByPath(w.Context(), "/app", false)).Values["it"].Bytes)
		},
		"revision": func(w *world, c *parameters.Client) string {
			if revision, err := c.ParameterRevision(w.Context(), "/app/it"); err == nil {
				return revision.Current.ID
			}
			return ""
		},
	}
	for name, read := range reads {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			client := parameters.New(w.newClient())
			write := func(value string) {
				must(client.OverwriteParameter(w.Context(), "/app/it", value, parameters.Settings{Type: "SecureString"}))
			}
			w.Account.Lag("ssm:DeleteParameter", "ssm:DescribeParameters")
			equal(w, "at first", read(w, client), "")
			write("1")
			equal(w, "after a create", read(w, client), "1")
			write("2")
			equal(w, "after an overwrite", read(w, client), "2")
			w.putParameter("/app/it", "3")
			equal(w, "after a rotation", read(w, client), "3")
			w.ok(client.DeleteParameter(w.Context(), "/app/it"))
			write("1")
			equal(w, "after a replacement", read(w, client), "1")
			w.ok(client.DeleteParameter(w.Context(), "/app/it"))
			equal(w, "after a delete", read(w, client), "")
		})
	}
}

func TestRevisionFollowsRotationAndRollBackWithNoRightToTheValue(t *testing.T) {
	w := alone(t)
	for _, operation := range []string{"secretsmanager:GetSecretValue", "ssm:GetParameter"} {
		w.AWSTap.Inject(operation, tap.Always, tap.Deny)
	}
	p, started := w.inProcess(""), time.Now().Unix()
	read := func(argument string) (string, int64) {
		w.Helper()
		result, err := p.ReadData(w.Context(), "revision", fmt.Sprintf(`{%q: "shared"}`, argument))
		w.ok(err)
		return result.Get("version"), must(strconv.ParseInt(result.Get("number"), 10, 32))
	}
	fails := func(config string) output {
		_, err := p.ReadData(w.Context(), "revision", config)
		return w.refusal(err)
	}
	w.sharedSecret("")
	fails(`{"secret_id": "shared"}`).has("It has no value yet.")
	fails(`{"parameter_name": "shared"}`).has("It does not exist.")
	fails(`{"parameter_name": "shared:1"}`).has("no `:version`")
	fails(toJSON(data{"secret_id": "a " + w.marker()})).has("not a secret's name")
	fails(`{}`).has("parameter_name")

	w.putSecret("shared", w.marker())
	w.putParameter("shared", w.marker())
	first, firstNumber := read("secret_id")
	_, parameterNumber := read("parameter_name")
	equal(w, "the version", first, w.currentVersion())
	equal(w, "the numbers are times", firstNumber >= started && parameterNumber >= started, true)

	time.Sleep(time.Second)
	must(w.secretsManager().PutSecretValue(w.Context(), &secretsmanager.PutSecretValueInput{
		SecretId: new("shared"), SecretString: new(w.marker()), VersionStages: []string{"AWSPENDING"},
	}))
	_, staged := read("secret_id")
	equal(w, "the number while a rotation is staged", staged, firstNumber)

	w.putSecret("shared", w.marker())
	w.putParameter("shared", w.marker())
	second, secondNumber := read("secret_id")
	version, raised := read("parameter_name")
	equal(w, "after a rotation", secondNumber > firstNumber && raised > parameterNumber && version == "2", true)

	w.moveCurrent(second, first)
	version, rolledBack := read("secret_id")
	equal(w, "the version after a roll-back", version, first)
	equal(w, "the number after a roll-back", rolledBack, secondNumber+1)

	for _, broken := range []tap.Fault{tap.Reply("{}"), tap.Garble} {
		w.AWSTap.Inject("", 1, broken)
		fails(`{"secret_id": "shared"}`).has("malformed")
		w.AWSTap.Inject("", 1, broken)
		fails(`{"parameter_name": "shared"}`).has("malformed")
	}
}

func TestRevisionAndValueAreReadAfterTheSameApplysWrite(t *testing.T) {
	onBoth(t, func(w *world) {
		w.sharedSecret("")
		w.Account.Lag()
		w.configure(`
			resource "mayfly_secretsmanager_secret_version" "writer" {
			  secret_id        = "shared"
			  secret_string_wo = var.value
			}
			data "mayfly_revision" "it" {
			  secret_id = "shared"
			  wait_for  = [mayfly_secretsmanager_secret_version.writer.version_id]
			}
			ephemeral "mayfly_secretsmanager_secret_version" "back" {
			  secret_id = "shared"
			  wait_for  = mayfly_secretsmanager_secret_version.writer.version_id
			}
			resource "mayfly_ssm_parameter" "copy" {
			  name     = "/copy"
			  value_wo = ephemeral.mayfly_secretsmanager_secret_version.back.secret_string
			}`)
		for range 2 {
			value := w.setValue()
			w.apply()
			equal(w, "the version", w.attribute("version"), w.currentVersion())
			equal(w, "the copy", w.liveParameter("/copy"), value)
		}
	})
}
