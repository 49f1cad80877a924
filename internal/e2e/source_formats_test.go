//go:build acceptance

package e2e

import (
	"testing"
)

func TestYAMLAndPropertiesReachASecret(t *testing.T) {
	onBoth(t, func(w *world) {
		password := w.marker()
		w.write("shop.yaml", w.secret("\ufeffpin: 012345\r\npassword: "+password+"\r\nmotto: café\r\n"))
		w.configure(`
			ephemeral "mayfly_file" "it" { path = "shop.yaml" }
			ephemeral "mayfly_decode" "yaml" {
			  text   = ephemeral.mayfly_file.it.content
			  format = "yaml"
			}
			ephemeral "mayfly_encode" "it" {
			  values = ephemeral.mayfly_decode.yaml.values
			  format = "properties"
			}
			ephemeral "mayfly_decode" "properties" {
			  text   = ephemeral.mayfly_encode.it.text
			  format = "properties"
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			  }
			  data_wo = merge(ephemeral.mayfly_decode.properties.values, { file = ephemeral.mayfly_encode.it.text })
			}`)
		w.apply()
		equal(w, "the Secret", w.kubeData("it"), data{
			"pin": "012345", "password": password, "motto": "café", "file": "motto=caf\\u00E9\npassword=" + password + "\npin=012345\n",
		})
	})
}

func TestNullInARequiredArgumentIsExplained(t *testing.T) {
	onBoth(t, func(w *world) {
		w.write("latin1.env", "MOTTO=caf\xe9"+w.marker())
		public := w.newAppClient(false)
		w.configure(`
			ephemeral "mayfly_file" "it" { path = "latin1.env" }
			ephemeral "mayfly_decode" "it" {
			  text   = ephemeral.mayfly_file.it.content
			  format = "dotenv"
			}
			ephemeral "mayfly_cognito_user_pool_client" "it" {
			  user_pool_id = %q
			  client_id    = %q
			}
			resource "mayfly_ssm_parameter" "it" {
			  name     = "/it"
			  value_wo = ephemeral.mayfly_cognito_user_pool_client.it.client_secret
			}`, public.pool, public.id)
		w.fails("plan").has("`text` of mayfly_decode is required, but its value is null", "Latin-1", "`value_wo` of parameter \"/it\" is null", "a public client's secret").
			lacks("Missing Configuration")
	})
}
