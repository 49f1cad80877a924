//go:build acceptance

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	keyIDMember  = "AWS_ACCESS_KEY_ID"
	secretMember = "AWS_SECRET_ACCESS_KEY"
	createKey    = "iam:CreateAccessKey"
)

func (w *world) iam() *iam.Client {
	return iam.NewFromConfig(w.Direct)
}

func (w *world) createShopUser() {
	w.createUser("shop")
}

func (w *world) createUser(name string) {
	must(w.iam().CreateUser(w.Context(), &iam.CreateUserInput{UserName: &name}))
}

func (w *world) shopKeys() []string {
	return w.keysOf("shop")
}

// keysOf lists the IDs of a user's keys, oldest first.
func (w *world) keysOf(user string) (ids []string) {
	for _, key := range must(w.iam().ListAccessKeys(w.Context(), &iam.ListAccessKeysInput{UserName: &user})).AccessKeyMetadata {
		ids = append(ids, *key.AccessKeyId)
	}
	return ids
}

func (w *world) createShopKey() data {
	key := must(w.iam().CreateAccessKey(w.Context(), &iam.CreateAccessKeyInput{UserName: new("shop")})).AccessKey
	return data{keyIDMember: *key.AccessKeyId, secretMember: *key.SecretAccessKey}
}

func (w *world) deleteShopKey(id string) {
	must(w.iam().DeleteAccessKey(w.Context(), &iam.DeleteAccessKeyInput{UserName: new("shop"), AccessKeyId: &id}))
}

// signs reports whether a request that is signed with the key is accepted as the user's.
func (w *world) signs(key data) bool {
	return w.signsAs("shop", key)
}

func (w *world) signsAs(user string, key data) bool {
	if key[keyIDMember] == "" {
		return false
	}
	config := w.Direct.Copy()
	config.Credentials = credentials.NewStaticCredentialsProvider(key[keyIDMember], key[secretMember], "")
	request := must(url.Parse(must(sts.NewPresignClient(sts.NewFromConfig(config)).PresignGetCallerIdentity(w.Context(), nil)).URL))
	caller, err := stack.Keys.Verify(request.Host, request.Query(), nil, "sts")
	return err == nil && caller.Name == user
}

// keyWorld has the user "shop" and any others that a test asks for, the secret "shared", and one resource in this process.
type keyWorld struct {
	*world
	resource providertest.Steps
}

func newKeyWorld(w *world, otherUsers ...string) *keyWorld {
	users := append([]string{"shop"}, otherUsers...)
	for _, user := range users {
		w.createUser(user)
	}
	w.sharedSecret(`{"other": "kept"}`)
	w.Cleanup(func() {
		for _, call := range w.AWSTap.Calls("") {
			if form, _ := url.ParseQuery(string(call.Body)); form.Has("Action") && !slices.Contains(users, form.Get("UserName")) {
				w.Errorf("%s did not name the user", call.Operation)
			}
		}
	})
	return &keyWorld{w, providertest.Steps{Name: "iam_access_key"}}
}

func keyConfig(arguments string) string {
	config := map[string]json.RawMessage{"user": []byte(`"shop"`), "secret_id": []byte(`"shared"`), "rotation": []byte(`"1"`)}
	if err := json.Unmarshal([]byte("{"+arguments+"}"), &config); err != nil {
		panic(err)
	}
	return toJSON(config)
}

// tryKey applies in a new provider, as a run of its own would.
func (k *keyWorld) tryKey(arguments string) (providertest.Result, error) {
	k.resource.Provider = k.inProcess(`"max_retries": 1`)
	return k.resource.Apply(k.Context(), keyConfig(arguments))
}

func (k *keyWorld) applyKey(arguments string) providertest.Result {
	k.Helper()
	result, err := k.tryKey(arguments)
	k.ok(err)
	return result
}

func (k *keyWorld) keyFails(arguments string) output {
	k.Helper()
	_, err := k.tryKey(arguments)
	return k.refusal(err)
}

func (k *keyWorld) refreshKey() providertest.Result {
	k.Helper()
	k.resource.Provider = k.inProcess(`"max_retries": 1`)
	result, err := k.resource.Refresh(k.Context())
	k.ok(err)
	return result
}

func (k *keyWorld) planKey(arguments string) providertest.Result {
	k.Helper()
	k.refreshKey()
	return must(k.resource.Plan(k.Context(), keyConfig(arguments)))
}

func (k *keyWorld) keyIsSettled(arguments string) {
	k.Helper()
	state := k.refreshKey()
	plan := must(k.resource.Plan(k.Context(), keyConfig(arguments)))
	equal(k.world, "the plan", plan.Value.String(), state.Value.String())
	equal(k.world, "warnings", state.Warnings+plan.Warnings, "")
}

func TestAccessKeyExampleRotatesByAgeWithNoEdit(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createShopUser()
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("prod/shop/aws")})
		w.useExample("iam-access-key")
		w.apply()
		first, template := w.kubeData("aws"), w.podTemplate()
		equal(w, "the key signs", w.signs(first), true)

		w.Account.Lag()
		w.ageState(91 * 24 * time.Hour)
		w.apply().has("The access key is due for rotation", "0 added, 3 changed, 0 destroyed")
		second := w.kubeData("aws")
		differs(w, "the key", second[keyIDMember], first[keyIDMember])
		differs(w, "the pod template", w.podTemplate(), template)
		equal(w, "both keys sign", w.signs(first) && w.signs(second), true)

		w.ageState(8 * 24 * time.Hour)
		w.apply().has("The previous access key will be deleted", "0 added, 1 changed, 0 destroyed")
		equal(w, "only the new key signs", !w.signs(first) && w.signs(second), true)
		w.planIsEmpty()
		w.auditsClean()

		// IAM's list catches up before someone deletes the key.
		w.Account.Lag()
		w.deleteShopKey(second[keyIDMember])
		w.plan().has("A new access key will be issued", "0 to add, 3 to change, 0 to destroy")
		w.applySaved()
		equal(w, "the key that replaces it signs", w.signs(w.kubeData("aws")), true)
		w.destroy()
		equal(w, "keys after destroy", len(w.shopKeys()), 0)
	})
}

// ageState makes every value in state older, since a test cannot move the provider's clock.
func (w *world) ageState(by time.Duration) {
	state := regexp.MustCompile(`"changed_at": ?"[^"]+"`).ReplaceAllStringFunc(w.readFile("terraform.tfstate"), func(member string) string {
		changed := must(time.Parse(time.RFC3339, strings.Split(member, `"`)[3]))
		return fmt.Sprintf(`"changed_at": %q`, changed.Add(-by).Format(time.RFC3339))
	})
	w.ok(os.WriteFile(filepath.Join(w.workspace.Dir, "terraform.tfstate"), []byte(state), 0o600))
}

func TestAccessKeyIsImportedAndSurvivesItsOwnReplacement(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createShopUser()
		key := w.createShopKey()
		w.sharedSecret(toJSON(key))
		by := fmt.Sprintf("id = \"shop/%s\"", key[keyIDMember])
		if w.isTerraform() {
			by = fmt.Sprintf("identity = { user = \"shop\", id = %q }", key[keyIDMember])
		}
		w.configure(`
			import {
			  to = mayfly_iam_access_key.it
			  %s
			}
			resource "mayfly_iam_access_key" "it" {
			  user      = "shop"
			  secret_id = "shared"
			  rotation  = "1"
			  lifecycle { create_before_destroy = true }
			}`, by)
		w.apply().has("1 imported").lacks("Warning")
		w.apply("-replace=mayfly_iam_access_key.it").has("The access key was kept")
		equal(w, "the user's keys", w.shopKeys(), []string{key[keyIDMember]})
		equal(w, "the ID", w.attribute("id"), key[keyIDMember])
	})
}

// The in-process tests take the decisions. This shows that both CLIs plan again during apply as they assume.
func TestAccessKeyWithAnUnknownUserIsReplacedOnlyByTerraform(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createShopUser()
		w.createUser("blog")
		w.sharedSecret("{}")
		declare := func(user string) {
			w.configure(`
				resource "terraform_data" "user" { input = %q }
				resource "mayfly_iam_access_key" "it" {
				  user      = terraform_data.user.output
				  secret_id = "shared"
				}`, user)
		}
		declare("shop")
		w.apply()
		declare("blog")
		w.applyFails().has("The access key may be replaced", "Plan again with a refresh")
		equal(w, "the stored key signs", w.signs(w.sharedMembers()), true)
		w.apply().has("must be replaced")
		equal(w, "the stored key is the new user's", w.signsAs("blog", w.sharedMembers()), true)
		equal(w, "the old user's keys", len(w.shopKeys()), 0)
	})
}

func TestAccessKeyPlanWarnsOfAKeyThatItWillLose(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.applyKey("")
	k.output(k.planKey(`"rotation": "2", "keep_previous": false`).Warnings).has("no overlap")
	equal(k.world, "warnings for the end of an overlap", k.planKey(`"keep_previous": false`).Warnings, "")

	const theirs = "AKIAOFANOTHERUSER"
	k.putSecret("theirs", toJSON(data{keyIDMember: theirs, secretMember: k.marker()}))
	k.output(k.planKey(`"secret_id": "theirs"`).Warnings).has("replaces another access key", theirs)
	k.resource = providertest.Steps{Provider: k.resource.Provider, Name: k.resource.Name}
	k.output(must(k.resource.Plan(k.Context(), keyConfig(`"secret_id": "theirs"`))).Warnings).has("replaces another access key", theirs)
	k.output(must(k.resource.Plan(k.Context(), keyConfig(""))).Warnings).has("lost state or a second workspace").lacks("replaces another")
}

func TestAccessKeyRotatesRollsBackAndMovesWithLaggingReads(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.Account.Lag()
	k.applyKey("")
	first, firstVersion := k.sharedMembers(), k.currentVersion()
	equal(k.world, "another member", first["other"], "kept")
	k.keyIsSettled("")

	second := k.applyKey(`"rotation": "2"`)
	k.keyIsSettled(`"rotation": "2"`)
	equal(k.world, "the previous key", second.Get("previous_id"), first[keyIDMember])

	k.moveCurrent(k.currentVersion(), firstVersion)
	equal(k.world, "the previous key after a roll-back", k.refreshKey().Get("previous_id"), second.Get("id"))
	k.keyIsSettled(`"rotation": "2"`)

	third := k.applyKey(`"rotation": "3", "status": "Inactive"`)
	equal(k.world, "the keys", k.shopKeys(), []string{first[keyIDMember], third.Get("id")})
	equal(k.world, "an inactive key signs", k.signs(k.sharedMembers()), false)

	const renamed = `"rotation": "3", "keys": {"id": "USER", "ses_smtp_password_v4": "SMTP"}`
	k.applyKey(renamed)
	members := k.sharedMembers()
	equal(k.world, "the members", members, data{"other": "kept", "USER": third.Get("id"), secretMember: members[secretMember], "SMTP": members["SMTP"]})
	equal(k.world, "the key signs", k.signs(data{keyIDMember: members["USER"], secretMember: members[secretMember]}), true)

	k.createSecret(secretsmanager.CreateSecretInput{Name: new("elsewhere")})
	equal(k.world, "the key after a move", k.applyKey(renamed+`, "secret_id": "elsewhere"`).Get("id"), third.Get("id"))
	k.output(k.liveSecret("elsewhere")).has(members[secretMember], members["SMTP"])
	equal(k.world, "keys made", len(k.AWSTap.Calls(createKey)), 3)
}

func TestAccessKeyKeepsItsKeyWhenOnlyTheSecretsMemberIsRenamed(t *testing.T) {
	k := newKeyWorld(alone(t))
	id := k.applyKey("").Get("id")
	secret := k.sharedMembers()[secretMember]
	k.applyKey(`"keys": {"secret": "NEW"}`)
	equal(k.world, "the members", k.sharedMembers(), data{"other": "kept", keyIDMember: id, "NEW": secret})
	k.applyKey(`"keys": {"secret": "other"}`)
	equal(k.world, "the members", k.sharedMembers(), data{keyIDMember: id, "other": secret})
	equal(k.world, "the keys", k.shopKeys(), []string{id})
}

func TestAccessKeysOfTwoUsersDoNotSilentlyOverwriteEachOther(t *testing.T) {
	k := newKeyWorld(alone(t), "blog")
	id := k.applyKey("").Get("id")
	blog := providertest.Steps{Provider: k.resource.Provider, Name: k.resource.Name}
	_, err := blog.Apply(k.Context(), keyConfig(`"user": "blog"`))
	k.refusal(err).has("has just stored another user's key", id)
	equal(k.world, "the stored key", k.sharedMembers()[keyIDMember], id)

	// A later run warns, and so does the first resource's next plan.
	blog.Provider = k.inProcess("")
	k.output(must(blog.Plan(k.Context(), keyConfig(`"user": "blog"`))).Warnings).has("replaces another access key", id)
	theirs := must(blog.Apply(k.Context(), keyConfig(`"user": "blog"`))).Get("id")
	k.output(k.planKey("").Warnings).has("replaces another access key", theirs)
}

func TestAccessKeyDrift(t *testing.T) {
	k := newKeyWorld(alone(t))
	const config = `"keys": {"ses_smtp_password_v4": "SMTP"}`
	first := k.applyKey(config).Get("id")
	whole := k.sharedMembers()

	// A quiet plan reads no value, and a denied one issues nothing.
	k.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, tap.Deny)
	k.keyIsSettled(config)
	k.putSecret("shared", toJSON(data{keyIDMember: first, secretMember: whole[secretMember], "other": "kept"}))
	k.output(k.refreshKey().Warnings).has("Access is denied.", "state is kept")
	equal(k.world, "the planned key", k.planKey(config).Get("id"), first)
	k.keyFails(config + `, "rotation": "2"`).has("Access is denied.")
	k.AWSTap.Heal()

	k.refreshKey()
	equal(k.world, "the key after its SMTP password was removed", k.applyKey(config).Get("id"), first)
	equal(k.world, "the members", k.sharedMembers(), whole)

	k.putSecret("shared", "{}")
	k.output(k.planKey(config).Warnings).has("A new access key will be issued")
	equal(k.world, "the previous key", k.applyKey(config).Get("previous_id"), first)
	equal(k.world, "both keys sign", k.signs(whole) && k.signs(k.sharedMembers()), true)

	// A roll-back between plan and apply makes the previous key the one in use.
	k.putSecret("shared", toJSON(whole))
	k.keyFails(config + `, "keep_previous": false`).has("changed since the plan")
	equal(k.world, "the key in use signs", k.signs(whole), true)

	k.resource = providertest.Steps{Name: k.resource.Name}
	adopted := k.applyKey(config)
	equal(k.world, "the key after the state was lost", adopted.Get("id"), first)
	k.output(adopted.Warnings).has("--access-key-id " + k.shopKeys()[1])
	k.output(must(k.resource.Destroy(k.Context())).Warnings).has("--access-key-id " + first)
	equal(k.world, "the lost state's key and the unproven one are left", len(k.shopKeys()) == 2 && k.signs(whole), true)
}

func TestAccessKeyThatWasJustDeletedIsNotAdopted(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.applyKey("")
	k.Account.Lag()
	k.refreshKey()
	must(k.resource.Destroy(k.Context()))
	k.applyKey("")
	equal(k.world, "the stored key signs", k.signs(k.sharedMembers()), true)
}

func TestAccessKeyRefusalsChangeNothing(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.putSecret("text", k.marker())
	k.putSecret("owned", "{}")
	k.Account.MarkOwned("owned", "rds")
	for arguments, want := range map[string]string{
		`"secret_id": "text"`:                       "not a JSON object",
		`"secret_id": "owned"`:                      "managed by the AWS service rds",
		`"user": ""`:                                "must be an IAM user's name",
		`"keys": {"secret_key": "A"}`:               "must be one of",
		`"keys": {"secret": "` + keyIDMember + `"}`: "two fields to one member",
		`"rotate_after": "90"`:                      "must be a positive duration",
		`"rotate_after": "0d"`:                      "must be a positive duration",
		`"overlap": "-1h"`:                          "must be a positive duration",
		`"rotate_after": "1d", "overlap": "24h"`:    "must be shorter than `rotate_after`",
		`"keep_previous": false, "overlap": "1h"`:   "Remove one of them",
	} {
		k.keyFails(arguments).has(want)
	}
	ours := k.applyKey("").Get("id")
	theirs := k.createShopKey()[keyIDMember]
	k.keyFails(`"rotation": "2"`).has("Nothing was changed.", "aws iam delete-access-key --user-name shop --access-key-id "+theirs).lacks(ours)
	equal(k.world, "the keys", k.shopKeys(), []string{ours, theirs})
	equal(k.world, "keys made", len(k.AWSTap.Calls(createKey)), 1)

	// A list that is cut short must not pass for one without the key.
	for _, broken := range []tap.Fault{tap.Garble, tap.Reply(""), tap.Reply("<ListAccessKeysResponse><ListAccessKeysResult/></ListAccessKeysResponse>")} {
		k.AWSTap.Inject("iam:ListAccessKeys", 1, broken)
		_, err := k.resource.Refresh(k.Context())
		k.refusal(err).has("malformed")
	}
}
