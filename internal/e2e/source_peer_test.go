//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/provider"
)

// mintedAnew are the outputs that differ on each open. They are compared by their form.
var mintedAnew = map[string]string{
	"secretsmanager_random_password.random_password":                   `^[d-z0-9]{12}$`,
	"cognito_identity_openid_token_for_developer_identity.token":       `^us-east-1:`,
	"cognito_identity_openid_token_for_developer_identity.identity_id": `^us-east-1:`,
	"eks_cluster_auth.token":                                           `^k8s-aws-v1\.aHR0c`,
	"sts_web_identity_token.web_identity_token":                        `^\w{26}$`,
	"sts_web_identity_token.expiration":                                `^[\d-]+T[\d:]+Z$`,
	"ecr_authorization_token.expires_at":                               `^[\d-]+T[\d:]+Z$`,
	"ecrpublic_authorization_token.expires_at":                         `^[\d-]+T[\d:]+Z$`,
	"kubernetes_token_request.token":                                   `^eyJ`,
	"kubernetes_token_request.expiration_timestamp":                    `^[\d-]+T[\d:]+Z$`,
}

// nullInstead are the listed differences: where the peer gives "", ours gives null.
var nullInstead = []string{"secretsmanager_secret_version.secret_binary", "secretsmanager_secret_version.secret_string"}

func TestPeerBlocksGiveTheSameValues(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.putSecret("text", "one")
		w.putSecret("text", "two")
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("binary"), SecretBinary: []byte("bytes")})
		w.putParameter("/key", "one")
		w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "robot"}}`)
		parameter := fmt.Sprintf("arn = \"arn:aws:ssm:us-east-1:%s:parameter/key\"", w.Account.ID)
		blocks := [][2]string{
			{"secretsmanager_secret_version", `secret_id = "text"`},
			{"secretsmanager_secret_version", "secret_id = \"text\"\n version_stage = \"AWSPREVIOUS\""},
			{"secretsmanager_secret_version", `secret_id = "binary"`},
			{"secretsmanager_random_password", "password_length = 12\n exclude_punctuation = true\n exclude_uppercase = true\n exclude_characters = \"abc\""},
			{"ssm_parameter", parameter},
			{"ssm_parameter", parameter + "\n with_decryption = false"},
			{"kms_secrets", fmt.Sprintf("secret {\n name = \"a\"\n payload = %q\n context = { purpose = \"test\" }\n}", w.encrypt("one"))},
			{"lambda_invocation", "function_name = \"echo\"\n payload = \"[1]\""},
			{"lambda_invocation", "function_name = \"echo\"\n payload = \"[1]\"\n qualifier = \"7\"\n log_type = \"Tail\""},
			{"cognito_identity_openid_token_for_developer_identity", fmt.Sprintf("identity_pool_id = %q\n logins = { \"login.shop\" = \"user-1\" }", w.newIdentityPool())},
			{"eks_cluster_auth", `name = "shop"`},
			{"sts_web_identity_token", "audience = [\"a\"]\n signing_algorithm = \"ES384\""},
			{"ecr_authorization_token", ""},
			{"ecrpublic_authorization_token", ""},
			{"kubernetes_token_request", fmt.Sprintf("metadata {\n name = \"robot\"\n namespace = %q\n}\n spec {\n audiences = [\"vault\"]\n expiration_seconds = 600\n}", w.Namespace)},
		}
		config, pairs := "", ""
		for i, block := range blocks {
			peer := "aws_" + block[0]
			if block[0] == "kubernetes_token_request" {
				peer = "kubernetes_token_request_v1"
			}
			config += fmt.Sprintf("ephemeral %q \"b%d\" {\n%s\n}\nephemeral \"mayfly_%s\" \"b%[2]d\" {\n%[3]s\n}\n", peer, i, block[1], block[0])
			pairs += fmt.Sprintf("{ peer = ephemeral.%s.b%d, ours = ephemeral.mayfly_%s.b%[2]d },\n", peer, i, block[0])
		}
		w.declareSecret("", "data_wo = { all = jsonencode([\n"+pairs+"]) }")
		w.write("blocks.tf", config)
		w.apply()

		var results []struct{ Peer, Ours map[string]json.RawMessage }
		w.ok(json.Unmarshal([]byte(w.kubeData("it")["all"]), &results))
		equal(w, "results", len(results), len(blocks))
		for i, result := range results {
			for attribute, raw := range result.Peer {
				name, theirs, ours := blocks[i][0]+"."+attribute, string(raw), string(result.Ours[attribute])
				if form, ok := mintedAnew[name]; ok {
					if matches := regexp.MustCompile(form).MatchString; !matches(strings.Trim(theirs, `"`)) || !matches(strings.Trim(ours, `"`)) {
						w.Errorf("%s: the peer's %s and our %s do not both match %s", name, theirs, ours, form)
					}
				} else if listed := slices.Contains(nullInstead, name) && theirs == `""` && ours == "null"; theirs != ours && !listed {
					w.Errorf("%s, in block %d: the peer gives %s, ours %s", name, i, theirs, ours)
				}
			}
		}
	})
}

func TestPeerSchemasAreCoveredWithTheSameTypes(t *testing.T) {
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.configure("provider \"aws\" {}\nprovider \"kubernetes\" {}")
	w.init()
	type block struct {
		Attributes map[string]struct {
			Type               json.RawMessage
			Required, Optional bool
		}
		Blocks map[string]json.RawMessage `json:"block_types"`
	}
	var schemas struct {
		Providers map[string]struct {
			Ephemeral map[string]struct{ Block block } `json:"ephemeral_resource_schemas"`
		} `json:"provider_schemas"`
	}
	w.ok(json.Unmarshal([]byte(must(w.workspace.Run(w.Context(), "providers", "schema", "-json"))), &schemas))
	peers := schemas.Providers["registry.terraform.io/hashicorp/aws"].Ephemeral
	peers["aws_kubernetes_token_request"] = schemas.Providers["registry.terraform.io/hashicorp/kubernetes"].Ephemeral["kubernetes_token_request_v1"]
	peers["aws_kubernetes_certificate_signing_request"] = schemas.Providers["registry.terraform.io/hashicorp/kubernetes"].Ephemeral["kubernetes_certificate_signing_request_v1"]
	equal(w, "the peers' blocks", len(peers), 12)
	for name, peer := range peers {
		ours := schemas.Providers[provider.Address].Ephemeral[strings.Replace(name, "aws_", "mayfly_", 1)].Block
		equal(w, name+"'s blocks", slices.Sorted(maps.Keys(ours.Blocks)), slices.Sorted(maps.Keys(peer.Block.Blocks)))
		for attribute, theirs := range peer.Block.Attributes {
			equal(w, name+"."+attribute, string(ours.Attributes[attribute].Type), string(theirs.Type))
			equal(w, name+"."+attribute+" is newly required", ours.Attributes[attribute].Required && !theirs.Required, false)
		}
	}
}

func TestPeerResourcesMoveWithoutRotating(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		// The peer stores this in state, so it becomes a marker only after the move.
		password := "m" + rand.Text()
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("prod/shop/admin")})
		w.configure(`
			resource "aws_secretsmanager_secret_version" "admin" {
			  secret_id     = "prod/shop/admin"
			  secret_string = %[1]q
			}
			resource "aws_ssm_parameter" "it" {
			  name        = "/it"
			  type        = "SecureString"
			  description = "kept"
			  value       = %[1]q
			  tags        = { app = "shop" }
			}`, password)
		w.apply()

		w.useExample("generated-password")
		w.setEnv("TF_VAR_value", password)
		w.write("moved.tf", `
			variable "value" { ephemeral = true }
			resource "mayfly_ssm_parameter" "it" {
			  name        = "/it"
			  description = "kept"
			  value_wo    = var.value
			  tags        = { app = "shop" }
			}
			moved {
			  from = aws_ssm_parameter.it
			  to   = mayfly_ssm_parameter.it
			}
			moved {
			  from = aws_secretsmanager_secret_version.admin
			  to   = mayfly_secretsmanager_secret_version.admin
			}`)
		w.apply().has("1 to add, 1 to change, 0 to destroy")
		equal(w, "the password", w.liveSecret("prod/shop/admin"), password)
		equal(w, "the Secret", w.kubeData("admin"), data{"password": password})
		equal(w, "the parameter's version", w.describeParameter("/it").Version, 1)

		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate.backup")))
		w.secret(password)
		w.planIsEmpty()
		w.destroy()
		equal(w, "the parameter after destroy", w.liveParameter("/it"), "")
	})
}
