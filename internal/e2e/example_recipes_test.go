//go:build acceptance

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"golang.org/x/crypto/bcrypt"
)

func (w *world) useRecipe(name string) {
	w.ok(w.workspace.Copy(filepath.Join(stack.Root, "examples/recipes", name)))
}

// recipes has a test for each folder of examples/recipes, but "by-name", which needs the peer.
var recipes = map[string]func(*world){
	"htpasswd": func(w *world) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("prod/shop/admin")})
		w.apply()
		hash := w.secret(strings.TrimPrefix(w.kubeData("basic-auth")["auth"], "admin:"))
		w.ok(bcrypt.CompareHashAndPassword([]byte(hash), []byte(w.secret(w.liveMembers("prod/shop/admin")["password"]))))
	},

	"random": func(w *world) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("prod/shop/keys")})
		w.apply()
		keys := w.liveMembers("prod/shop/keys")
		equal(w, "the keys' form", regexp.MustCompile(`^[0-9a-f]{64} \w{24}$`).MatchString(w.secret(keys["cookie"])+" "+w.secret(keys["webhook"])), true)
	},

	"template": func(w *world) {
		password := w.marker()
		w.putSecret(dbSecret, toJSON(data{"password": password}))
		w.apply()
		equal(w, "the file", w.kubeData("config")["shop.ini"], "[database]\npassword = "+password+"\n")
	},

	"remote-state": func(w *world) {
		want := data{"password": w.marker()}
		arn := w.createSecret(secretsmanager.CreateSecretInput{Name: new(dbSecret), SecretString: new(toJSON(want))})
		w.write("database/main.tf", `output "db_secret_arn" { value = "`+arn+`" }`)
		w.run("-chdir=database", "apply", "-auto-approve")
		w.apply()
		equal(w, "the Secret", w.kubeData("db"), want)
	},

	"module": func(w *world) {
		// This value does reach state, so it is no marker.
		password, after := w.putParameter("/prod/shop/cache-password", "before-the-move"), w.readFile("main.tf")
		w.write("main.tf", "module \"cache\" {\n source = \"./cache\"\n namespace = var.namespace\n password = \""+password+"\"\n}")
		w.apply()
		uid := w.kubeSecret("cache").UID
		w.write("main.tf", after)
		w.apply().has("has moved to mayfly_kubernetes_secret.cache", "0 added", "0 destroyed")
		equal(w, "the Secret's UID", w.kubeSecret("cache").UID, uid)
		equal(w, "the Secret", w.kubeData("cache"), data{"password": password})
	},
}

func TestRecipes(t *testing.T) {
	slow(t)
	t.Parallel()
	for _, folder := range must(os.ReadDir(filepath.Join(stack.Root, "examples/recipes"))) {
		if name := folder.Name(); name != "by-name" && name != "certificate" {
			t.Run(name, func(t *testing.T) {
				onBoth(t, func(w *world) {
					w.useRecipe(name)
					recipes[name](w)
					w.planIsEmpty()
					w.auditsClean()
				})
			})
		}
	}
}

// The release of hashicorp/tls that can be installed has no write-only keys, so the recipe can only be validated up to those.
func TestCertificateRecipeLacksOnlyANewerProvider(t *testing.T) {
	w := alone(t)
	w.useRecipe("certificate")
	w.init()
	printed, _ := w.workspace.Run(w.Context(), "validate", "-json")
	var result struct{ Diagnostics []struct{ Detail string } }
	w.ok(json.Unmarshal([]byte(printed), &result))
	equal(w, "the number of errors", len(result.Diagnostics), 3)
	for _, problem := range result.Diagnostics {
		w.output(problem.Detail).has(`"private_key_pem`)
	}
}
