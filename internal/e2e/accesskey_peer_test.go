//go:build acceptance && peer

package e2e

import (
	"encoding/json"
	"testing"
)

func TestPeerAccessKeyMovesAndKeepsWorking(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.createShopUser()
		w.createUser("mailer")
		w.sharedSecret("")
		w.configure(`
			resource "aws_iam_access_key" "it" { user = "shop" }
			resource "aws_iam_access_key" "stored" { user = "mailer" }`)
		w.init()
		// The peer stores the secrets in state, so this run is not searched for them.
		must(w.workspace.Run(w.Context(), "apply", "-auto-approve"))
		old := data{keyIDMember: w.attribute("id"), secretMember: w.attribute("secret")}
		w.secret(w.attribute("ses_smtp_password_v4"))

		// The other key is already in a secret, as when aws_secretsmanager_secret_version put it there.
		var state struct {
			Resources []struct {
				Name      string
				Instances []struct {
					Attributes struct {
						ID, Secret string
						SMTP       string `json:"ses_smtp_password_v4"`
					}
				}
			}
		}
		w.ok(json.Unmarshal([]byte(w.readFile("terraform.tfstate")), &state))
		var want data
		for _, resource := range state.Resources {
			if key := resource.Instances[0].Attributes; resource.Name == "stored" {
				w.putSecret("mailer", toJSON(data{keyIDMember: key.ID, secretMember: key.Secret}))
				want = data{keyIDMember: key.ID, secretMember: key.Secret, "SMTP": w.secret(key.SMTP)}
			}
		}

		const moved = `
			resource "mayfly_iam_access_key" "it" {
			  user          = "shop"
			  secret_id     = "shared"
			  keep_previous = false
			  rotation      = %d
			}
			resource "mayfly_iam_access_key" "stored" {
			  user      = "mailer"
			  secret_id = "mailer"
			  rotation  = "1"
			  keys      = { ses_smtp_password_v4 = "SMTP" }
			}
			moved {
			  from = aws_iam_access_key.it
			  to   = mayfly_iam_access_key.it
			}
			moved {
			  from = aws_iam_access_key.stored
			  to   = mayfly_iam_access_key.stored
			}`
		w.configure(moved, 1)
		w.apply("-backup=-").has("0 to add, 2 to change, 0 to destroy").lacks("Warning")
		equal(w, "the stored key", w.sharedMembers(), old)
		equal(w, "exposed", w.attribute("exposed"), "true")
		equal(w, "the stored key, with the peer's SMTP password", toJSON(want), w.liveSecret("mailer"))
		w.planIsEmpty()

		w.configure(moved, 2)
		w.apply()
		equal(w, "only the new key signs", !w.signs(old) && w.signs(w.sharedMembers()), true)
		equal(w, "exposed", w.attribute("exposed"), "false")
	})
}
