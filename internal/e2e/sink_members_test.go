//go:build acceptance

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	putValue  = "secretsmanager:PutSecretValue"
	moveLabel = "secretsmanager:UpdateSecretVersionStage"
)

// newProcess is newClient for Secrets Manager.
func (w *world) newProcess() *secrets.Client {
	return secrets.New(w.newClient())
}

// newClient returns a client that shares nothing with any other, as in another run.
func (w *world) newClient() *awsclient.Client {
	return must(awsclient.NewFactory(awsclient.Settings{
		Region: sandbox.Region, AccessKey: w.Admin.AccessKey, SecretKey: w.Admin.SecretKey, MaxRetries: new(int64(2)),
		Endpoints: data{"secretsmanager": w.AWSURL, "ssm": w.AWSURL},
	}, call.Policy{Timeout: call.DefaultTimeout, Log: func(context.Context, call.Attempt) {}}).Client(w.Context(), awsclient.Target{}))
}

// sharedSecret makes the secret "shared", with no value if text is "", and returns its ARN.
func (w *world) sharedSecret(text string) string {
	input := secretsmanager.CreateSecretInput{Name: new("shared")}
	if text != "" {
		input.SecretString = &text
	}
	return w.createSecret(input)
}

func (w *world) sharedMembers() (members data) {
	w.Helper()
	w.ok(json.Unmarshal([]byte(w.liveSecret("shared")), &members))
	return members
}

func (w *world) sharedLabels() map[string][]string {
	return must(w.secretsManager().DescribeSecret(w.Context(), &secretsmanager.DescribeSecretInput{SecretId: new("shared")})).VersionIdsToStages
}

func (w *world) setMember(client *secrets.Client, arn, key, value string) (string, error) {
	return client.EditMembers(w.Context(), arn, func(secrets.Members) (map[string]*string, error) {
		return map[string]*string{key: &value}, nil
	})
}

func TestManyWritersOfOneSecretLoseNoKeyAndMakeFewVersions(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		processes, mostPuts int
		start               string
	}{
		"one process": {1, 2, "{}"}, "two processes": {2, 6, "{}"}, "three racing for the first version": {3, 12, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			arn, want := w.sharedSecret(c.start), data{}
			w.Account.Lag()
			var writers sync.WaitGroup
			for process := range c.processes {
				client := w.newProcess()
				for i := range 20 {
					key, value := fmt.Sprint(process, "-", i), w.marker()
					want[key] = value
					writers.Go(func() {
						if _, err := w.setMember(client, arn, key, value); err != nil {
							t.Error(err)
						}
					})
				}
			}
			writers.Wait()
			equal(w, "members", w.sharedMembers(), want)
			if puts := len(w.AWSTap.Calls(putValue)); puts > c.mostPuts {
				t.Errorf("%d puts", puts)
			}
		})
	}
}

func TestWriteThatIsOvertakenKeepsTheOtherValue(t *testing.T) {
	t.Parallel()
	for _, start := range []string{"", "{}"} {
		w := newWorld(t, "")
		arn := w.sharedSecret(start)
		w.AWSTap.Inject(putValue, 1, func(x tap.Exchange) {
			w.putSecret("shared", `{"theirs": 1.50}`)
			x.Pass()
		})
		version := must(w.setMember(w.newProcess(), arn, "ours", "1"))
		equal(w, "value", w.liveSecret("shared"), `{"theirs":1.50,"ours":"1"}`)
		equal(w, "labels", w.sharedLabels()[version], []string{"AWSCURRENT"})
	}
}

func TestEditsThatShareAWriteSeeEachOtherAndFailAlone(t *testing.T) {
	w := alone(t)
	arn, client, taken := w.sharedSecret("{}"), w.newProcess(), errors.New("taken")
	var writers sync.WaitGroup
	results := make([]error, 3)
	for i, value := range []string{"a", "b"} {
		writers.Go(func() {
			_, results[i] = client.EditMembers(w.Context(), arn, func(current secrets.Members) (map[string]*string, error) {
				changes := map[string]*string{"key": &value, value: &value}
				if current.Values["key"] != "" {
					return changes, taken
				}
				return changes, nil
			})
		})
	}
	writers.Go(func() { _, results[2] = w.setMember(client, arn, "big", strings.Repeat("x", 65536)) })
	writers.Wait()
	winner := w.sharedMembers()["key"]
	equal(w, "members", w.sharedMembers(), data{"key": winner, winner: winner})
	equal(w, "results", results[:2], map[string][]error{"a": {nil, taken}, "b": {taken, nil}}[winner])
	w.refusal(results[2]).has("65,536 bytes")
}

func TestNoChangeAndRefusalDoNotRestOnALaggingRead(t *testing.T) {
	w := alone(t)
	arn := w.sharedSecret(`{"key": "old"}`)
	w.Account.Lag()
	must(w.setMember(w.newProcess(), arn, "key", "new"))
	version := must(w.setMember(w.newProcess(), arn, "key", "old"))
	equal(w, "members", w.sharedMembers(), data{"key": "old"})

	w.AWSTap.Forget()
	equal(w, "version", must(w.newProcess().EditMembers(w.Context(), arn, func(current secrets.Members) (map[string]*string, error) {
		if current.Values["key"] != "old" {
			return nil, errors.New("refused on a lagging read")
		}
		return nil, nil
	})), version)
	equal(w, "puts", len(w.AWSTap.Calls(putValue)), 0)
}

func TestWriteWhoseReplyIsLostIsRecognised(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		start, operation string
		times            int
	}{
		"first put": {"", putValue, 1}, "put": {"{}", putValue, 1}, "swap": {"{}", moveLabel, 1}, "every swap": {"{}", moveLabel, tap.Always},
	} {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			arn, edits := w.sharedSecret(c.start), 0
			w.AWSTap.Inject(c.operation, c.times, tap.Unheard(tap.Reset))
			version := must(w.newProcess().EditMembers(w.Context(), arn, func(secrets.Members) (map[string]*string, error) {
				edits++
				return map[string]*string{"key": new("value")}, nil
			}))
			equal(w, "edits", edits, 1)
			w.output(fmt.Sprint(w.sharedLabels()[version])).has("AWSCURRENT")
		})
	}
}

func TestRefusedEditStaysRefusedWhenASharedWritesReplyIsLost(t *testing.T) {
	w := alone(t)
	arn, client := w.sharedSecret("{}"), w.newProcess()
	var late sync.WaitGroup
	var tooBig error
	// This edit arrives while the first is being read, and so joins its write.
	w.AWSTap.Inject("secretsmanager:GetSecretValue", 1, func(x tap.Exchange) {
		late.Go(func() { _, tooBig = w.setMember(client, arn, "big", strings.Repeat("x", 65536)) })
		tap.Delay(300 * time.Millisecond)(x)
	})
	w.AWSTap.Inject(moveLabel, 1, tap.Unheard(tap.Reset))
	must(w.setMember(client, arn, "key", "value"))
	late.Wait()
	w.refusal(tooBig).has("65,536 bytes")
	equal(w, "members", w.sharedMembers(), data{"key": "value"})
}

func TestFailedWritesSayWhetherTheyMayHaveLandedAndLeaveOneLabel(t *testing.T) {
	slow(t)
	w := alone(t)
	arn, client := w.sharedSecret("{}"), w.newProcess()
	w.AWSTap.Inject(moveLabel, 21, tap.Deny)
	for range 21 {
		_, err := w.setMember(client, arn, "key", w.marker())
		w.refusal(err).has(moveLabel).lacks("may have landed")
	}
	equal(w, "labelled versions", len(w.sharedLabels()), 2)

	w.AWSTap.Inject(moveLabel, tap.Always, tap.Crash)
	_, err := w.setMember(client, arn, "key", w.marker())
	w.refusal(err).has("The write may have landed")
	equal(w, "MayHaveLanded", fault.MayHaveLanded(err), true)

	w.AWSTap.Inject(putValue, 1, tap.Echo)
	_, err = w.setMember(client, arn, "key", w.marker())
	w.refusal(err).has("policy says no")
	equal(w, "members", w.sharedMembers(), data{})
}

func TestSecretThatCannotHoldMembersIsRefusedUntouched(t *testing.T) {
	w := alone(t)
	client := w.newProcess()
	w.Account.MarkReplica("replica", "eu-west-1")
	w.Account.MarkOwned("owned", "rds")
	for name, c := range map[string]struct {
		input secretsmanager.CreateSecretInput
		want  string
	}{
		"text":    {secretsmanager.CreateSecretInput{SecretString: new(w.marker())}, "not a JSON object"},
		"list":    {secretsmanager.CreateSecretInput{SecretString: new(toJSON([]string{w.marker()}))}, "not a JSON object"},
		"binary":  {secretsmanager.CreateSecretInput{SecretBinary: []byte("{}")}, "it is binary"},
		"replica": {secretsmanager.CreateSecretInput{}, "a replica of a secret in eu-west-1"},
		"owned":   {secretsmanager.CreateSecretInput{}, "managed by the AWS service rds"},
	} {
		c.input.Name = &name
		_, err := w.setMember(client, w.createSecret(c.input), "key", "value")
		w.refusal(err).has(c.want)
	}
	w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, tap.Deny)
	_, err := w.setMember(client, w.sharedSecret("{}"), "key", "value")
	equal(w, "denied", fault.Is(err, fault.Denied), true)
	equal(w, "puts", len(w.AWSTap.Calls(putValue)), 0)
}
