//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// startRotation does a rotation function's first step on the secret "shared", and returns the pending version.
func (w *world) startRotation(text string) string {
	return *must(w.secretsManager().PutSecretValue(w.Context(), &secretsmanager.PutSecretValueInput{
		SecretId: new("shared"), SecretString: &text, VersionStages: []string{"AWSPENDING"},
	})).VersionId
}

// secretWriters has each way to write "ours" to the secret "shared", as a resource type and its configuration.
func secretWriters() data {
	return data{
		"secretsmanager_secret_data":    `{"secret_id": "shared", "data_wo": {"key": "ours"}, "data_wo_revision": "1"}`,
		"secretsmanager_secret_version": `{"secret_id": "shared", "secret_string_wo": "{\"key\":\"ours\"}", "secret_string_wo_version": "1"}`,
	}
}

func (w *world) createIn(p *providertest.Provider, name, config string) error {
	resource := providertest.Resource{Type: "mayfly_" + name}
	plan, err := resource.Plan(w.Context(), w.inProcess(""), config, providertest.Options{})
	w.ok(err)
	_, err = resource.Apply(w.Context(), p, plan, config)
	return err
}

// waitsInVain returns the refusal of a write that waits until its timeout. A slow machine gets another try, with a longer one.
func (w *world) waitsInVain(write func(*providertest.Provider) error) output {
	w.Helper()
	for seconds := 5; ; seconds *= 2 {
		refusal := w.refusal(write(w.inProcess(fmt.Sprintf(`"timeout": "%ds"`, seconds))))
		if seconds >= 20 || !strings.Contains(refusal.text, "No answer came within") {
			return refusal
		}
	}
}

func TestWriteFailsUntouchedWhileARotationIsPending(t *testing.T) {
	t.Parallel()
	for name, config := range secretWriters() {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			arn, pending := w.sharedSecret(`{"password": "old"}`), w.startRotation(`{"password": "new"}`)
			w.waitsInVain(func(p *providertest.Provider) error { return w.createIn(p, name, config) }).
				has("--secret-id " + arn + " --version-stage AWSPENDING --remove-from-version-id " + pending).lacks("may have landed")
			equal(w, "puts", len(w.AWSTap.Calls(putValue)), 0)
		})
	}
}

func TestWriteWaitsForARotationAndKeepsItsResult(t *testing.T) {
	t.Parallel()
	for _, startsAt := range []string{"secretsmanager:DescribeSecret", putValue} {
		t.Run(startsAt, func(t *testing.T) {
			w := alone(t)
			arn, old := w.sharedSecret(`{"password": "old"}`), w.currentVersion()
			w.AWSTap.Inject(startsAt, 1, func(x tap.Exchange) {
				pending := w.startRotation(`{"password": "new"}`)
				// The rotation finishes once the writer has looked at it twice.
				w.AWSTap.Inject("secretsmanager:ListSecretVersionIds", 1, tap.Exchange.Pass)
				w.AWSTap.Inject("secretsmanager:ListSecretVersionIds", 1, func(x tap.Exchange) {
					w.moveCurrent(old, pending)
					x.Pass()
				})
				x.Pass()
			})
			must(w.setMember(w.newProcess(), arn, "key", "ours"))
			equal(w, "members", w.sharedMembers(), data{"password": "new", "key": "ours"})
		})
	}
}

func TestLabelThatAnEarlierRotationLeftDelaysNoWrite(t *testing.T) {
	w := alone(t)
	arn, old := w.sharedSecret("{}"), w.currentVersion()
	pending := w.startRotation(`{"password": "new"}`)
	w.moveCurrent(old, pending)
	// The label is on the current version, then on the previous one, and then on an older one.
	for _, value := range []string{"1", "2", "3"} {
		must(w.setMember(w.newProcess(), arn, "key", value))
	}
	equal(w, "the label", w.sharedLabels()[pending], []string{"AWSPENDING"})
	w.AWSTap.Inject("secretsmanager:ListSecretVersionIds", tap.Always, tap.Deny)
	must(w.setMember(w.newProcess(), arn, "key", "4"))
}

func TestEditsThatQueueForOneSecretEndAtTheirOwnDeadline(t *testing.T) {
	w := alone(t)
	arn, client := w.sharedSecret("{}"), w.newProcess()
	arrived, release := make(chan struct{}), make(chan struct{})
	w.AWSTap.Inject(putValue, 1, func(x tap.Exchange) {
		close(arrived)
		<-release
		x.Pass()
	})
	var first sync.WaitGroup
	first.Go(func() { must(w.setMember(client, arn, "first", "1")) })
	<-arrived
	_, err := client.EditMembers(call.WithTimeout(w.Context(), time.Second), arn, func(secrets.Members) (map[string]*string, error) {
		return map[string]*string{"second": new("2")}, nil
	})
	close(release)
	first.Wait()
	w.refusal(err).has("the timeout of 1s", "Another write to the same secret")
	equal(w, "members", w.sharedMembers(), data{"first": "1"})
}

func TestUninterruptedEditOutlastsTheWriteThatItJoined(t *testing.T) {
	w := alone(t)
	arn, client := w.sharedSecret("{}"), w.newProcess()
	ctx, interrupt := context.WithCancel(w.Context())
	defer interrupt()
	var joiner sync.WaitGroup
	w.AWSTap.Inject("secretsmanager:DescribeSecret", 1, func(x tap.Exchange) {
		joiner.Go(func() {
			_, err := client.EditMembers(call.Uninterrupted(ctx), arn, func(secrets.Members) (map[string]*string, error) {
				interrupt()
				return map[string]*string{"kept": new("1")}, nil
			})
			if err != nil {
				t.Error(err)
			}
		})
		tap.Delay(200 * time.Millisecond)(x)
	})
	_, _ = client.EditMembers(ctx, arn, func(secrets.Members) (map[string]*string, error) { return nil, nil })
	joiner.Wait()
	equal(w, "members", w.sharedMembers(), data{"kept": "1"})
}
