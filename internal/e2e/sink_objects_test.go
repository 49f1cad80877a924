//go:build acceptance

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// These cover what only one store knows, in this process.

// otherAccount returns a second world, and the provider's block that leads to it.
func (w *world) otherAccount() (*world, string) {
	other := newWorld(w.T, "")
	return other, strings.Trim(other.providerBlock(other.AWSURL, other.KubeURL, ""), "{}")
}

func TestSameNameInAnotherAccountIsAnotherObject(t *testing.T) {
	w := alone(t)
	other, inOther := w.otherAccount()

	const version = `{"secret_id": %q, "secret_string_wo": %q, "secret_string_wo_version": "1"}`
	theirARN := other.createSecret(secretsmanager.CreateSecretInput{Name: new("it")})
	ourARN := w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")})
	first, second := w.marker(), w.marker()
	secret := w.sink("secretsmanager_secret_version")
	secret.provider = inOther
	secret.apply(version, theirARN, first)
	secret.provider, secret.options.NoRefresh = "", true
	secret.apply(version, "it", second)
	equal(w, "the ARN and both secrets", []string{secret.State().Get("arn"), w.liveSecret("it"), other.liveSecret("it")}, []string{ourARN, second, first})

	const parameter = `{"name": "/it", "value_wo": %q}`
	theirs := other.putParameter("/it", w.marker())
	for _, refresh := range []bool{false, true} {
		sink := w.sink("ssm_parameter")
		sink.apply(parameter, first)
		sink.provider, sink.options.NoRefresh = inOther, !refresh
		sink.applyFails(parameter, first).has("already exists")
		equal(w, "their parameter", other.liveParameter("/it"), theirs)
	}
}

func TestPinnedSecretVersionWarnsWhenTheProvidersRegionChanges(t *testing.T) {
	w := alone(t)
	const config = `{"secret_id": "it", "secret_string_wo": %q, "secret_string_wo_version": "1"}`
	w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")})
	sink := w.sink("secretsmanager_secret_version")
	sink.apply(config, w.marker())
	w.Direct.Region = "eu-west-1"
	w.putSecret("it", w.marker())
	sink.provider = `"region": "eu-west-1"`
	w.output(sink.plan(config, w.marker()).Warnings).has("replaces a live value", "keep_existing")
}

func TestSettingsUpdateNeverUndoesAConcurrentRotation(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]tap.Fault{
		"refused for it": tap.Refuse(http.StatusBadRequest, "TooManyUpdates", "another update is under way"),
		"just after it":  tap.Exchange.Pass,
	} {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			const config = `{"name": "/it", "description": %q, "value_wo": %q, "value_wo_version": "1"}`
			sink, rotated := w.sink("ssm_parameter"), w.marker()
			sink.apply(config, "one", w.marker())
			w.AWSTap.Inject("ssm:PutParameter", 1, func(x tap.Exchange) {
				w.putParameter("/it", rotated)
				answer(x)
			})
			sink.apply(config, "two", w.marker())
			equal(w, "the value", w.liveParameter("/it"), rotated)
			equal(w, "the description", *w.describeParameter("/it").Description, "two")
		})
	}
}

func TestImportedObjectsAreMarkedAtTheirFirstUpdate(t *testing.T) {
	w := alone(t)
	value := w.putParameter("/it", w.marker())
	w.putKubeData("it", data{"key": value})
	for _, kind := range owningSinks {
		sink := w.sink(kind.name)
		w.ok(sink.Import(w.Context(), w.inProcess(""), kind.importID(w)))
		sink.apply(kind.json, w.marker(), w.Namespace)
		mark, _, _ := strings.Cut(sink.State().Get("owner"), " ")
		tags := must(w.ssm().ListTagsForResource(w.Context(), &ssm.ListTagsForResourceInput{ResourceType: "Parameter", ResourceId: new("/it")})).TagList
		w.output(toJSON(tags) + toJSON(w.kubeSecret("it").Annotations)).has(`"` + mark + `"`)
	}
}

func TestUIDStaysKnownUnlessThePlanCouldNotRead(t *testing.T) {
	w := alone(t)
	kind, sink := sinkKinds[0], w.sink("kubernetes_secret")
	sink.apply(kind.json, w.marker(), w.Namespace)
	next := w.marker()
	plan := sink.plan(kind.json, next, w.Namespace)
	w.output(plan.Value.String()).has(string(w.kubeSecret("it").UID))
	kind.remove(w)
	w.refusal(sink.carryOut(plan, kind.json, next, w.Namespace)).has("Plan again")
	equal(w, "Secrets", len(w.kubeSecrets()), 0)
}

func TestImageThatSSMDiscardsIsNotRecorded(t *testing.T) {
	slow(t)
	w := alone(t)
	const config = `{"name": "/it", "type": "String", "data_type": "aws:ec2:image", "value_wo": %q}`
	sink := w.sink("ssm_parameter")
	sink.provider = `"timeout": "10s"`
	sink.applyFails(config, "not-an-image").has("had not stored it")
	equal(w, "in state", sink.Exists(), false)
	sink.apply(config, "ami-0123456789abcdef0")
	sink.applyFails(config, "not-an-image").has("had not stored it")
	equal(w, "the version in state", sink.State().Get("version"), "1")
}

func TestOmittedDataTypeKeepsTheLiveOne(t *testing.T) {
	w := alone(t)
	must(w.ssm().PutParameter(w.Context(), &ssm.PutParameterInput{Name: new("/it"), Value: new("ami-1"), Type: "String", DataType: new("aws:ec2:image")}))
	const config = `{"name": "/it", "type": "String", "value_wo": "ami-2"}`
	sink := w.sink("ssm_parameter")
	w.ok(sink.Import(w.Context(), w.inProcess(""), "/it"))
	equal(w, "the action", sink.apply(config).Action, providertest.Update)
	equal(w, "the data type", *w.describeParameter("/it").DataType, "aws:ec2:image")
}

func TestAccountsDefaultTierDecidesWhetherALongValueFits(t *testing.T) {
	w := alone(t)
	const config = `{"name": %q, "value_wo": %q}`
	long, grown := strings.Repeat("é", 4097), w.sink("ssm_parameter")
	grown.apply(config, "/grown", "short")
	grown.planFails(config, "/grown", long).has("limit of 4,096")

	w.Account.SetDefaultTier(ssmtypes.ParameterTierIntelligentTiering)
	for name, sink := range map[string]*driven{"/grown": grown, "/new": w.sink("ssm_parameter")} {
		sink.apply(config, name, long)
		equal(w, "the tier of "+name, w.describeParameter(name).Tier, "Advanced")
		plan := sink.plan(config, name, long)
		equal(w, "the next plan", []string{string(plan.Action), plan.Get("tier")}, []string{"no-op", "Advanced"})
	}
}

func TestSecretThatTakesNoWritesIsRefusedWhenThePlanWouldWrite(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds[2:4] {
		t.Run(kind.name, func(t *testing.T) {
			w := alone(t)
			kind.prepare(w)
			sink, value, name := w.sink(kind.name), w.marker(), kind.importID(w)
			sink.apply(kind.json, value)
			w.Account.MarkReplica(name, "eu-west-1")
			equal(w, "a plan with nothing to write", sink.plan(kind.json, value).Action, providertest.NoOp)
			sink.planFails(kind.json, w.marker()).has("replica", "eu-west-1")

			w.createSecret(secretsmanager.CreateSecretInput{Name: new("owned")})
			w.Account.MarkOwned("owned", "rds")
			w.sink(kind.name).planFails(strings.Replace(kind.json, `"`+name+`"`, `"owned"`, 1), value).has("managed by the AWS service rds")
		})
	}
}

func TestSecretDataKeepsOtherMembersAndRefusesWhatIsNotAnObject(t *testing.T) {
	w := alone(t)
	const config = `{"secret_id": %q, "data_wo": {"port": "5432", "password": %q}}`
	value := w.marker()
	w.putSecret("it", `{"port": 5432, "rate": 1.10, "tls": true}`)
	w.sink("secretsmanager_secret_data").apply(config, "it", value)
	equal(w, "the secret", w.liveSecret("it"), fmt.Sprintf(`{"port":5432,"rate":1.10,"tls":true,"password":%q}`, value))

	for _, content := range []string{w.marker(), "[1]"} {
		w.putSecret("plain", content)
		w.sink("secretsmanager_secret_data").applyFails(config, "plain", value).has("not a JSON object")
		equal(w, "the secret", w.liveSecret("plain"), content)
	}
}

func TestKeepExistingIsNotFooledByAReadThatLags(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds[2:4] {
		t.Run(kind.name, func(t *testing.T) {
			w := alone(t)
			kind.prepare(w)
			name, inUse := kind.importID(w), w.marker()
			arn := *must(w.secretsManager().DescribeSecret(w.Context(), &secretsmanager.DescribeSecretInput{SecretId: &name})).ARN
			kind.put(w, inUse)
			config := strings.TrimSuffix(fmt.Sprintf(kind.json, w.marker()), "}") + fmt.Sprintf(`, %q: "1", "keep_existing": true}`, kind.pin)
			sink := w.sink(kind.name)
			plan := sink.plan("%s", config)
			w.AWSTap.Inject("secretsmanager:DescribeSecret", 3, tap.Reply(fmt.Sprintf(`{"ARN": %q}`, arn)))
			w.ok(sink.carryOut(plan, "%s", config))
			equal(w, "the live value", kind.live(w), inUse)
		})
	}
}

func TestParameterGuestWhoseWriteFailsStaysAGuest(t *testing.T) {
	w := alone(t)
	const config = `{"name": "/it", "value_wo": %q, "value_wo_version": "%d", "keep_existing": true}`
	holder, guest, value := w.sink("ssm_parameter"), w.sink("ssm_parameter"), w.marker()
	holder.apply(config, value, 1)
	guest.apply(config, w.marker(), 1)
	w.AWSTap.Inject("ssm:PutParameter", tap.Always, tap.Deny)
	guest.applyFails(config, w.marker(), 2).has("PutParameter")
	guest.apply("")
	equal(w, "the holder's value", w.liveParameter("/it"), value)
}

func TestNewPinReplacesAParameterThatCannotBeDecrypted(t *testing.T) {
	w := alone(t)
	const config = `{"name": "/it", "value_wo": %q, "value_wo_version": "%d"}`
	sink, next := w.sink("ssm_parameter"), w.marker()
	sink.apply(config, w.marker(), 1)
	w.AWSTap.Inject("ssm:GetParameter", tap.Always, func(x tap.Exchange) {
		if strings.Contains(string(x.Body), `"WithDecryption":true`) {
			tap.Refuse(http.StatusBadRequest, "InvalidKeyId", "The key is disabled.")(x)
		} else {
			x.Pass()
		}
	})
	sink.apply(config, next, 2)
	equal(w, "the value", w.liveParameter("/it"), next)
}

func TestVersionThatCannotBeDecryptedRaisesTheNumberOnce(t *testing.T) {
	w := alone(t)
	const config = `{"name": "/it", "value_wo": %q, "value_wo_version": "1"}`
	sink, value := w.sink("ssm_parameter"), w.marker()
	sink.apply(config, value)
	w.putParameter("/it", w.marker())
	w.AWSTap.Inject("ssm:GetParameter", tap.Always, func(x tap.Exchange) {
		if strings.Contains(string(x.Body), `"/it:1"`) {
			tap.Refuse(http.StatusBadRequest, "InvalidKeyId", "The key is disabled.")(x)
		} else {
			x.Pass()
		}
	})
	w.output(sink.apply(config, value).Warnings).has("cannot be compared", "cannot be decrypted")
	number := sink.State().Get("number")
	equal(w, "the next plan's warnings", sink.apply(config, value).Warnings, "")
	equal(w, "the number", sink.State().Get("number"), number)
}

// Otherwise a second workspace would find each rotation as old as the Secret, and rotate again.
func TestKeptKubernetesValueIsAsOldAsItsLastWrite(t *testing.T) {
	const config = `{"metadata": [{"name": "it", "namespace": %q}], "data_wo": {"password": %q}, "data_wo_revision": "%d", "keep_existing": true}`
	for _, kind := range []string{"kubernetes_secret", "kubernetes_secret_data"} {
		t.Run(kind, func(t *testing.T) {
			w := alone(t)
			w.putKubeData("it", data{})
			holder, guest := w.sink(kind), w.sink(kind)
			holder.apply(config, w.Namespace, w.marker(), 1)
			created := w.kubeSecret("it").CreationTimestamp.Time
			time.Sleep(time.Until(created.Add(time.Second))) // Dates are in whole seconds.
			holder.apply(config, w.Namespace, w.marker(), 2)
			guest.apply(config, w.Namespace, w.marker(), 2)
			changed, err := time.Parse(time.RFC3339, guest.State().Get("changed_at"))
			w.ok(err)
			equal(w, "the guest's value is newer than the Secret", changed.After(created), true)
		})
	}
}
