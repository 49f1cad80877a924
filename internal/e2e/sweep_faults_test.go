//go:build acceptance

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// remoteCall is one kind of call, and a way to make the provider make it.
type remoteCall struct {
	name, operation, permission string
	// arrange returns the step that makes the call, on a provider of the test's choice.
	arrange func(*world) func(context.Context, *providertest.Provider) error
}

func opening(name string, arrange func(*world) string) func(*world) func(context.Context, *providertest.Provider) error {
	return func(w *world) func(context.Context, *providertest.Provider) error {
		arguments := arrange(w)
		return func(ctx context.Context, p *providertest.Provider) error {
			_, err := p.Open(ctx, name, arguments)
			return err
		}
	}
}

// sinkStep arranges a sink for "create", "update" or "destroy".
func sinkStep(kind sinkKind, step string) func(*world) func(context.Context, *providertest.Provider) error {
	return func(w *world) func(context.Context, *providertest.Provider) error {
		kind.prepare(w)
		sink := &providertest.Steps{Provider: w.inProcess(""), Name: kind.name}
		config := func() string { return fmt.Sprintf(kind.json, w.marker(), w.Namespace) }
		if step != "create" {
			must(sink.Apply(w.Context(), config()))
		}
		next := config()
		return func(ctx context.Context, p *providertest.Provider) (err error) {
			if sink.Provider = p; step == "destroy" {
				_, err = sink.Destroy(ctx)
			} else {
				_, err = sink.Apply(ctx, next)
			}
			return err
		}
	}
}

func remoteCalls() []remoteCall {
	kubernetes, parameter, version := sinkKinds[0], sinkKinds[1], sinkKinds[2]
	calls := []remoteCall{
		{"list secrets", "secretsmanager:ListSecrets", "secretsmanager:ListSecrets", opening("secretsmanager_secrets", catalogue["secretsmanager_secrets"].arrange)},
		{"parameters by name", "ssm:GetParameters", "ssm:GetParameters", opening("ssm_parameters", func(w *world) string {
			w.putParameter("/a", w.marker())
			return `{"names": ["/a"]}`
		})},
		{"create Secret", "kubernetes:POST", `verb "create"`, sinkStep(kubernetes, "create")},
		{"update Secret", "kubernetes:PATCH", `verb "patch"`, sinkStep(kubernetes, "update")},
		{"delete Secret", "kubernetes:DELETE", `verb "delete"`, sinkStep(kubernetes, "destroy")},
		{"create parameter", "ssm:PutParameter", "ssm:PutParameter", sinkStep(parameter, "create")},
		{"list parameter tags", "ssm:ListTagsForResource", "ssm:ListTagsForResource", sinkStep(parameter, "destroy")},
		{"delete parameter", "ssm:DeleteParameter", "ssm:DeleteParameter", sinkStep(parameter, "destroy")},
		{"describe secret", "secretsmanager:DescribeSecret", "secretsmanager:DescribeSecret", sinkStep(version, "create")},
		{"write secret", "secretsmanager:PutSecretValue", "secretsmanager:PutSecretValue", sinkStep(version, "update")},
		{"write keys of a Secret", "kubernetes:PATCH", `verb "patch"`, sinkStep(sinkKinds[4], "update")},
	}
	for name, entry := range catalogue {
		if entry.operation != "" {
			calls = append(calls, remoteCall{name, entry.operation, entry.permission, opening(name, entry.arrange)})
		}
	}
	return calls
}

// onEachCall runs a test for each kind of call. Most of their time is backoff,
// so they all run at once, whatever -parallel says.
func onEachCall(t *testing.T, test func(w *world, call remoteCall, run func(providerBlock string) error)) {
	t.Helper()
	t.Parallel()
	var group sync.WaitGroup
	for _, call := range remoteCalls() {
		group.Go(func() {
			t.Run(call.name, func(t *testing.T) {
				w := newWorld(t, "")
				step := call.arrange(w)
				test(w, call, func(extra string) error { return step(w.Context(), w.inProcess(extra)) })
			})
		})
	}
	group.Wait()
}

func TestFiveFailuresInARowAreSurvived(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]tap.Fault{"throttle": tap.Throttle, "500": tap.Crash, "reset": tap.Reset} {
		t.Run(name, func(t *testing.T) {
			onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
				server := w.tapOf(call.operation)
				server.Forget()
				server.Inject(call.operation, 5, fault)
				if err := run(""); call.operation == "lambda:Invoke" && name != "throttle" {
					w.refusal(err).has(`Cannot invoke function "echo"`)
					equal(w, "invocations that may have run", len(server.Calls(call.operation)), 1)
				} else {
					w.ok(err)
					equal(w, "more than five calls", len(server.Calls(call.operation)) > 5, true)
				}
			})
		})
	}
}

func TestSilentEndpointEndsAtTheTimeout(t *testing.T) {
	onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
		if call.operation == "lambda:Invoke" {
			run = func(string) error {
				_, err := w.inProcess(`"timeout": "1h"`).Open(w.Context(), call.name, `{"function_name": "echo", "payload": "1", "timeout": "2s"}`)
				return err
			}
		}
		w.tapOf(call.operation).Inject(call.operation, tap.Always, tap.Silence)
		w.refusal(run(`"timeout": "2s"`)).has("Cannot ", "the timeout of 2s")
	})
}

func TestClosedPortIsReportedLongBeforeTheTimeout(t *testing.T) {
	onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
		if call.operation == "oauth2:Token" {
			w.AWSURL = w.closedPort("http")
			step := call.arrange(w)
			run = func(extra string) error { return step(w.Context(), w.inProcess(extra)) }
		}
		w.AWSURL, w.KubeURL = w.closedPort("http"), w.closedPort("https")
		// Had it taken 10 seconds, the error would be that of the timeout.
		w.refusal(run(`"timeout": "10s"`)).has("connection refused", "Check the address").lacks("timeout")
	})
}

func TestBrokenReplyIsAnErrorAndNeverAnEmptyValue(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, fault := range map[string]tap.Fault{
		"truncated": tap.Truncate, "cut short": tap.Garble, "empty": tap.Reply(""), "HTML": tap.Reply("<html>Sign in to the proxy</html>"), "no members": tap.Reply("{}"),
	} {
		t.Run(name, func(t *testing.T) {
			onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
				w.tapOf(call.operation).Inject(call.operation, tap.Always, fault)
				// A batch's silence about a secret is followed by a single read.
				w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, fault)
				err := run(`"max_retries": 1`)
				// These are the true replies of a delete, and of a function that returns {}.
				if (call.operation == "ssm:DeleteParameter" && (name == "empty" || name == "no members")) || (call.operation == "lambda:Invoke" && name == "no members") {
					w.ok(err)
				} else if said := w.refusal(err); !strings.Contains(said.text, "malformed") {
					said.has("The connection broke")
				}
			})
		})
	}
}

func TestDeniedCallNamesTheRightThatItNeeds(t *testing.T) {
	onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
		w.tapOf(call.operation).Inject(call.operation, tap.Always, tap.Refuse(http.StatusForbidden, "AccessDeniedException", "you cannot do that"))
		w.refusal(run("")).has(call.permission)
	})
}

func TestServerThatEchoesTheRequestRevealsNothingAndIsStillHeard(t *testing.T) {
	onEachCall(t, func(w *world, call remoteCall, run func(string) error) {
		w.tapOf(call.operation).Inject(call.operation, tap.Always, tap.Echo)
		w.refusal(run(fmt.Sprintf(`"assume_role_with_web_identity": [{"role_arn": %q, "web_identity_token": %q}]`, w.RoleARN("ci"), w.marker()))).has("policy says no")
	})
}

func TestWebIdentityTokenIsNotEchoed(t *testing.T) {
	w := alone(t)
	w.AWSTap.Inject("", tap.Always, tap.Echo)
	p := w.inProcess(fmt.Sprintf(`"assume_role_with_web_identity": [{"role_arn": %q, "web_identity_token": %q}]`, w.RoleARN("ci"), w.marker()))
	w.openFails(p, "sts_credentials", "{}").has("Cannot assume role", "policy says no")
}

func TestInterruptEndsEveryCallThatHangs(t *testing.T) {
	t.Parallel()
	for _, call := range remoteCalls() {
		t.Run(call.name, func(t *testing.T) {
			w := alone(t)
			step, p := call.arrange(w), w.inProcess(`"timeout": "1h"`)
			w.tapOf(call.operation).Inject(call.operation, tap.Always, func(x tap.Exchange) {
				must(p.Server.StopProvider(w.Context(), &tfprotov6.StopProviderRequest{}))
				tap.Silence(x)
			})
			w.refusal(step(w.Context(), p)).has("interrupted")
		})
	}
}

func TestCtrlCEndsARunThatHangs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command, operation string
		wholeGroup         bool // as a terminal signals; a CI runner may signal only the CLI
	}{
		"plan":                 {"plan", "secretsmanager:GetSecretValue", false},
		"apply while planning": {"apply -auto-approve", "secretsmanager:GetSecretValue", true},
		"apply while writing":  {"apply -auto-approve", "kubernetes:POST", false},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.putSecret("prod/shop/db", toJSON(data{"password": w.marker()}))
				w.useExample("json-secret")
				w.init()
				var console bytes.Buffer
				cli := w.workspace.Command(w.Context(), strings.Fields(c.command)...)
				cli.Stdout, cli.Stderr = &console, &console
				started := make(chan int, 1)
				w.tapOf(c.operation).Inject(c.operation, 1, func(x tap.Exchange) {
					_ = syscall.Kill(<-started, syscall.SIGINT)
					tap.Silence(x)
				})
				w.ok(cli.Start())
				target, notice := cli.Process.Pid, "Interrupt received"
				if c.wholeGroup {
					// The provider hears it too, and may end the run before the CLI says so.
					target, notice = -target, "The operation was interrupted"
				}
				started <- target
				w.refusal(errors.Join(cli.Wait(), errors.New(console.String()))).has("exit status 1", notice).lacks("timeout")
			})
		})
	}
}

func TestKindsOfFailureAreToldApart(t *testing.T) {
	w := alone(t)
	for _, name := range []string{"it", "deleted", "locked", "denied"} {
		w.putSecret(name, w.marker())
		w.putParameter(name, w.marker())
	}
	must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("deleted")}))
	w.Account.Withhold("locked", "DecryptionFailure")
	w.Account.Withhold("denied", "AccessDeniedException")
	p := w.inProcess("")

	for _, c := range []struct {
		resource, arguments, want string
		missing                   bool
	}{
		{"secretsmanager_secret_version", `"secret_id": "absent"`, "It does not exist.", true},
		{"secretsmanager_secret_version", `"secret_id": "it", "version_stage": "AWSPENDING"`, "no such version, stage or label", true},
		{"secretsmanager_secret_version", `"secret_id": "deleted"`, "scheduled for deletion", false},
		{"secretsmanager_secret_version", `"secret_id": "locked"`, "cannot be decrypted", false},
		{"secretsmanager_secret_version", `"secret_id": "denied"`, "Access is denied.", false},
		{"ssm_parameter", `"name": "absent"`, "It does not exist.", true},
		{"ssm_parameter", `"name": "it:7"`, "no such version, stage or label", true},
		{"ssm_parameter", `"name": "denied"`, "Access is denied.", false},
		{"kubernetes_secret", `"name": "absent"`, "It does not exist.", true},
	} {
		w.openFails(p, c.resource, "{%s}", c.arguments).has(c.want)
		if c.missing {
			equal(w, "exists", w.open(p, c.resource, `{%s, "allow_missing": true}`, c.arguments).Get("exists"), "false")
		} else {
			w.openFails(p, c.resource, `{%s, "allow_missing": true}`, c.arguments).has(c.want)
		}
	}

	// A 404 from something that is not an API server says nothing of the Secret.
	w.KubeTap.Inject("", 1, tap.Refuse(http.StatusNotFound, "", "no such route"))
	w.openFails(p, "kubernetes_secret", `{"name": "it", "allow_missing": true}`).has("Check that `host`")
	w.openFails(p, "kms_secrets", `{"secret": [{"name": "a", "payload": %q}]}`, w.encrypt(w.marker())).has(`Cannot decrypt "a"`, "`context` matches")

	w.Account.SetFunction("broken", func([]byte) ([]byte, bool) {
		return []byte(toJSON(data{"errorType": "Runtime.KeyError", "errorMessage": w.secrets[0]})), true
	})
	w.openFails(p, "lambda_invocation", `{"function_name": "broken", "payload": "{}", "log_type": "Tail"}`).has("errorType Runtime.KeyError")
}
