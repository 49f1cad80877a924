//go:build acceptance

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
	"terraform-provider-mayfly/internal/sink/sinktest"
)

var sequences = flag.Int("sequences", 2, "how many seeded sequences to run for each store")

// sequenceCount leaves the sequences on real stores, which wait out many lags, to `make test-all`.
func sequenceCount() int {
	if testing.Short() {
		return 0
	}
	return *sequences
}

// The contract runs in this process, against the real kube-apiserver and moto.
func TestEveryStorePassesTheContract(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds {
		suite := sinktest.Suite{
			Traits:     kind.traits,
			NewService: func(t *testing.T) sinktest.Service { return kind.service(service{newWorld(t, ""), kind}) },
			Sequences:  sequenceCount(),
		}
		suite.Type, suite.Pin, suite.Revision = "mayfly_"+kind.name, kind.pin, kind.revision
		t.Run(kind.name, suite.Run)
	}
}

// service is what every store's sinktest.Service has in common.
type service struct {
	w    *world
	kind sinkKind
}

// unrecorded lets a write land, while the provider hears only of a failure.
var unrecorded = tap.Unheard(tap.Refuse(http.StatusNotImplemented, "BadGateway", "no idea how that went"))

func (s service) tap() *tap.Tap                    { return s.w.tapOf(s.kind.read) }
func (s service) Provider() *providertest.Provider { return s.w.inProcess("") }
func (s service) DenyReads()                       { s.tap().Inject(s.kind.read, tap.Always, tap.Deny) }
func (s service) Heal()                            { s.tap().Heal() }

func (s service) Lag()       { s.w.Account.Lag() }
func (s service) LoseReply() { s.onNextWrite(unrecorded) }

func (s service) AfterWrite(hook func()) {
	s.onNextWrite(tap.Unheard(func(x tap.Exchange) {
		hook()
		tap.Silence(x)
	}))
}

func (s service) onNextWrite(fault tap.Fault) {
	for _, operation := range []string{s.kind.create, s.kind.update} {
		s.tap().Inject(operation, 1, func(x tap.Exchange) {
			// A create that only meets a taken name writes nothing.
			if x.Operation != s.kind.update && s.w.kubeData(between(string(x.Body), `"name":"`, `"`)) != nil {
				x.Pass()
				return
			}
			s.Heal()
			fault(x)
		})
	}
}

func between(text, before, after string) string {
	_, text, _ = strings.Cut(text, before)
	text, _, _ = strings.Cut(text, after)
	return text
}

func (s service) BeforeDelete(hook func()) {
	s.tap().Inject(s.kind.delete, 1, func(x tap.Exchange) {
		hook()
		x.Pass()
	})
}

type kubeService struct{ service }

func (s kubeService) Arguments(target, label string) string {
	if label == "" || !s.kind.traits.Owns {
		return fmt.Sprintf(`"metadata": [{"name": %q, "namespace": %q}]`, target, s.w.Namespace)
	}
	return fmt.Sprintf(`"metadata": [{"name": %q, "namespace": %q, "labels": {"note": %q}}]`, target, s.w.Namespace, label)
}

func (s kubeService) PeerState(target string) string {
	live := s.w.kubeSecret(target)
	metadata := data{"name": target, "namespace": s.w.Namespace, "uid": string(live.UID), "resource_version": live.ResourceVersion}
	return fmt.Sprintf(`{"metadata": [%s], "type": "Opaque", "data": {"password": "x"}}`, toJSON(metadata))
}

func (s kubeService) ImportID(target string) string    { return s.w.Namespace + "/" + target }
func (s kubeService) Read(target string) data          { return s.w.kubeData(target) }
func (s kubeService) Edit(target string, content data) { s.w.putKubeData(target, content) }
func (s kubeService) Remove(target string)             { s.w.kube("DELETE", "/api/v1/NS/secrets/"+target, "") }

func (s kubeService) Drop(target, key string) {
	s.w.kube("PATCH", "/api/v1/NS/secrets/"+target, `{"data": {%q: null}}`, key)
}

func (s kubeService) Make(target string, content data) {
	if s.Read(target) != nil {
		s.Remove(target)
	}
	s.Edit(target, content)
}

type parameterService struct{ service }

func (parameterService) Arguments(target, label string) string {
	if target != providertest.Unknown {
		target = "/" + target
	}
	if label == "" {
		return fmt.Sprintf(`"name": %q`, target)
	}
	return fmt.Sprintf(`"name": %q, "description": %q`, target, label)
}

func (s parameterService) PeerState(target string) string {
	live := s.w.describeParameter("/" + target)
	return fmt.Sprintf(`{"name": %q, "arn": %q, "version": %d, "value": "x", "type": "SecureString"}`, *live.Name, *live.ARN, live.Version)
}

func (s parameterService) Read(target string) data {
	if value := s.w.liveParameter("/" + target); value != "" {
		return data{sinktest.Key: value}
	}
	return nil
}

func (parameterService) ImportID(target string) string { return "/" + target }

func (s parameterService) Edit(target string, content data) {
	s.w.putParameter("/"+target, content[sinktest.Key])
}

func (s parameterService) Drop(string, string) { s.w.Fatal("a parameter has no keys") }

func (s parameterService) Remove(target string) {
	must(s.w.ssm().DeleteParameter(s.w.Context(), &ssm.DeleteParameterInput{Name: new("/" + target)}))
}

func (s parameterService) Make(target string, content data) {
	if s.Read(target) != nil {
		s.Remove(target)
	}
	s.Edit(target, content)
}

type secretService struct{ service }

func (secretService) Arguments(target, _ string) string {
	return fmt.Sprintf(`"secret_id": %q`, target)
}
func (secretService) ImportID(target string) string { return target }

func (s secretService) describe(target string) (*secretsmanager.DescribeSecretOutput, error) {
	return s.w.secretsManager().DescribeSecret(s.w.Context(), &secretsmanager.DescribeSecretInput{SecretId: &target})
}

func (s secretService) PeerState(target string) string {
	current := must(s.w.secretsManager().GetSecretValue(s.w.Context(), &secretsmanager.GetSecretValueInput{SecretId: &target}))
	return fmt.Sprintf(`{"secret_id": %q, "arn": %q, "version_id": %q, "secret_string": "x"}`, target, *current.ARN, *current.VersionId)
}

func (s secretService) Read(target string) data {
	content := data{}
	switch value := s.w.liveSecret(target); {
	case value == "":
		if _, err := s.describe(target); err != nil {
			return nil
		}
	case s.kind.traits.Keyed:
		s.w.ok(json.Unmarshal([]byte(value), &content))
	default:
		content[sinktest.Key] = value
	}
	return content
}

func (s secretService) Edit(target string, content data) {
	if !s.kind.traits.Keyed {
		s.w.putSecret(target, content[sinktest.Key])
		return
	}
	all := s.Read(target)
	for key, value := range content {
		all[key] = value
	}
	s.w.putSecret(target, toJSON(all))
}

func (s secretService) Drop(target, key string) {
	all := s.Read(target)
	delete(all, key)
	s.w.putSecret(target, toJSON(all))
}

func (s secretService) Remove(target string) {
	must(s.w.secretsManager().DeleteSecret(s.w.Context(), &secretsmanager.DeleteSecretInput{SecretId: &target, ForceDeleteWithoutRecovery: new(true)}))
}

func (s secretService) Make(target string, content data) {
	if s.Read(target) != nil {
		s.Remove(target)
	}
	if s.w.createSecret(secretsmanager.CreateSecretInput{Name: &target}); len(content) > 0 {
		s.Edit(target, content)
	}
}
