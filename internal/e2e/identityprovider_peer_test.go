//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// providerBlocks declares every type of identity provider. Its version is in each secret and each setting.
func (w *poolWorld) providerBlocks(prefix, secret string, version int) string {
	var config strings.Builder
	for _, s := range signIns {
		s = s.with("IDPInit", fmt.Sprint(version == 1))
		more, secrets := "", data{s.secret: fmt.Sprint(secret, version)}
		switch {
		case s.secret == "":
		case prefix == "aws":
			s = s.with(s.secret, secrets[s.secret])
		case s.kind == apple.kind:
			more = fmt.Sprintf("provider_details_wo = { private_key = \"${var.value}%d\" }\n provider_details_wo_version = %[1]d", version)
		default:
			more = fmt.Sprintf("provider_details_wo = { client_secret = \"${var.value}%d\" }", version)
		}
		fmt.Fprintf(&config, `
			resource "%s_cognito_identity_provider" %q {
			  user_pool_id      = %q
			  provider_name     = %[2]q
			  provider_type     = %[4]q
			  provider_details  = %[5]s
			  attribute_mapping = { email = "email%[6]d" }
			  idp_identifiers   = ["%[2]s%[6]d.example"]
			  %[7]s
			}
			`, prefix, s.name, w.pool, s.kind, toJSON(s.details), version, more)
	}
	return config.String()
}

func TestPeerIdentityProviderSendsTheSameSettingsAndMoves(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		// The peer puts this in state, so it becomes a marker only after the move.
		secret := "m" + rand.Text()
		w.setEnv("TF_VAR_value", secret)
		pools := map[string]*poolWorld{"aws": w.withPool(), "mayfly": w.withPool()}
		for version, operation := range []string{createProvider, updateProvider} {
			sent := map[string]map[string]map[string]string{}
			w.configure("%s%s", pools["aws"].providerBlocks("aws", secret, version), pools["mayfly"].providerBlocks("mayfly", "", version))
			w.apply()
			for prefix, pool := range pools {
				sent[prefix] = pool.sentSettings(operation)
			}
			equal(w, "providers in "+operation, len(sent["aws"]), len(signIns))
			equal(w, operation, sent["mayfly"], sent["aws"])
		}

		moves := ""
		for _, s := range signIns {
			moves += fmt.Sprintf("moved {\n from = aws_cognito_identity_provider.%s\n to = mayfly_cognito_identity_provider.moved%[1]s\n}\n", s.name)
		}
		moved := strings.ReplaceAll(pools["aws"].providerBlocks("mayfly", "", 1), `_provider" "`, `_provider" "moved`)
		w.configure("%s%s%s", moves, moved, pools["mayfly"].providerBlocks("mayfly", "", 1))
		w.AWSTap.Forget()
		// The one change is Apple's first pin.
		w.apply().has("has moved to", "0 added, 1 changed, 0 destroyed").lacks("Warning")
		for _, write := range []string{createProvider, updateProvider, deleteProvider} {
			pools["aws"].called(write, 0)
		}
		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate.backup")))
		w.secret(secret)
		w.planIsEmpty()
	})
}
