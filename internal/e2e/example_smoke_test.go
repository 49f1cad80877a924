//go:build acceptance

package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox"
)

func TestSmokeTestExampleNeedsExactlyItsPolicyAndLeavesNothing(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.ok(w.workspace.Copy(filepath.Join(stack.Root, "examples/smoke-test")))
		w.unsetEnv("KUBE_CONFIG_PATH")
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("mayfly-smoke-test")})
		w.run("test", "-var=with_secret=true", "-var=eks_cluster="+sandbox.EKSClusterName).has("3 passed, 0 failed")

		used := map[string]bool{}
		for _, call := range w.AWSTap.Calls("") {
			used[call.Operation] = true
			if call.Operation == "ssm:PutParameter" && bytes.Contains(call.Body, []byte(`"Tags"`)) {
				used["ssm:AddTagsToResource"] = true
			}
		}
		var policy struct{ Statement []struct{ Action []string } }
		w.ok(json.Unmarshal([]byte(w.readFile("iam-policy.json")), &policy))
		var allowed []string
		for _, statement := range policy.Statement {
			allowed = append(allowed, statement.Action...)
		}
		equal(w, "the actions used", slices.Sorted(maps.Keys(used)), slices.Sorted(slices.Values(allowed)))
		equal(w, "Secrets left", len(w.kubeSecrets()), 0)
		for pages := ssm.NewDescribeParametersPaginator(w.ssm(), nil); pages.HasMorePages(); {
			equal(w, "parameters left", len(must(pages.NextPage(w.Context())).Parameters), 0)
		}

		// With no options it needs neither a secret nor a cluster, and a wrong copy fails it.
		if w.isTerraform() {
			w.run("test").has("3 passed, 0 failed")
			const copying = "value_wo = ephemeral.mayfly_ssm_parameter.password.value"
			w.write("main.tf", strings.Replace(w.readFile("main.tf"), copying, `value_wo = "wrong"`, 1))
			w.fails("test").has("The parameter does not hold the password.")
		}
	})
}
