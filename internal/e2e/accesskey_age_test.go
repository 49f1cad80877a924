//go:build acceptance

package e2e

import (
	"testing"
	"time"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// ages makes the key older by a number of days.
func (b *keyBlock) ages(days int) {
	b.Set("changed_at", must(time.Parse(time.RFC3339, b.State().Get("changed_at"))).AddDate(0, 0, -days).Format(time.RFC3339))
}

func TestAccessKeyDurationsActFromTheNextPlan(t *testing.T) {
	slow(t)
	k := newKeyWorld(alone(t))
	b := k.block()
	b.applies(`"rotate_after": "90d"`, providertest.Create)
	first, number := b.id(), b.State().Get("number")
	b.ages(2)
	k.AWSTap.Forget()
	b.plans(`"rotate_after": "90d"`, providertest.NoOp)
	equal(k.world, "calls of a plan with nothing due", len(k.AWSTap.Calls("")), 2)

	const short = `"rotate_after": "1d"`
	b.applies(short, providertest.Update)
	equal(k.world, "the key and its number", []string{b.id(), b.State().Get("number")}, []string{first, number})

	// Only a refresh notices that the key is due, so a saved plan does what it showed.
	b.options.NoRefresh = true
	b.plans(short, providertest.NoOp)
	b.options.NoRefresh = false

	k.AWSTap.Inject(putValue, 1, tap.Deny)
	_, err := b.carriesOut(b.plans(short, providertest.Update), short)
	k.refusal(err).has("Access is denied")
	b.applies(short, providertest.Update).has("due for rotation", "`rotate_after` is \"1d\"")
	equal(k.world, "the previous key", b.State().Get("previous_id"), first)
	equal(k.world, "the number has risen", b.State().Get("number") > number, true)

	const overlap = `"overlap": "1d"`
	b.ages(2)
	b.applies(overlap, providertest.Update)
	second, number := b.id(), b.State().Get("number")
	equal(k.world, "the keys after a first overlap", k.shopKeys(), []string{first, second})
	b.applies(overlap, providertest.Update).has("The previous access key will be deleted", first)
	equal(k.world, "the keys", k.shopKeys(), []string{second})
	equal(k.world, "the number", b.State().Get("number"), number)
	b.plans(overlap, providertest.NoOp)
}

func TestAccessKeyRotationByAgeThatLandedIsNotMadeTwice(t *testing.T) {
	k := newKeyWorld(alone(t))
	const short = `"rotate_after": "1d"`
	b := k.block()
	b.applies(short, providertest.Create)
	b.ages(2)
	unsaved, saved := b.Resource, b.plans(short, providertest.Update)
	must(b.carriesOut(saved, short))
	issued := b.id()

	// The same plan again, and then a new one, each on the state that a killed run leaves.
	b.Resource = unsaved
	must(b.carriesOut(saved, short))
	b.Resource = unsaved
	b.applies(short, providertest.Update).has("already been rotated")
	equal(k.world, "the key", b.id(), issued)
	equal(k.world, "keys made", len(k.AWSTap.Calls(createKey)), 2)
}

func TestAccessKeyNumberFollowsOnlyItsOwnKey(t *testing.T) {
	k := newKeyWorld(alone(t))
	b := k.block()
	b.applies("", providertest.Create)
	rises := func(what string, want bool, step func()) {
		k.Helper()
		before := b.State()
		step()
		after := b.State()
		equal(k.world, what+" raises the number", after.Get("number") > before.Get("number"), want)
		if !want {
			equal(k.world, what, after.Get("number")+after.Get("changed_at"), before.Get("number")+before.Get("changed_at"))
		}
	}
	rises("a neighbour", false, func() {
		must(k.setMember(k.newProcess(), "shared", "host", "db"))
		b.applies("", providertest.NoOp)
	})
	rises("a new member", false, func() { b.applies(`"keys": {"ses_smtp_password_v4": "SMTP"}`, providertest.Update) })
	rises("a status", false, func() { b.applies(`"status": "Inactive"`, providertest.Update) })
	rises("a rotation", true, func() { b.applies(`"rotation": "2"`, providertest.Update) })
	earlier := k.currentVersion()
	rises("another at once", true, func() { b.applies(`"rotation": "3"`, providertest.Update) })
	rises("a roll-back", true, func() {
		k.moveCurrent(k.currentVersion(), earlier)
		b.applies(`"rotation": "3"`, providertest.NoOp)
	})
}
