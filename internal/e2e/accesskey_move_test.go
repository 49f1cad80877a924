//go:build acceptance

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	keyCannotGo = "neither destroyed nor replaced"
	// These are the arguments of a moved key, at plan and once the same apply has made its secret.
	movedKeyAtPlan  = `"keep_existing": true, "secret_id": ` + unknownText
	movedKeyAtApply = `"keep_existing": true`
)

// movedKey is a key that hashicorp/aws made, in the run that moves it.
type movedKey struct {
	*keyBlock

	key data
}

func newMovedKey(w *world) movedKey {
	k := newKeyWorld(w)
	m := movedKey{k.block(), k.createShopKey()}
	m.move()
	return m
}

func (m movedKey) move() {
	m.ok(m.Move(m.Context(), m.inProcess(""), "aws_iam_access_key", toJSON(data{
		"user": "shop", "id": m.key[keyIDMember], "secret": m.key[secretMember], "status": "Active",
	})))
}

func (m movedKey) planFails(config string, options providertest.Options) output {
	m.Helper()
	_, err := m.Plan(m.Context(), m.inProcess(""), config, options)
	return m.refusal(err)
}

// isStored requires the move to be over, with the same key and no other.
func (m movedKey) isStored() {
	m.Helper()
	equal(m.world, "the members", m.sharedMembers(), data{"other": "kept", keyIDMember: m.key[keyIDMember], secretMember: m.key[secretMember]})
	equal(m.world, "the user's keys", m.shopKeys(), []string{m.id()})
	equal(m.world, "carrying and exposed", m.State().Get("carrying")+" "+m.State().Get("exposed"), "false true")
	equal(m.world, "leaks in state", len(m.leaks(m.Stored())), 0)
}

// cannotBeLost tries each way to destroy or replace a resource that is carrying.
func (m movedKey) cannotBeLost() {
	m.Helper()
	config := keyConfig(movedKeyAtApply)
	m.planFails("", providertest.Options{}).has(keyCannotGo, "Restore the commit", "state rm")
	m.planFails(config, providertest.Options{Replace: true}).has(keyCannotGo)
	m.planFails(keyConfig(`"user": "blog"`), providertest.Options{}).has(keyCannotGo)
	m.cannotBeTainted()
}

func (m movedKey) cannotBeTainted() {
	m.Helper()
	m.Tainted = true
	m.planFails(keyConfig(movedKeyAtApply), providertest.Options{CreateBeforeDestroy: true}).has(keyCannotGo, "untaint")
	// With no refresh, only the delete sees the state.
	plan := must(m.Plan(m.Context(), m.inProcess(""), keyConfig(movedKeyAtApply), providertest.Options{NoRefresh: true}))
	_, err := m.carriesOut(plan, movedKeyAtApply)
	m.refusal(err).has(keyCannotGo)
	m.Tainted = false
}

func TestAccessKeyMoveStoresThatVeryKeyAndIsExposedUntilItIsDeleted(t *testing.T) {
	m := newMovedKey(alone(t))
	m.cannotBeLost()
	plan := m.plans(movedKeyAtPlan, providertest.Update)
	equal(m.world, "the plan", []string{plan.Get("id"), plan.Get("number"), plan.Get("version_id"), plan.Warnings},
		[]string{m.key[keyIDMember], providertest.Unknown, providertest.Unknown, ""})
	equal(m.world, "warnings", must(m.carriesOut(plan, movedKeyAtApply)), "")
	m.isStored()
	m.plans(movedKeyAtApply, providertest.NoOp)

	m.applies(`"rotation": "2"`, providertest.Update)
	equal(m.world, "exposed during the overlap", m.State().Get("exposed"), "true")
	m.applies(`"rotation": "2", "keep_previous": false`, providertest.Update)
	equal(m.world, "exposed after it", m.State().Get("exposed"), "false")
	m.plans(`"rotation": "2", "keep_previous": false`, providertest.NoOp)
}

func TestAccessKeyMoveRefusesOtherValuesUnlessItMayOverwrite(t *testing.T) {
	m := newMovedKey(alone(t))
	theirs := toJSON(data{"other": "kept", secretMember: m.marker()})
	plan := m.plans(movedKeyAtPlan, providertest.Update)
	m.putSecret("shared", theirs)
	_, err := m.carriesOut(plan, movedKeyAtApply)
	m.refusal(err).has("already has other values", "`overwrite = true`")

	// The second plan may be denied the read, and then the update refuses.
	m.AWSTap.Inject("secretsmanager:GetSecretValue", 1, tap.Deny)
	_, err = m.carriesOut(plan, movedKeyAtApply)
	m.refusal(err).has("already has other values")
	equal(m.world, "the secret", m.liveSecret("shared"), theirs)

	m.applies(`"overwrite": true`, providertest.Update)
	m.isStored()
}

func TestAccessKeyMoveNeverIssuesAKeyWhereTheOldOneIsNot(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	for name, c := range map[string]struct {
		user, secret string
		noRefresh    bool
	}{
		"no such key":          {"shop", "made-up-secret", false},
		"no such user":         {"blog", "made-up-secret", false},
		"no refresh":           {"shop", "made-up-secret", true},
		"no secret in a state": {"shop", "", false},
	} {
		// Most of a run's time is spent waiting for IAM's lag, so all run at once.
		runs.Go(func() {
			t.Run(name, func(t *testing.T) {
				const id = "AKIAOFANOTHERACCOUNT"
				w := newWorld(t, "")
				w.createShopUser()
				m := movedKey{keyBlock: (&keyWorld{world: w}).block()}
				m.ok(m.Move(m.Context(), m.inProcess(""), "aws_iam_access_key", toJSON(data{"user": c.user, "id": id, "secret": c.secret})))
				m.planFails(keyConfig(fmt.Sprintf(`"user": %q, "secret_id": %s`, c.user, unknownText)), providertest.Options{NoRefresh: c.noRefresh}).
					has(fmt.Sprintf("The old state had key %s of user %q", id, c.user), "get-access-key-info").lacks("made-up-secret")
			})
		})
	}
	runs.Wait()
}

// stopAt makes one call of the move's apply go wrong, and returns how many calls the apply made.
func (m movedKey) stopAt(call int64, how string) int64 {
	ctx, kill := context.WithCancel(m.Context())
	defer kill()
	fault := map[string]tap.Fault{
		"an error":     tap.Refuse(http.StatusBadRequest, "ValidationException", "not today"),
		"a lost reply": tap.Unheard(tap.Reset),
		"a kill":       tap.Unheard(func(x tap.Exchange) { kill(); tap.Reset(x) }),
	}[how]
	plan := m.plans(movedKeyAtPlan, providertest.Update)
	var calls atomic.Int64
	m.AWSTap.Inject("", tap.Always, func(x tap.Exchange) {
		switch {
		case calls.Add(1) == call:
			fault(x)
		case ctx.Err() != nil:
			tap.Reset(x)
		default:
			x.Pass()
		}
	})
	warnings, err := m.Apply(ctx, m.inProcess(`"max_retries": 1`), plan, keyConfig(movedKeyAtApply))
	m.AWSTap.Heal()
	equal(m.world, "Terraform would blame the provider", errors.Is(err, providertest.ErrInconsistent), false)
	equal(m.world, "leaks", len(m.leaks(fmt.Sprint(warnings, err))), 0)
	if ctx.Err() != nil {
		m.move() // Nothing was saved, so the next run moves the old state again.
	}
	return calls.Load()
}

// meddle does what a user might do after an apply that has left the resource carrying.
func (m movedKey) meddle(how string) {
	switch how {
	case "revert":
		m.planFails("", providertest.Options{}).has(keyCannotGo)
	case "taint":
		m.cannotBeTainted()
	case "target":
		// A run that targets something else saves the refreshed state, and does not reach the update.
		plan := m.plans(movedKeyAtApply, providertest.Update)
		plan.Action = providertest.NoOp
		must(m.carriesOut(plan, movedKeyAtApply))
	}
}

func TestAccessKeyMoveThatIsStoppedAtAnyCallLosesNothing(t *testing.T) {
	slow(t)
	calls := newMovedKey(alone(t)).stopAt(0, "")
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // It must repeat.
	var runs sync.WaitGroup
	for call := range calls {
		for _, how := range []string{"an error", "a lost reply", "a kill"} {
			next := []string{"apply", "revert", "taint", "target"}[random.IntN(4)]
			runs.Go(func() {
				t.Run(fmt.Sprintf("%s at call %d, then %s", how, call+1, next), func(t *testing.T) {
					m := newMovedKey(newWorld(t, ""))
					if m.stopAt(call+1, how); m.State().Get("carrying") == "true" {
						m.meddle(next)
						m.applies(movedKeyAtApply, providertest.Update)
					}
					m.isStored()
					m.plans(movedKeyAtApply, providertest.NoOp)
					equal(m.world, "keys made", len(m.AWSTap.Calls(createKey)), 0)
					m.destroys()
					equal(m.world, "the keys after a destroy", len(m.shopKeys()), 0)
				})
			})
		}
	}
	runs.Wait()
}

// The in-process tests take the decisions. This shows that both CLIs hand private state on as they assume, and log none of it.
func TestAccessKeyIsCarriedThroughAFailedApplyARevertAndATaint(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createShopUser()
		w.sharedSecret("")
		key := w.createShopKey()
		w.configure("")
		w.init()
		m := movedKey{(&keyWorld{world: w}).block(), key}
		m.move()
		w.write("terraform.tfstate", m.asStateFile())

		const block = `resource "mayfly_iam_access_key" "it" {
			  user      = "shop"
			  secret_id = "shared"
			}`
		// While the key is carried, the state holds it, so only the console and the log are searched.
		carrying := func(args ...string) output {
			text, _ := w.workspace.Run(w.Context(), args...)
			w.output(text + w.readFile(logFile)).lacks(key[secretMember])
			return w.output(text)
		}
		w.configure(block)
		w.AWSTap.Inject(putValue, tap.Always, tap.Deny)
		carrying("apply", "-auto-approve").has("Access is denied")
		w.AWSTap.Heal()
		carrying("apply", "-auto-approve", "-replace=mayfly_iam_access_key.it").has(keyCannotGo)
		carrying("taint", "mayfly_iam_access_key.it")
		carrying("apply", "-auto-approve").has(keyCannotGo)
		carrying("apply", "-auto-approve", "-refresh=false").has(keyCannotGo)
		carrying("untaint", "mayfly_iam_access_key.it")
		w.configure("")
		carrying("apply", "-auto-approve").has(keyCannotGo)

		w.configure(block)
		for _, backup := range must(filepath.Glob(filepath.Join(w.workspace.Dir, "*.backup"))) {
			w.ok(os.Remove(backup))
		}
		w.apply("-backup=-").has(oneUpdate)
		equal(w, "the members", w.sharedMembers(), key)
		w.planIsEmpty()
		w.auditsClean()
	})
}

// asStateFile returns the state that a run saves if it carries out the move and fails before the update.
func (m movedKey) asStateFile() string {
	_, private, _ := strings.Cut(m.Stored(), `>{"`)
	return fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "moved", "resources": [{
		"mode": "managed", "type": "mayfly_iam_access_key", "name": "it", "provider": "provider[\"terraform.local/mayfly/mayfly\"]",
		"instances": [{"schema_version": 0, "attributes": {"user": "shop", "id": %q, "carrying": true, "exposed": true}, "private": %s}]
	}]}`, m.id(), toJSON([]byte(`{"`+private)))
}

func TestAccessKeyThatIsTaintedIsRevoked(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createShopUser()
		w.sharedSecret("")
		w.configure(`resource "mayfly_iam_access_key" "it" {
			  user      = "shop"
			  secret_id = "shared"
			}`)
		w.apply()
		leaked := w.sharedMembers()
		w.run("taint", "mayfly_iam_access_key.it")
		w.apply().has(oneReplace)
		equal(w, "only the new key signs", !w.signs(leaked) && w.signs(w.sharedMembers()), true)
		w.destroy()
		equal(w, "the keys", len(w.shopKeys()), 0)
	})
}
