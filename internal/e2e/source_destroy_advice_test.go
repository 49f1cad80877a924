//go:build acceptance

package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

func TestAdviceForADestroyWhoseSourceIsGoneWorks(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.putSecret("source", w.marker())
		w.configure(`
			ephemeral "mayfly_secretsmanager_secret_version" "it" { secret_id = "source" }
			resource "mayfly_ssm_parameter" "it" {
			  name     = "/it"
			  value_wo = ephemeral.mayfly_secretsmanager_secret_version.it.secret_string
			}`)
		w.apply()
		must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("source")}))
		w.fails("destroy", "-auto-approve").has("scheduled for deletion", "-refresh=false")
		must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("source"), ForceDeleteWithoutRecovery: new(true)}))
		w.fails("destroy", "-auto-approve").has("It does not exist.", "-refresh=false")
		w.run("destroy", "-auto-approve", "-refresh=false").has("1 destroyed")
		equal(w, "the parameter", w.liveParameter("/it"), "")
	})
}
