//go:build acceptance

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	smtypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

func (w *world) declareParameter(arguments ...string) {
	w.configure("resource \"mayfly_ssm_parameter\" \"it\" {\n name = \"/it\"\n value_wo = var.value\n%s\n}", strings.Join(arguments, "\n"))
}

func (w *world) parameterTags() data {
	tags := data{}
	for _, tag := range must(w.ssm().ListTagsForResource(w.Context(), &ssm.ListTagsForResourceInput{ResourceType: "Parameter", ResourceId: new("/it")})).TagList {
		tags[*tag.Key] = *tag.Value
	}
	delete(tags, "mayfly:owner")
	return tags
}

func TestChangingADescriptionLeavesTheValue(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		value := w.setValue()
		w.declareParameter(`description = "one"`)
		w.apply()
		equal(w, "the type", w.describeParameter("/it").Type, "SecureString")
		w.declareParameter(`description = "two"`, `allowed_pattern = "^m"`)
		w.apply()
		equal(w, "the tracked value", w.liveParameter("/it"), value)
		equal(w, "the description", *w.describeParameter("/it").Description, "two")

		w.declareParameter(`description = "two"`, "value_wo_version = 1")
		w.apply()
		w.Account.Lag()
		value = w.setValue()
		w.declareParameter(`description = "two"`, "value_wo_version = 2")
		w.apply()
		w.setValue()
		w.declareParameter("value_wo_version = 2")
		w.apply("-refresh=false")
		w.planIsEmpty()
		equal(w, "the pinned value", w.liveParameter("/it"), value)
		equal(w, "the description", aws.ToString(w.describeParameter("/it").Description), "")
	})
}

func TestParameterTagsWorkWithOverwriteAndKeepOthers(t *testing.T) {
	slow(t)
	w := alone(t)
	w.putParameter("/it", w.marker())
	must(w.ssm().AddTagsToResource(w.Context(), &ssm.AddTagsToResourceInput{
		ResourceType: "Parameter", ResourceId: new("/it"), Tags: []ssmtypes.Tag{{Key: new("theirs"), Value: new("1")}},
	}))
	w.setValue()
	w.declareParameter("overwrite = true", `tags = { a = "1", b = "1" }`)
	w.apply()
	w.planIsEmpty()

	w.setValue()
	w.declareParameter(`tags = { a = "2" }`)
	w.apply()
	equal(w, "the tags", w.parameterTags(), data{"a": "2", "theirs": "1"})

	must(w.ssm().RemoveTagsFromResource(w.Context(), &ssm.RemoveTagsFromResourceInput{ResourceType: "Parameter", ResourceId: new("/it"), TagKeys: []string{"a"}}))
	version := w.attribute("version")
	w.apply().has(oneUpdate)
	equal(w, "the repaired tags", w.parameterTags(), data{"a": "2", "theirs": "1"})
	equal(w, "the version after a change of tags", w.attribute("version"), version)
}

func TestOmittedKeyIsKeptAndARemovedOneIsReset(t *testing.T) {
	slow(t)
	w := alone(t)
	key := w.newKey()
	must(w.ssm().PutParameter(w.Context(), &ssm.PutParameterInput{Name: new("/it"), Value: new(w.setValue()), Type: "SecureString", KeyId: &key}))
	w.declareParameter()
	w.run("import", "mayfly_ssm_parameter.it", "/it@"+sandbox.Region)
	w.planIsEmpty()
	w.setValue()
	w.apply()
	equal(w, "the key that was never configured", *w.describeParameter("/it").KeyId, key)

	key = w.newKey()
	w.declareParameter(fmt.Sprintf("key_id = %q", key))
	w.apply()
	equal(w, "the configured key", *w.describeParameter("/it").KeyId, key)
	w.declareParameter()
	w.apply().has(oneUpdate)
	equal(w, "the key after its removal", *w.describeParameter("/it").KeyId, "alias/aws/ssm")

	w.declareParameter(`type = "String"`)
	w.apply().has(oneUpdate)
	w.planIsEmpty()
}

func TestParameterTiersAndSizes(t *testing.T) {
	slow(t)
	w := alone(t)
	// Sizes count characters, not bytes.
	w.setEnv("TF_VAR_value", strings.Repeat("é", 4096))
	w.declareParameter()
	w.apply()
	equal(w, "the tier", w.attribute("tier"), "Standard")

	w.setEnv("TF_VAR_value", strings.Repeat("é", 4097))
	w.fails("plan").has("limit of 4,096 characters", `tier = "Advanced"`)
	w.declareParameter(`tier = "Intelligent-Tiering"`)
	w.apply()
	equal(w, "the resolved tier", w.describeParameter("/it").Tier, "Advanced")
	w.putParameter("/it", w.workspace.Env["TF_VAR_value"])
	w.planIsEmpty()

	w.declareParameter(`tier = "Advanced"`)
	w.apply()
	w.setValue()
	w.declareParameter()
	w.apply().has(oneUpdate)
	equal(w, "the tier once omitted", w.describeParameter("/it").Tier, "Advanced")
	w.declareParameter(`tier = "Standard"`)
	w.apply().has(oneReplace)
	equal(w, "the tier after the replacement", w.describeParameter("/it").Tier, "Standard")
}

// A move from hashicorp/aws makes this change too, since that state has the tier which SSM chose.
func TestTakingUpIntelligentTieringKeepsTheVersionKnown(t *testing.T) {
	slow(t)
	w := alone(t)
	w.setValue()
	w.declareParameter(`value_wo_version = 1`)
	w.apply()
	w.declareParameter(`value_wo_version = 1`, `tier = "Intelligent-Tiering"`)
	w.apply().has(oneUpdate).lacks("known after apply")
	w.planIsEmpty()
}

func TestLeavingIntelligentTieringReplacesOnlyAnAdvancedParameter(t *testing.T) {
	slow(t)
	w := alone(t)
	for _, step := range []struct {
		length int
		plan   string
	}{{4096, oneUpdate}, {4097, oneReplace}} {
		w.setEnv("TF_VAR_value", strings.Repeat("é", step.length))
		w.declareParameter(`tier = "Intelligent-Tiering"`)
		w.apply()
		w.setValue()
		w.declareParameter(`tier = "Standard"`)
		w.apply().has(step.plan)
		equal(w, "the tier", w.describeParameter("/it").Tier, "Standard")
	}
}

func TestSettingsThatDriftUnseenByThePlanAreRepaired(t *testing.T) {
	slow(t)
	w := alone(t)
	value := w.setValue()
	w.declareParameter(`description = "ours"`)
	w.apply()
	key := w.newKey()
	must(w.ssm().PutParameter(w.Context(), &ssm.PutParameterInput{
		Name: new("/it"), Value: &value, Type: "SecureString", Description: new("edited"), KeyId: &key, Overwrite: new(true),
	}))
	w.AWSTap.Inject("", tap.Always, tap.Deny)
	w.plan()
	w.AWSTap.Heal()
	w.applySaved()
	equal(w, "the description", *w.describeParameter("/it").Description, "ours")
	w.apply().has("0 changed")
	equal(w, "the key that was never configured", w.attribute("key_id"), key)
}

func TestConcurrentParameterWritersAreWaitedOut(t *testing.T) {
	w := alone(t)
	w.AWSTap.Inject("ssm:PutParameter", 3, tap.Refuse(http.StatusBadRequest, "TooManyUpdates", "another update is under way"))
	// As for a while after a delete.
	w.AWSTap.Inject("ssm:PutParameter", 1, tap.Refuse(http.StatusBadRequest, "ParameterAlreadyExists", ""))
	value := w.setValue()
	w.declareParameter()
	w.apply()
	equal(w, "the value", w.liveParameter("/it"), value)
}

func TestQuietPlanOfParametersDescribesNoneAtDefaultRates(t *testing.T) {
	slow(t)
	w := alone(t)
	w.setValue()
	w.configure(`
		resource "mayfly_ssm_parameter" "it" {
		  count            = 20
		  name             = "/it/${count.index}"
		  value_wo         = var.value
		  value_wo_version = count.index < 10 ? null : 1
		}`)
	throttled := w.Account.EnforceRates()
	w.apply().has("20 added")
	differs(w, "calls throttled", throttled(), 0)
	w.AWSTap.Forget()
	w.planIsEmpty()
	equal(w, "descriptions", len(w.AWSTap.Calls("ssm:DescribeParameters")), 0)
}

func (w *world) declareVersion(secretID string, arguments ...string) {
	w.configure("resource \"mayfly_secretsmanager_secret_version\" \"it\" {\n secret_id = %q\n%s\n}", secretID, strings.Join(arguments, "\n"))
}

const (
	textValue = "secret_string_wo = var.value"
	textPin   = "secret_string_wo_version = 1"
)

func (w *world) secretVersions() int {
	return len(must(w.secretsManager().ListSecretVersionIds(w.Context(), &secretsmanager.ListSecretVersionIdsInput{SecretId: new("it"), IncludeDeprecated: new(true)})).Versions)
}

func TestVersionsAreAddedOnlyForADifference(t *testing.T) {
	slow(t)
	w := alone(t)
	original := w.putSecret("it", w.setValue())
	w.declareVersion("it", textValue)
	w.apply()
	equal(w, "versions after adopting an equal value", w.secretVersions(), 1)

	w.setValue()
	w.AWSTap.Inject("secretsmanager:PutSecretValue", 1, tap.Unheard(tap.Reset))
	w.apply()
	equal(w, "versions after a resent write", w.secretVersions(), 2)

	// A token derived from the value would make this write do nothing.
	w.setEnv("TF_VAR_value", original)
	w.apply()
	equal(w, "the value after going back", w.liveSecret("it"), original)

	w.declareVersion("it", "secret_binary_wo = base64encode(var.value)")
	w.apply().has(oneUpdate)
	equal(w, "the binary value", must(w.secretsManager().GetSecretValue(w.Context(), &secretsmanager.GetSecretValueInput{SecretId: new("it")})).SecretBinary, []byte(original))
	w.planIsEmpty()
}

func TestPinnedVersionOutlivesPruningAndRespellingButNotItsSecret(t *testing.T) {
	slow(t)
	w := alone(t)
	arn := w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")})
	w.setValue()
	w.declareVersion("it", textValue, textPin)
	w.apply()
	ours := w.attribute("version_id")

	// Two rotations leave our version unlisted, and then it is pruned.
	w.putSecret("it", w.marker())
	rotated := w.putSecret("it", w.marker())
	w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, func(x tap.Exchange) {
		if strings.Contains(string(x.Body), ours) {
			tap.Refuse(http.StatusBadRequest, "ResourceNotFoundException", "pruned")(x)
		} else {
			x.Pass()
		}
	})
	w.plan().has("No changes.", "cannot be compared")
	w.declareVersion(arn, textValue, textPin)
	w.apply().has(oneUpdate)
	equal(w, "the value", w.liveSecret("it"), rotated)

	must(w.secretsManager().DeleteSecret(w.Context(), &secretsmanager.DeleteSecretInput{SecretId: &arn}))
	w.plan().has("No changes.", "scheduled for deletion")
	w.declareVersion(arn, textValue, "secret_string_wo_version = 2")
	w.applyFails().has("scheduled for deletion", "restore-secret")

	w.AWSTap.Inject("secretsmanager:DescribeSecret", tap.Always, tap.Refuse(http.StatusBadRequest, "ResourceNotFoundException", "deleted for good"))
	w.plan().has(oneCreate)
}

func TestTrackingRefusesASecretThatRotatesItself(t *testing.T) {
	slow(t)
	w := alone(t)
	w.putSecret("it", w.setValue())
	w.declareVersion("it", textValue)
	w.apply()
	must(w.secretsManager().RotateSecret(w.Context(), &secretsmanager.RotateSecretInput{
		SecretId: new("it"), RotationRules: &smtypes.RotationRulesType{AutomaticallyAfterDays: new(int64(30))},
	}))
	w.fails("plan").has("automatic rotation", "Pin the value")
	w.declareVersion("it", textValue, textPin)
	w.apply()
	w.planIsEmpty()
}

func TestPinnedValueIsWrittenAnewOnlyIfAnUnknownSecretTurnsOutToBeAnother(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		declare := func(secret string, generation int) {
			w.configure(`
				resource "terraform_data" "secret" {
				  input            = %q
				  triggers_replace = %d
				}
				resource "mayfly_secretsmanager_secret_version" "it" {
				  secret_id                = terraform_data.secret.output
				  secret_string_wo         = var.value
				  secret_string_wo_version = 1
				}`, secret, generation)
		}
		w.putSecret("it", w.marker())
		w.putSecret("other", w.marker())
		first := w.setValue()
		declare("it", 1)
		w.apply()
		second := w.setValue()
		declare("it", 2)
		w.apply()
		declare("other", 3)
		w.apply()
		equal(w, "the two secrets", []string{w.liveSecret("it"), w.liveSecret("other")}, []string{first, second})
		w.planIsEmpty()
	})
}

func TestParameterThatOnlySeemsGoneStillGetsTheNewValue(t *testing.T) {
	w := alone(t)
	w.setValue()
	w.declareParameter()
	w.apply()
	value := w.setValue()
	w.AWSTap.Inject("ssm:ListTagsForResource", tap.Always, tap.Refuse(http.StatusBadRequest, "InvalidResourceId", "not here yet"))
	w.AWSTap.Inject("ssm:PutParameter", 1, func(x tap.Exchange) {
		w.AWSTap.Heal()
		x.Pass()
	})
	w.apply()
	equal(w, "the value", w.liveParameter("/it"), value)
}

func TestTroubleReadingBackNeverRotatesOrDropsAPinnedParameter(t *testing.T) {
	slow(t)
	w := alone(t)
	w.setValue()
	w.declareParameter("value_wo_version = 1")
	w.AWSTap.Inject("ssm:GetParameter", 1, tap.Refuse(http.StatusBadRequest, "ValidationException", "not now"))
	w.apply().has("its ARN is null")
	w.apply().has("0 added, 0 changed, 0 destroyed")
	w.output(w.attribute("arn")).has(":parameter/it")

	value := w.setValue()
	w.declareParameter("value_wo_version = 2", `tags = { a = "1" }`)
	w.apply()
	w.AWSTap.Inject("ssm:ListTagsForResource", tap.Always, tap.Refuse(http.StatusBadRequest, "InvalidResourceId", "not here yet"))
	w.planIsEmpty()
	w.AWSTap.Heal()

	w.declareParameter("value_wo_version = 2", `description = "new"`)
	w.AWSTap.Inject("ssm:GetParameter", tap.Always, tap.Reply(`{"Parameter": {"Version": 1, "Type": "SecureString", "Value": "old"}}`))
	w.applyFails("-refresh=false").has("older version")
	equal(w, "the value", w.liveParameter("/it"), value)
}
