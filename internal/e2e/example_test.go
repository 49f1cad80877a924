//go:build acceptance

package e2e

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	smtypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/sandbox"
)

// completeExamples has a test for each folder of examples/complete, except
// those that a test of their own names.
var completeExamples = map[string]func(*world){
	"database-password":        databasePasswordExample,
	"follow-rotation":          followRotationExample,
	"shared-kubernetes-secret": sharedKubernetesSecretExample,
	"tls-key":                  tlsKeyExample,
	"unprivileged-plan":        unprivilegedPlanExample,

	"json-key-to-ssm": func(w *world) {
		password := w.marker()
		w.putSecret("prod/shop/db", toJSON(data{"password": password, "user": w.marker()}))
		w.apply()
		equal(w, "the parameter", w.liveParameter("/prod/shop/db-password"), password)
	},

	"generated-password": func(w *world) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("prod/shop/admin")})
		w.Account.Lag()
		w.apply()
		password := w.liveSecret("prod/shop/admin")
		equal(w, "the length", len(password), 40)
		equal(w, "the Secret", w.kubeData("admin"), data{"password": password})

		w.loseState()
		w.apply()
		equal(w, "the password after the state was lost", w.liveSecret("prod/shop/admin"), password)
		equal(w, "the Secret after the state was lost", w.kubeData("admin"), data{"password": password})
	},

	"rolling-deployment": func(w *world) {
		w.rotateCredentialsFile()
		w.rotateTLS()
		w.apply()
		before := w.podTemplate()
		w.output(before).has(`"secretRef":{"name":"credentials"`, `"secretName":"tls"`)

		credentials := w.rotateCredentialsFile()
		tlsRevision := w.kubeSecret("tls").Annotations[revisionAnnotation]
		w.apply().has("2 changed")
		equal(w, "the Secret", w.kubeData("credentials"), credentials)
		w.output(w.podTemplate()).has(w.kubeSecret("credentials").Annotations[revisionAnnotation], tlsRevision)
		differs(w, "the pod template", w.podTemplate(), before)

		// A rotation that is taken back before the apply rolls nothing.
		before = w.podTemplate()
		file := w.readFile("credentials.env")
		w.rotateCredentialsFile()
		w.plan()
		w.write("credentials.env", file)
		w.applySaved()
		equal(w, "the pod template", w.podTemplate(), before)
	},

	"immutable-secrets": func(w *world) {
		w.rotateCredentialsFile()
		w.rotateTLS()
		w.apply()
		before := w.podTemplate()

		pair := w.rotateTLS()
		w.KubeTap.Forget()
		w.apply().has("1 added, 1 changed, 1 destroyed")
		var writes []string
		for _, call := range w.KubeTap.Calls("") {
			if call.Operation != "kubernetes:GET" {
				writes = append(writes, call.Operation)
			}
		}
		equal(w, "the order of writes", writes, []string{"kubernetes:POST", "kubernetes:PATCH", "kubernetes:DELETE"})
		secrets := w.kubeSecrets()
		equal(w, "Secrets", len(secrets), 2)
		equal(w, "the new key", string(secrets[1].Data["tls.key"]), pair.Key)
		w.output(before).has(secrets[0].Name).lacks(secrets[1].Name)
		w.output(w.podTemplate()).has(secrets[0].Name, secrets[1].Name)
	},

	"ssm-path": func(w *world) {
		want := data{"API_KEY": w.putParameter("/prod/shop/api-key", w.marker()), "DB_READ_HOST": w.putParameter("/prod/shop/db/read-host", w.marker())}
		w.putParameter("/prod/shopping/other", w.marker())
		w.apply()
		equal(w, "the Secret", w.kubeData("shop"), want)
	},

	"files": func(w *world) {
		want := data{"PASSWORD": w.marker() + " $HOME", "KEY": "one\n" + w.marker(), "keystore.p12": w.secret("\x30\x82\xff\x00" + w.marker())}
		// As PowerShell saves it.
		text := "\ufeff# shop\r\nexport PASSWORD='" + want["PASSWORD"] + "'\r\nKEY=\"" + strings.ReplaceAll(want["KEY"], "\n", "\r\n") + "\"\r\n"
		w.write("shop.env", w.secret(string(must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))))))
		w.write("keystore.p12", want["keystore.p12"])
		w.apply()
		equal(w, "the Secret", w.kubeData("shop"), want)
	},

	"tagged-secrets": func(w *world) {
		tagged := func(name, app, stage string) string {
			value := w.marker()
			w.createSecret(secretsmanager.CreateSecretInput{Name: &name, SecretString: &value, Tags: []smtypes.Tag{
				{Key: new("app"), Value: &app}, {Key: new("stage"), Value: &stage},
			}})
			return value
		}
		want := data{"SHOP_DB": tagged("shop/db", "shop", "prod"), "STRIPE_KEY": tagged("stripe-key", "shop", "prod")}
		// AWS's filters match both of these as well.
		tagged("longer", "shopping", "production")
		tagged("swapped", "prod", "shop")
		w.apply()
		equal(w, "the Secret", w.kubeData("shop"), want)
	},

	"layers": func(w *world) {
		want := data{"A": w.putParameter("/shared/a", w.marker()), "B": w.putSecret("prod/shop/b", w.marker()), "C": w.putSecret("prod/shop/c", w.marker())}
		w.putParameter("/shared/b", w.marker())
		w.putParameter("/shared/c", w.marker())
		w.apply()
		equal(w, "the Secret", w.kubeData("shop"), want)

		want["C"] = w.marker()
		w.write("overrides.env", "C="+want["C"])
		w.apply()
		equal(w, "the Secret with overrides", w.kubeData("shop"), want)
	},

	"ecr-pull-secret": func(w *world) {
		w.unsetEnv("KUBE_CONFIG_PATH")
		w.setEnv("TF_VAR_cluster_name", sandbox.EKSClusterName)
		w.apply()
		w.putKubeData("ecr", data{".dockerconfigjson": `{"auths": {}}`})
		w.ageState(7 * time.Hour)
		w.apply().has(oneUpdate, "due for rotation")
		var config struct {
			Auths map[string]struct{ Username, Password, Auth string }
		}
		w.ok(json.Unmarshal(w.kubeSecret("ecr").Data[".dockerconfigjson"], &config))
		login := config.Auths[w.Account.ID+".dkr.ecr.us-east-1.amazonaws.com"]
		equal(w, "auth", login.Auth, base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password)))
		for password, want := range map[string]int{login.Password: http.StatusOK, "wrong": http.StatusUnauthorized} {
			request, reply := httptest.NewRequestWithContext(w.Context(), http.MethodGet, "/v2/", nil), httptest.NewRecorder()
			request.SetBasicAuth(login.Username, password)
			w.Account.ServeHTTP(reply, request)
			equal(w, "the registry's answer", reply.Code, want)
		}
	},

	"cluster-to-ssm": func(w *world) {
		password := w.marker()
		w.putKubeData("db-superuser", data{"password": password})
		w.apply()
		equal(w, "the parameter", w.liveParameter("/prod/db/superuser-password"), password)
	},
}

var testedElsewhere = []string{"cognito-rotation", "cognito-to-ssm", "social-sign-in", "eks-split-roles", "iam-access-key", "json-secret", "provider-from-secret", "rds-password", "terraform-test"}

const revisionAnnotation = "mayfly.terraform.local/revision"

func (w *world) rotateCredentialsFile() data {
	credentials := data{"DB_USER": "shop", "DB_PASSWORD": w.marker()}
	w.write("credentials.env", w.secret("DB_USER=shop\nDB_PASSWORD="+credentials["DB_PASSWORD"]+"\n"))
	return credentials
}

func (w *world) rotateTLS() sandbox.KeyPair {
	pair := must(sandbox.SelfSigned("shop.example"))
	w.putSecret("prod/shop/tls/tls.crt", pair.Certificate)
	w.putSecret("prod/shop/tls/tls.key", w.secret(pair.Key))
	return pair
}

func (w *world) podTemplate() string {
	var deployment struct {
		Spec struct{ Template json.RawMessage }
	}
	w.ok(json.Unmarshal(w.kube("GET", "/apis/apps/v1/NS/deployments/shop", ""), &deployment))
	return string(deployment.Spec.Template)
}

func TestCompleteExamples(t *testing.T) {
	slow(t)
	t.Parallel()
	for _, folder := range must(os.ReadDir(filepath.Join(stack.Root, "examples/complete"))) {
		name := folder.Name()
		if slices.Contains(testedElsewhere, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			test, ok := completeExamples[name]
			if !ok {
				t.Fatal("this example has no test")
			}
			onBoth(t, func(w *world) {
				w.useExample(name)
				test(w)
				w.planIsEmpty()
				w.auditsClean()
			})
		})
	}
}

func TestTerraformTestExample(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.useExample("terraform-test")
		w.run("test").has("3 passed, 0 failed")
		equal(w, "Secrets left", len(w.kubeSecrets()), 0)

		w.write("tests/seed/main.tf", strings.Replace(w.readFile("tests/seed/main.tf"), "made-up", "wrong", 1))
		w.fails("test").has("API_KEY is not the parameter's value.")
	})
}

func TestReplacedAppClientIsFollowedInTheSameApply(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		for range 2 {
			client := w.newAppClient(true)
			// terraform_data stands for a client whose ID is unknown until it is replaced.
			w.configure(`
				resource "terraform_data" "client" {
				  input            = { pool = %q, id = %q }
				  triggers_replace = %[2]q
				}
				ephemeral "mayfly_cognito_user_pool_client" "it" {
				  user_pool_id = terraform_data.client.output.pool
				  client_id    = terraform_data.client.output.id
				}
				resource "mayfly_ssm_parameter" "it" {
				  name     = "/it"
				  value_wo = ephemeral.mayfly_cognito_user_pool_client.it.client_secret
				}`, client.pool, client.id)
			w.apply()
			equal(w, "the parameter", w.liveParameter("/it"), client.secret)
		}
	})
}
