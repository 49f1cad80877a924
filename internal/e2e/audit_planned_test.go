//go:build acceptance

package e2e

import (
	"slices"
	"testing"
)

// The plan must name what the state then holds, and nothing that it does not.
func TestAuditFindsInAPlanWhatTheApplyPutsInState(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		const harmless = `
			resource "random_id" "suffix" { byte_length = 8 }
			resource "kubernetes_config_map_v1" "settings" {
			  metadata {
			    name      = "settings-${random_id.suffix.hex}"
			    namespace = var.namespace
			  }
			}
			ephemeral "random_password" "new" { length = 20 }
			resource "kubernetes_secret_v1" "write_only" {
			  metadata {
			    name      = "write-only"
			    namespace = var.namespace
			  }
			  data_wo          = { password = ephemeral.random_password.new.result }
			  data_wo_revision = 1
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "ours"
			    namespace = var.namespace
			  }
			  data_wo          = { password = ephemeral.random_password.new.result, settings = kubernetes_config_map_v1.settings.id }
			  data_wo_revision = 1
			}
			output "number" { value = mayfly_kubernetes_secret.it.number }
			`
		w.configure(harmless)
		w.piped("plan", "-out="+planFile)
		equal(w, "findings in a plan with no secret", places(w.audit(w.piped("show", "-json", planFile))), nil)

		w.initialised = false // It needs another provider.
		w.configure(harmless + `
			resource "random_password" "db" { length = 20 }
			resource "tls_private_key" "it" { algorithm = "ED25519" }
			resource "random_string" "login" {
			  length  = 20
			  special = false # SSM refuses a value with {{ and }}.
			}
			resource "mayfly_ssm_parameter" "login" {
			  name     = "/login"
			  value_wo = random_string.login.result
			}
			output "password" {
			  value     = random_password.db.result
			  sensitive = true
			}`)
		w.piped("plan", "-out="+planFile)
		planned := w.audit(w.piped("show", "-json", planFile))
		equal(w, "another reason than planned", slices.ContainsFunc(planned, func(f finding) bool { return f.Reason != "planned" }), false)
		w.piped("apply", planFile)
		for _, document := range []string{w.readFile("terraform.tfstate"), w.piped("show", "-json")} {
			applied := w.audit(document)
			for i := range applied {
				applied[i].CopyOf = ""
			}
			equal(w, "the findings after the apply", places(applied), places(planned))
		}
		equal(w, "the number of findings", len(planned), 8)
	})
}
