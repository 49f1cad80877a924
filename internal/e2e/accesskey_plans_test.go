//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// keyBlock is one access key resource. Each of its plans and applies is a process of its own, as under Terraform.
type keyBlock struct {
	*keyWorld
	providertest.Resource

	options providertest.Options
}

func (k *keyWorld) block() *keyBlock {
	return &keyBlock{keyWorld: k, Resource: providertest.Resource{Type: "mayfly_iam_access_key"}}
}

func (b *keyBlock) id() string { return b.State().Get("id") }

func (b *keyBlock) plans(arguments string, want providertest.Action) *providertest.Plan {
	b.Helper()
	plan, err := b.Plan(b.Context(), b.inProcess(""), keyConfig(arguments), b.options)
	b.ok(err)
	equal(b.world, "the plan's action", plan.Action, want)
	return plan
}

// carriesOut applies a plan, with the arguments as they are by then.
func (b *keyBlock) carriesOut(plan *providertest.Plan, arguments string) (warnings string, err error) {
	return b.Apply(b.Context(), b.inProcess(`"max_retries": 1`), plan, keyConfig(arguments))
}

// applies returns the plan's warnings.
func (b *keyBlock) applies(arguments string, want providertest.Action) output {
	b.Helper()
	plan := b.plans(arguments, want)
	_, err := b.carriesOut(plan, arguments)
	b.ok(err)
	return b.output(plan.Warnings)
}

// destroys returns the apply's warnings.
func (b *keyBlock) destroys() output {
	b.Helper()
	warnings, err := b.Apply(b.Context(), b.inProcess(""), must(b.Plan(b.Context(), b.inProcess(""), "", b.options)), "")
	b.ok(err)
	return b.output(warnings)
}

func (k *keyWorld) worksIn(secrets ...string) {
	k.Helper()
	for _, secret := range secrets {
		equal(k.world, "the key in "+secret+" signs", k.signs(k.liveMembers(secret)), true)
	}
}

const (
	unknownText   = `"` + providertest.Unknown + `"`
	deleteCommand = "aws iam delete-access-key --user-name shop --access-key-id "
)

func TestAccessKeyOfTwoResourcesGoesWithTheLastOfThem(t *testing.T) {
	t.Parallel()
	for name, goesFirst := range map[string]int{"the first goes first": 0, "the second goes first": 1} {
		t.Run(name, func(t *testing.T) {
			k := newKeyWorld(alone(t))
			blocks := []*keyBlock{k.block(), k.block()}
			blocks[0].applies("", providertest.Create)
			warned := blocks[1].applies("", providertest.Create)
			blocks[0].applies(`"rotation": "2"`, providertest.Update)
			inUse := blocks[0].id()
			kept := blocks[goesFirst].destroys()
			k.worksIn("shared")
			kept.has(deleteCommand + inUse)
			warned.has("lost state or a second workspace")
			blocks[1-goesFirst].destroys().lacks(deleteCommand)
			equal(k.world, "the keys", len(k.shopKeys()), 0)
			k.output(fmt.Sprint(k.sharedLabels())).lacks("MAYFLY")
		})
	}
}

func TestAccessKeyDestroyDoesNotRestOnALaggingRead(t *testing.T) {
	k := newKeyWorld(alone(t))
	first, second := k.block(), k.block()
	first.applies("", providertest.Create)
	k.Account.Lag()
	plan := must(first.Plan(k.Context(), k.inProcess(""), "", providertest.Options{}))
	second.applies("", providertest.Create)
	must(first.Apply(k.Context(), k.inProcess(""), plan, ""))
	k.worksIn("shared")
}

func TestAccessKeyRotationDoesNotRestOnALaggingRead(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.putSecret("elsewhere", "{}")
	mover, stayer := k.block(), k.block()
	stayer.applies("", providertest.Create)
	mover.applies("", providertest.Create)
	k.Account.Lag()
	mover.applies(`"secret_id": "elsewhere"`, providertest.Update)
	stayer.applies(`"rotation": "2", "keep_previous": false`, providertest.Update)
	k.worksIn("shared", "elsewhere")
}

func TestAccessKeyThatWasThereBeforeAnyMarkIsLeftToItsHolder(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.putSecret("shared", toJSON(k.createShopKey()))
	guest := k.block()
	guest.applies("", providertest.Create)
	id := guest.id()
	guest.destroys().has(deleteCommand + id)
	k.worksIn("shared")
}

func TestAccessKeyDestroyNeedsNoRightToLabelsButMustSeeThem(t *testing.T) {
	k := newKeyWorld(alone(t))
	b := k.block()
	b.applies("", providertest.Create)
	k.AWSTap.Inject("secretsmanager:DescribeSecret", tap.Always, tap.Deny)
	_, err := b.Apply(k.Context(), k.inProcess(""), must(b.Plan(k.Context(), k.inProcess(""), "", b.options)), "")
	k.refusal(err).has("the key was not deleted")
	k.AWSTap.Heal()

	// The mark that the first destroy cannot remove must not protect the next key.
	k.AWSTap.Inject(moveLabel, tap.Always, tap.Deny)
	b.destroys()
	equal(k.world, "the keys", len(k.shopKeys()), 0)
	k.AWSTap.Heal()
	b.applies("", providertest.Create)
	b.destroys()
	equal(k.world, "the keys after a second destroy", len(k.shopKeys()), 0)
}

func TestAccessKeyMarksLeaveRoomForWrites(t *testing.T) {
	k := newKeyWorld(alone(t))
	for i := range 17 {
		must(k.secretsManager().UpdateSecretVersionStage(k.Context(), &secretsmanager.UpdateSecretVersionStageInput{
			SecretId: new("shared"), VersionStage: new(fmt.Sprint("theirs", i)), MoveToVersionId: new(k.currentVersion()),
		}))
	}
	b := k.block()
	k.output(must(b.carriesOut(b.plans("", providertest.Create), ""))).has("the secret was not marked")
	b.applies(`"rotation": "2"`, providertest.Update)
	b.destroys()
	equal(k.world, "the keys", len(k.shopKeys()), 0)
}

func TestAccessKeyThatMovesAwaySparesItsCopy(t *testing.T) {
	t.Parallel()
	const moved = `"secret_id": "elsewhere"`
	for name, test := range map[string]func(mover, stayer *keyBlock){
		"the mover is destroyed":  func(mover, _ *keyBlock) { mover.destroys(); mover.worksIn("shared") },
		"the stayer is destroyed": func(_, stayer *keyBlock) { stayer.destroys(); stayer.worksIn("elsewhere") },
		"the mover rotates": func(mover, _ *keyBlock) {
			mover.applies(moved+`, "rotation": "2", "keep_previous": false`, providertest.Update)
			mover.worksIn("shared", "elsewhere")
		},
		"the stayer rotates": func(_, stayer *keyBlock) {
			stayer.applies(`"rotation": "2", "keep_previous": false`, providertest.Update)
			stayer.worksIn("shared", "elsewhere")
		},
		"the mover is destroyed, and the stayer rotates": func(mover, stayer *keyBlock) {
			stayer.block().applies(moved, providertest.Create)
			mover.destroys()
			stayer.applies(`"rotation": "2", "keep_previous": false`, providertest.Update)
			stayer.worksIn("shared", "elsewhere")
		},
		"the mover is replaced, and its successor rotates": func(mover, _ *keyBlock) {
			mover.options = providertest.Options{Replace: true, CreateBeforeDestroy: true}
			mover.applies(moved, providertest.Replace)
			mover.options = providertest.Options{}
			mover.applies(moved+`, "rotation": "2", "keep_previous": false`, providertest.Update)
			mover.worksIn("shared", "elsewhere")
		},
		"the mover is replaced, and the stayer is destroyed": func(mover, stayer *keyBlock) {
			mover.Tainted = true
			mover.applies(moved, providertest.Replace)
			stayer.destroys().has(deleteCommand + mover.id())
			mover.worksIn("elsewhere")
		},
		"both are destroyed": func(mover, stayer *keyBlock) {
			stayer.destroys()
			mover.destroys()
			equal(mover.world, "the keys", len(mover.shopKeys()), 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKeyWorld(alone(t))
			k.putSecret("elsewhere", "{}")
			mover, stayer := k.block(), k.block()
			mover.applies("", providertest.Create)
			mover.applies(moved, providertest.Update)
			stayer.applies("", providertest.Create)
			test(mover, stayer)
		})
	}
}

func TestAccessKeyOutlivesTheRenamingOfItsSecret(t *testing.T) {
	k := newKeyWorld(alone(t))
	const keepNone = `"keep_previous": false, `
	b := k.block()
	b.applies(keepNone+`"secret_id": "shared"`, providertest.Create)
	inUse := k.sharedMembers()

	plan := b.plans(keepNone+`"secret_id": `+unknownText, providertest.Update)
	must(k.secretsManager().DeleteSecret(k.Context(), &secretsmanager.DeleteSecretInput{SecretId: new("shared")}))
	k.createSecret(secretsmanager.CreateSecretInput{Name: new("renamed")})
	must(b.carriesOut(plan, keepNone+`"secret_id": "renamed"`))
	equal(k.world, "the key that was in use signs", k.signs(inUse), true)
	k.output(plan.Warnings).has("A new access key may be issued", "renamed")
	k.worksIn("renamed")

	equal(k.world, "the previous key", b.State().Get("previous_id"), inUse[keyIDMember])
	b.applies(keepNone+`"secret_id": "renamed"`, providertest.Update)
	equal(k.world, "the keys after the next apply", k.shopKeys(), []string{b.id()})
}

func TestAccessKeyPointedAtItsSiblingsSecretFailsUntouched(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.putSecret("theirs", "{}")
	const pointed = `"secret_id": "theirs", "keep_previous": false`
	b, sibling := k.block(), k.block()
	b.applies("", providertest.Create)
	sibling.applies(pointed, providertest.Create)
	plan := b.plans(pointed, providertest.Update)
	_, err := b.carriesOut(plan, pointed)
	k.worksIn("shared", "theirs")
	k.refusal(err).has(b.id(), sibling.id(), "Nothing was changed")
	k.output(plan.Warnings).has("the user's other access key")
	b.plans("", providertest.NoOp)
}

func TestAccessKeyMoveWithARotationThatIsKilledConverges(t *testing.T) {
	k := newKeyWorld(alone(t))
	k.putSecret("elsewhere", "{}")
	const both = `"secret_id": "elsewhere", "rotation": "2"`
	b := k.block()
	b.applies("", providertest.Create)
	unsaved := b.Resource
	b.applies(both, providertest.Update)
	issued := b.id()
	b.Resource = unsaved
	b.applies(both, providertest.Update)
	equal(k.world, "the key", b.id(), issued)
	k.worksIn("shared", "elsewhere")
}

func TestAccessKeyIsNeverReplacedInsideAnUpdate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		planned, applied string
		gone, fails      bool // gone is whether the old user's key goes between plan and apply
	}{
		"an unknown user that is unchanged":            {unknownText, `"shop"`, false, false},
		"an unknown user that has changed":             {unknownText, `"blog"`, false, true},
		"a user that is replaced by another":           {unknownText, `"blog"`, true, false},
		"a user that is replaced under the same name":  {unknownText, `"shop"`, true, false},
		"a new user in a plan that has had no refresh": {`"blog"`, `"blog"`, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKeyWorld(alone(t), "blog")
			b, user := k.block(), strings.Trim(c.applied, `"`)
			b.applies("", providertest.Create)
			before, number := k.sharedMembers(), b.State().Get("number")
			b.options.NoRefresh = c.planned != unknownText
			plan := b.plans(`"user": `+c.planned, providertest.Update)
			if b.options.NoRefresh = false; c.gone {
				k.deleteShopKey(b.id())
			}
			_, err := b.carriesOut(plan, `"user": `+c.applied)
			equal(k.world, "the old key signs", k.signs(before), !c.gone)
			equal(k.world, "the secret is unchanged", maps.Equal(k.sharedMembers(), before), !c.gone)
			equal(k.world, "the number has risen", b.State().Get("number") > number, c.gone)
			k.output(plan.Warnings).has("the apply fails and changes nothing")
			if c.fails {
				k.refusal(err).has("Nothing was changed", "Plan again with a refresh")
				b.applies(`"user": `+c.applied, providertest.Replace)
				equal(k.world, "the old user's keys", len(k.shopKeys()), 0)
			} else {
				k.ok(err)
			}
			equal(k.world, "the stored key signs", k.signsAs(user, k.sharedMembers()), true)
			equal(k.world, "the user's keys", k.keysOf(user), []string{b.id()})
			equal(k.world, "warnings", b.plans(`"user": `+c.applied, providertest.NoOp).Warnings, "")
		})
	}
}

func TestAccessKeyChangeOfUserThatFailsKeepsAWorkingKeyAndConverges(t *testing.T) {
	t.Parallel()
	for _, operation := range []string{createKey, putValue, "iam:DeleteAccessKey"} {
		t.Run(operation, func(t *testing.T) {
			k := newKeyWorld(alone(t), "blog")
			b := k.block()
			b.applies("", providertest.Create)
			before, old := k.sharedMembers(), k.block()
			old.Resource, b.options.CreateBeforeDestroy = b.Resource, true
			k.AWSTap.Inject(operation, tap.Always, tap.Deny)
			_, err := b.carriesOut(b.plans(`"user": "blog"`, providertest.Replace), `"user": "blog"`)
			k.refusal(err).has("Access is denied")
			equal(k.world, "the old key signs", k.signs(before), true)

			k.AWSTap.Heal()
			if b.id() == old.id() {
				b.applies(`"user": "blog"`, providertest.Replace)
			} else {
				old.destroys() // Terraform has kept it as a deposed object.
			}
			equal(k.world, "the old user's keys", len(k.shopKeys()), 0)
			equal(k.world, "the stored key is the new user's", k.signsAs("blog", k.sharedMembers()), true)
			equal(k.world, "the new user's keys", len(k.keysOf("blog")), 1)
			equal(k.world, "warnings", b.plans(`"user": "blog"`, providertest.NoOp).Warnings, "")
		})
	}
}

func TestAccessKeyRenamedWithoutMovedEndsWithAWorkingKey(t *testing.T) {
	k := newKeyWorld(alone(t))
	old, renamed, p := k.block(), k.block(), k.inProcess("")
	old.applies("", providertest.Create)
	removal, creation := must(old.Plan(k.Context(), p, "", old.options)), renamed.plans("", providertest.Create)
	var create sync.WaitGroup
	k.AWSTap.Inject("iam:DeleteAccessKey", 1, func(x tap.Exchange) {
		create.Go(func() { must(renamed.Apply(k.Context(), p, creation, keyConfig(""))) })
		tap.Delay(time.Second)(x)
	})
	must(old.Apply(k.Context(), p, removal, ""))
	create.Wait()
	k.worksIn("shared")
}

// interruptible returns a provider, and a function that does to it what Ctrl-C does.
func (w *world) interruptible() (p *providertest.Provider, ctrlC func()) {
	interrupt, signal := context.WithCancel(w.Context())
	p = must(providertest.Serve(w.Context(), provider.Mayfly{Interrupt: interrupt}.Server(), w.providerBlock(w.AWSURL, w.KubeURL, "")))
	return p, func() {
		signal()
		must(p.Server.StopProvider(w.Context(), &tfprotov6.StopProviderRequest{}))
	}
}

func TestAccessKeyThatIsIssuedAsCtrlCComesIsStored(t *testing.T) {
	k := newKeyWorld(alone(t))
	b := k.block()
	for rotation, action := range []providertest.Action{providertest.Create, providertest.Update, providertest.Update} {
		arguments := fmt.Sprintf(`"rotation": "%d"`, rotation)
		p, ctrlC := k.interruptible()
		k.AWSTap.Inject(createKey, 1, func(x tap.Exchange) {
			x.Pass()
			ctrlC()
		})
		_, err := b.Apply(k.Context(), p, b.plans(arguments, action), keyConfig(arguments))
		k.ok(err)
		equal(k.world, "the stored key", k.sharedMembers()[keyIDMember], b.id())
		b.plans(arguments, providertest.NoOp)
	}
	b.destroys()
	equal(k.world, "the keys", len(k.shopKeys()), 0)
}

func TestAccessKeyIsNotIssuedWhileTheSecretRotates(t *testing.T) {
	k := newKeyWorld(alone(t))
	b := k.block()
	b.applies("", providertest.Create)
	b.applies(`"rotation": "2"`, providertest.Update)
	before, pending := k.shopKeys(), k.startRotation(k.liveSecret("shared"))
	k.waitsInVain(func(p *providertest.Provider) error {
		_, err := b.Apply(k.Context(), p, b.plans(`"rotation": "3"`, providertest.Update), keyConfig(`"rotation": "3"`))
		return err
	}).has("--remove-from-version-id " + pending)
	equal(k.world, "the keys", k.shopKeys(), before)
	equal(k.world, "keys made", len(k.AWSTap.Calls(createKey)), 2)
}

func TestAccessKeyThatIsMovedInIsKeptOrRefused(t *testing.T) {
	k := newKeyWorld(alone(t))
	const keep = `"keep_existing": true`
	key, b := k.createShopKey(), k.block()
	k.ok(b.Move(k.Context(), k.inProcess(""), "aws_iam_access_key", toJSON(data{"user": "shop", "id": key[keyIDMember]})))
	_, err := b.Plan(k.Context(), k.inProcess(""), keyConfig(keep), b.options)
	k.refusal(err).has("going on would issue a new key")

	k.AWSTap.Inject("secretsmanager:GetSecretValue", 1, tap.Deny)
	_, err = b.carriesOut(b.plans(keep, providertest.Update), keep)
	k.refusal(err).has("going on would issue a new key")

	k.putSecret("shared", toJSON(key))
	equal(k.world, "the planned ID", b.plans(keep, providertest.Update).Get("id"), key[keyIDMember])
	b.applies(keep, providertest.Update)
	b.plans(keep, providertest.NoOp)
	equal(k.world, "keys made", len(k.AWSTap.Calls(createKey)), 0)
	b.destroys()
	equal(k.world, "the keys", len(k.shopKeys()), 0)
}
