//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestAccessKeyRotationThatFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		operation string
		fault     tap.Fault
		want      string
		leavesKey bool
	}{
		"denied create":   {createKey, tap.Deny, "Allow this identity iam:CreateAccessKey", false},
		"lost reply":      {createKey, tap.Unheard(tap.Reset), "whose secret is lost", true},
		"reply cut short": {createKey, tap.Garble, "whose secret is lost", true},
		"denied put":      {putValue, tap.Deny, "it has been deleted again", false},
		"echoed put":      {putValue, tap.Echo, "it has been deleted again", false},
		"denied swap":     {moveLabel, tap.Deny, "it has been deleted again", false},
		"unanswered swap": {moveLabel, tap.Reset, "may have been stored", true},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKeyWorld(alone(t))
			k.applyKey("")
			before := k.sharedMembers()
			k.AWSTap.Inject(c.operation, tap.Always, c.fault)
			said := k.keyFails(`"rotation": "2"`).has(c.want)
			equal(k.world, "the members", k.sharedMembers(), before)
			equal(k.world, "the key in use signs", k.signs(before), true)
			left := k.shopKeys()[1:]
			equal(k.world, "whether a key is left", len(left) > 0, c.leavesKey)
			for _, id := range left {
				said.has("aws iam delete-access-key --user-name shop --access-key-id " + id)
				k.deleteShopKey(id)
			}

			k.AWSTap.Heal()
			k.AWSTap.Inject(createKey, 2, tap.Throttle)
			equal(k.world, "the previous key", k.applyKey(`"rotation": "2"`).Get("previous_id"), before[keyIDMember])
		})
	}
}

// killAfter lets a run's first requests take effect, the last of them unheard, and drops the rest.
func (k *keyWorld) killAfter(requests int, arguments string) {
	k.AWSTap.Inject("", requests-1, tap.Exchange.Pass)
	k.AWSTap.Inject("", 1, tap.Unheard(tap.Reset))
	k.AWSTap.Inject("", tap.Always, tap.Reset)
	before := k.resource
	_, _ = k.tryKey(arguments)
	k.resource = before
	k.AWSTap.Heal()
}

func TestAccessKeyRunKilledAtAnyRequest(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, earlier := range map[string][]string{"create": nil, "rotation": {"a", "b"}} {
		arrange := func(w *world) *keyWorld {
			k := newKeyWorld(w)
			for _, rotation := range earlier {
				k.applyKey(fmt.Sprintf(`"rotation": %q`, rotation))
			}
			k.AWSTap.Forget()
			return k
		}
		whole := arrange(newWorld(t, ""))
		whole.applyKey("")
		var runs sync.WaitGroup
		for request, call := range whole.AWSTap.Calls("") {
			// Most of a run's time is spent waiting for IAM's lag, so all run at once.
			runs.Go(func() {
				t.Run(fmt.Sprint(name, " ", request, " ", call.Operation), func(t *testing.T) {
					arrange(newWorld(t, "")).recoversFromKill(request+1, earlier != nil)
				})
			})
		}
		runs.Wait()
	}
}

func (k *keyWorld) recoversFromKill(requests int, rotating bool) {
	inUse := k.sharedMembers()
	k.killAfter(requests, "")
	stored := k.sharedMembers()
	if rotating {
		k.refreshKey()
	}
	result, err := k.tryKey("")
	said := k.output(fmt.Sprint(result.Warnings, err))
	for _, id := range k.shopKeys() {
		if !slices.Contains([]string{inUse[keyIDMember], k.sharedMembers()[keyIDMember]}, id) {
			said.has("aws iam delete-access-key --user-name shop --access-key-id " + id)
			k.deleteShopKey(id)
			result, err = k.tryKey("")
		}
	}
	k.ok(err)
	k.keyIsSettled("")
	equal(k.world, "the key that was in use signs", k.signs(inUse), rotating)
	equal(k.world, "the stored key signs", k.signs(k.sharedMembers()), true)
	differs(k.world, "the key", result.Get("id"), inUse[keyIDMember])
	if stored[keyIDMember] != inUse[keyIDMember] {
		equal(k.world, "the key that the killed run stored", result.Get("id"), stored[keyIDMember])
	}
}
