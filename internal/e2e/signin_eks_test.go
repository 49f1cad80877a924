//go:build acceptance

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/aws-iam-authenticator/pkg/token"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/awsfront"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// creators returns who created the namespace's Secrets and ConfigMaps, as the API server saw it.
func (w *world) creators() []string {
	users := map[string]bool{}
	for line := range bytes.Lines(must(os.ReadFile(stack.Cluster.AuditLog))) {
		var event struct {
			User      struct{ Username string }
			ObjectRef struct{ Namespace string }
		}
		if json.Unmarshal(line, &event) == nil && event.ObjectRef.Namespace == w.Namespace {
			users[event.User.Username] = true
		}
	}
	return slices.Sorted(maps.Keys(users))
}

// actAs puts a role's session credentials in the environment.
func (w *world) actAs(role string) {
	session := w.open(w.inProcess(""), "sts_credentials", `{"role_arn": %q}`, w.RoleARN(role))
	w.setEnv("AWS_ACCESS_KEY_ID", session.Get("access_key"))
	w.setEnv("AWS_SECRET_ACCESS_KEY", session.Get("secret_key"))
	w.setEnv("AWS_SESSION_TOKEN", session.Get("token"))
}

func (w *world) useEKSExample() {
	w.unsetEnv("KUBE_CONFIG_PATH")
	w.useExample("eks-split-roles")
	w.setEnv("TF_VAR_cluster_name", sandbox.EKSClusterName)
	w.grant("reader", "get", "list")
	w.grant("deployer", "*")
}

func TestPlanSavedUnderOneRoleIsAppliedUnderAnother(t *testing.T) {
	slow(t)
	t.Parallel()
	t.Run("by role_arn", func(t *testing.T) {
		onBoth(t, func(w *world) {
			w.useEKSExample()
			w.setEnv("TF_VAR_plan_role_arn", w.RoleARN("reader"))
			w.setEnv("TF_VAR_apply_role_arn", w.RoleARN("deployer"))
			w.plan()
			w.applySaved().has("2 added")
			equal(w, "who wrote", w.creators(), []string{w.RoleARN("deployer")})
			w.planIsEmpty()
			w.auditsClean()

			// What the EKS guide says that a role cannot plan without reading Secrets.
			w.setEnv("TF_VAR_plan_role_arn", w.RoleARN("stranger"))
			w.plan("-target=helm_release.shop").has("helm_release.shop will be created")
		})
	})
	t.Run("by ambient credentials", func(t *testing.T) {
		onBoth(t, func(w *world) {
			w.useEKSExample()
			w.actAs("reader")
			w.plan()
			w.actAs("deployer")
			w.applySaved().has("2 added")
			equal(w, "who wrote", w.creators(), []string{w.RoleARN("deployer")})
		})
	})
}

func TestReadOnlyRolePlansOurSinkAndAPrivilegedOneAppliesIt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.grant("deployer", "get", "create", "patch", "delete")
		w.declareSecret("", "data_wo = { key = var.value }")
		w.write("provider.tf", fmt.Sprintf(`
			provider "mayfly" {
			  kubernetes {
			    eks {
			      name     = "sandbox"
			      role_arn = terraform.applying ? %q : %q
			    }
			  }
			}`, w.RoleARN("deployer"), w.RoleARN("stranger")))
		w.setValue()
		w.apply()
		value := w.setValue()
		w.plan().has(oneUpdate, `Grant this user the RBAC verb "get" on "secrets"`)
		w.applySaved()
		equal(w, "the Secret", w.kubeData("it"), data{"key": value})

		// What the EKS guide warns of: Terraform's terraform.applying is false in a destroy.
		if w.isTerraform() {
			w.fails("destroy", "-auto-approve").has(w.RoleARN("stranger"))
		} else {
			w.destroy()
		}
	})
}

// The API server remembers a good token for 10 seconds, so the pause is
// longer than that and a session together.
const (
	sessionLife = 5 * time.Second
	longPause   = 17 * time.Second
)

func TestApplyOutlastsItsCredentials(t *testing.T) {
	slow(t)
	const config = `
		provider "mayfly" {
		  assume_role { role_arn = %q }
		  kubernetes {
		    eks { name = "sandbox" }
		  }
		}
		ephemeral "mayfly_eks_cluster_connection" "it" { name = "sandbox" }
		locals { eks = ephemeral.mayfly_eks_cluster_connection.it }
		provider "helm" {
		  kubernetes = { host = local.eks.host, cluster_ca_certificate = local.eks.cluster_ca_certificate, %s }
		}
		provider "kubernetes" {
		  host                   = local.eks.host
		  cluster_ca_certificate = local.eks.cluster_ca_certificate
		  %s
		}
		resource "mayfly_kubernetes_secret" "early" {
		  metadata {
		    name      = "early"
		    namespace = var.namespace
		  }
		}
		# The test holds this write up.
		resource "mayfly_ssm_parameter" "pause" {
		  name     = "/pause"
		  value_wo = mayfly_kubernetes_secret.early.revision
		}
		resource "mayfly_kubernetes_secret" "late" {
		  metadata {
		    name      = "late"
		    namespace = var.namespace
		  }
		  depends_on = [mayfly_ssm_parameter.pause]
		}
		resource "kubernetes_config_map_v1" "late" {
		  metadata {
		    name      = "late"
		    namespace = var.namespace
		  }
		  depends_on = [mayfly_ssm_parameter.pause]
		}
		resource "helm_release" "late" {
		  name       = "shop"
		  namespace  = var.namespace
		  chart      = "./chart"
		  depends_on = [mayfly_ssm_parameter.pause]
		}`
	start := func(w *world, helm, kubernetes string) {
		w.useEKSExample()
		w.configure(config, w.RoleARN("deployer"), helm, kubernetes)
		w.plan()
		w.Account.ShortenSessions(sessionLife)
		w.AWSTap.Inject("ssm:PutParameter", 1, func(x tap.Exchange) {
			x.Pass()
			time.Sleep(longPause)
		})
	}
	t.Parallel()
	t.Run("exec", func(t *testing.T) {
		onBoth(t, func(w *world) {
			start(w, "exec = local.eks.exec", `exec {
			  api_version = local.eks.exec.api_version
			  command     = local.eks.exec.command
			  args        = local.eks.exec.args
			  env         = local.eks.exec.env
			}`)
			w.applySaved().has("5 added")
			equal(w, "who wrote", w.creators(), []string{w.RoleARN("deployer")})
		})
	})
	t.Run("token", func(t *testing.T) {
		onBoth(t, func(w *world) {
			start(w, "token = local.eks.token", "token = local.eks.token")
			w.fails("apply", planFile).has("Unauthorized", "with kubernetes_config_map_v1.late", "with helm_release.late", "mayfly_kubernetes_secret.late: Creation complete")
		})
	})
}

func TestVerifierAcceptsTokensInEachPartitionAndForOneClusterOnly(t *testing.T) {
	w := alone(t)
	p := w.inProcess(`"use_fips_endpoint": true`)
	for partition, region := range map[string]string{"aws": "eu-west-1", "aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1"} {
		minted := w.open(p, "eks_cluster_auth", `{"name": "shop", "region": %q}`, region).Get("token")
		identity, err := token.NewVerifier("shop", partition, region).Verify(minted)
		w.ok(err)
		equal(w, "the identity", identity.ARN, w.Admin.ARN)

		_, err = token.NewVerifier("another", partition, region).Verify(minted)
		w.refusal(err).has("the signature does not match")
	}
	equal(w, "calls to AWS", len(w.AWSTap.Calls("")), 0)
}

func TestTokenEndsWithItsCredentials(t *testing.T) {
	w := alone(t)
	w.Account.ShortenSessions(2 * time.Minute)
	p := w.inProcess("")
	role := fmt.Sprintf(`"role_arn": %q`, w.RoleARN("short"))
	sessionEnd := w.open(p, "sts_credentials", "{%s}", role).Get("expires_at")
	equal(w, "the EKS token's end", w.open(p, "eks_cluster_auth", `{"name": "shop", %s}`, role).Get("expires_at"), sessionEnd)
	equal(w, "the RDS token's end", w.open(p, "rds_auth_token", `{"host": "db", "port": 1, "username": "u", %s}`, role).Get("expires_at"), sessionEnd)

	own := must(time.Parse(time.RFC3339, w.open(p, "eks_cluster_auth", `{"name": "shop"}`).Get("expires_at")))
	equal(w, "the life of a user's token", time.Until(own).Round(5*time.Minute), 15*time.Minute)
}

func TestClusterConnection(t *testing.T) {
	w := alone(t)
	p := w.inProcess("")
	connection := w.open(p, "eks_cluster_connection", `{"name": "sandbox"}`)
	equal(w, "the host", connection.Get("host"), w.KubeURL)
	equal(w, "the authority", connection.Get("cluster_ca_certificate"), stack.Cluster.Serving.Certificate)
	w.write("kubeconfig", connection.Get("kubeconfig"))
	w.workspace.CLI = stack.Tool("env", "kubectl")
	w.output(must(w.workspace.Run(w.Context(), "--kubeconfig=kubeconfig", "auth", "whoami"))).has(w.Admin.ARN)

	w.openFails(p, "eks_cluster_connection", `{"name": "typo"}`).has(`Cannot connect to EKS cluster "typo" in us-east-1`, "It does not exist.")
	w.Account.SetCluster("new", awsfront.Cluster{Status: "CREATING"})
	w.openFails(p, "eks_cluster_connection", `{"name": "new"}`).has(`not active: its status is "CREATING"`)

	w.Account.SetCluster("edge", awsfront.Cluster{Status: "UPDATING", Endpoint: w.KubeURL, CACertificate: []byte("pem"), OutpostID: "outpost-id"})
	_, err := token.NewVerifier("outpost-id", "aws", sandbox.Region).Verify(w.open(p, "eks_cluster_connection", `{"name": "edge"}`).Get("token"))
	w.ok(err)

	// A missing cluster is not a missing Secret.
	w.openFails(w.inProcess(`"kubernetes": [{"eks": [{"name": "typo"}]}]`), "kubernetes_secret", `{"name": "x", "allow_missing": true}`).
		has(`Cannot look up EKS cluster "typo"`)
}

func TestExecCarriesTheBlocksWholeIdentity(t *testing.T) {
	w := alone(t)
	user := stack.Keys.User(w.Account.ID, "keyholder")
	w.secret(user.SecretKey)
	w.write("credentials", fmt.Sprintf("[ci]\naws_access_key_id = %s\naws_secret_access_key = %s\n", user.AccessKey, user.SecretKey))
	w.unsetEnv("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_ENDPOINT_URL")
	w.workspace.CLI = stack.Binary

	const noKeys = `"access_key": null, "secret_key": null, `
	for name, c := range map[string]struct{ provider, block, want string }{
		"static keys": {fmt.Sprintf(`"access_key": %q, "secret_key": %q`, user.AccessKey, user.SecretKey), "null", user.ARN},
		"profile":     {noKeys + fmt.Sprintf(`"profile": "ci", "shared_credentials_files": [%q], "shared_config_files": []`, filepath.Join(w.workspace.Dir, "credentials")), "null", user.ARN},
		"role chain":  {fmt.Sprintf(`"assume_role": [{"role_arn": %q}]`, w.RoleARN("first")), toJSON(w.RoleARN("second")), w.RoleARN("second")},
		"web identity": {
			noKeys + fmt.Sprintf(`"assume_role_with_web_identity": [{"role_arn": %q, "web_identity_token": %q}]`, w.RoleARN("ci"), w.marker()), "null", w.RoleARN("ci"),
		},
	} {
		auth := w.open(w.inProcess(c.provider), "eks_cluster_auth", `{"name": "shop", "role_arn": %s}`, c.block)
		equal(w, name+": arguments", auth.Get("exec", "args"), "2")
		w.setEnv("MAYFLY_EXEC_IDENTITY", auth.Get("exec", "env", "MAYFLY_EXEC_IDENTITY"))
		w.setEnv("KUBERNETES_EXEC_INFO", `{"apiVersion": "client.authentication.k8s.io/v1"}`)
		var answer struct {
			APIVersion string
			Status     struct {
				Token               string
				ExpirationTimestamp time.Time
			}
		}
		w.ok(json.Unmarshal([]byte(must(w.workspace.Run(w.Context(), "eks-token", "shop"))), &answer))
		equal(w, name+": identity", must(token.NewVerifier("shop", "aws", sandbox.Region).Verify(answer.Status.Token)).CanonicalARN, c.want)
		equal(w, name+": API version", answer.APIVersion, "client.authentication.k8s.io/v1")
		equal(w, name+": ends early", time.Until(answer.Status.ExpirationTimestamp) <= 14*time.Minute, true)
		equal(w, name+": leaks on disk", len(w.leaks("")), 0)
	}

	w.unsetEnv("MAYFLY_EXEC_IDENTITY")
	_, err := w.workspace.Run(w.Context(), "eks-token", "shop")
	w.refusal(err).has("needs both `args` and `env`")
}

func TestHundredBlocksWithOneRoleCostOneAssumeRole(t *testing.T) {
	onBoth(t, func(w *world) {
		w.putSecret("it", w.marker())
		w.configure(`
			ephemeral "mayfly_secretsmanager_secret_version" "it" {
			  count     = 100
			  secret_id = "it"
			  role_arn  = %q
			}`, w.RoleARN("reader"))
		w.plan()
		equal(w, "AssumeRole calls", len(w.AWSTap.Calls("sts:AssumeRole")), 1)
		reads := w.AWSTap.Calls("secretsmanager:GetSecretValue")
		equal(w, "reads", len(reads), 100)
		equal(w, "the reader", reads[99].Caller, "reader")
	})
}

func TestRDSTokenIsSignedForTheHostPortAndUser(t *testing.T) {
	w := alone(t)
	minted := w.open(w.inProcess(""), "rds_auth_token", `{"host": "db.shop.example", "port": 5432, "username": "app user", "role_arn": %q}`, w.RoleARN("db"))
	address := must(url.Parse("https://" + minted.Get("token")))
	equal(w, "the user", address.Query().Get("DBUser"), "app user")
	equal(w, "the signer", must(stack.Keys.Verify("db.shop.example:5432", address.Query(), nil, "rds-db")).Name, "db")
	_, err := stack.Keys.Verify("db.shop.example:3306", address.Query(), nil, "rds-db")
	w.refusal(err).has("the signature does not match")
}
