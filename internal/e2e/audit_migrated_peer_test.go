//go:build acceptance && peer

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// drawGenerators writes a configuration of generators, each with one to three uses drawn at random.
func drawGenerators(seed uint64, count int) string {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // A test must repeat.
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	generators := [][3]string{
		{"random_password", "length = 20; special = false", "result"}, {"random_bytes", "length = 16", "hex"},
		{"random_string", "length = 20; special = false", "result"}, {"random_id", "byte_length = 16", "hex"},
		{"random_uuid", "", "result"}, {"tls_private_key", `algorithm = "ED25519"`, "private_key_pem"},
	}
	const metadata = "metadata {; name = %s; namespace = var.namespace; }"
	code := `variable "namespace" {}; provider "aws" {}; `
	for i := range count {
		g := generators[i%len(generators)]
		code += fmt.Sprintf(`resource %q "g%d" {; %s; }; `, g[0], i, g[1])
		value := fmt.Sprintf("%s.g%d.%s", g[0], i, g[2])
		for j := range 1 + random.IntN(3) {
			name, use := fmt.Sprintf(`"u%d-%d"`, i, j), pick("secret", "secret", "parameter", "ordinary", "name")
			wrapped := fmt.Sprintf(pick("%s", "%s", `"postgres://app:${%s}@db/shop"`, "jsonencode({ password = %s })"), value)
			switch {
			case j == 0 || use == "secret":
				code += fmt.Sprintf(`resource "kubernetes_secret_v1" %s {; `+metadata+`; data = { %s = %s }; }; `, name, name, pick("PASSWORD", "COOKIE", "A"), wrapped)
			case use == "parameter":
				code += fmt.Sprintf(`resource "aws_ssm_parameter" %s {; name = %[1]s; type = "SecureString"; value = %s; }; `, name, wrapped)
			case use == "name" && (g[0] == "random_id" || g[0] == "random_uuid"):
				code += fmt.Sprintf(`resource "kubernetes_config_map_v1" %s {; `+metadata+`; }; `, name, `"n${`+value+`}-`+name[1:])
			default:
				code += fmt.Sprintf(`resource "terraform_data" %s { input = %s }; `, name, wrapped)
			}
		}
	}
	return strings.ReplaceAll(code, "; ", "\n")
}

// attributesByAddress reads the state, whose resources have one instance each.
func (w *world) attributesByAddress() map[string]map[string]json.RawMessage {
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes map[string]json.RawMessage }
		}
	}
	w.ok(json.Unmarshal([]byte(w.readFile("terraform.tfstate")), &state))
	all := map[string]map[string]json.RawMessage{}
	for _, resource := range state.Resources {
		all[resource.Type+"."+resource.Name] = resource.Instances[0].Attributes
	}
	return all
}

func TestPeerEverySecretLeavesTheStateOrIsStillReported(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		seed := map[bool]uint64{true: 1, false: 2}[w.isTerraform()]
		w.write("main.tf", drawGenerators(seed, 30))
		w.piped("apply", "-auto-approve")
		before, secrets := w.attributesByAddress(), map[string]string{}
		for _, f := range w.audit(w.readFile("terraform.tfstate")) {
			if strings.Contains(f.Address, ".g") {
				secrets[f.Address+" "+f.Attribute] = strings.Trim(string(before[f.Address][f.Attribute]), `"`)
			}
		}

		w.migrateAndApply()
		stayed, after := map[string]bool{}, w.attributesByAddress()
		for _, document := range []string{w.readFile("terraform.tfstate"), w.piped("show", "-json")} {
			findings := w.audit(document)
			for address, attributes := range after {
				isReported := slices.ContainsFunc(findings, func(f finding) bool { return f.Address == address })
				for origin, value := range secrets {
					if strings.Contains(toJSON(attributes), value) {
						stayed[origin] = true
						equal(w, fmt.Sprintf("with seed %d, %s still holds %s and is reported", seed, address, origin), isReported, true)
					}
				}
			}
		}
		w.Logf("of %d values, %d stayed", len(secrets), len(stayed))
		equal(w, "some values left, and some stayed", len(stayed) > 0 && len(stayed) < len(secrets), true)
	})
}
