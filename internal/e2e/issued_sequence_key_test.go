//go:build acceptance

package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/providertest"
)

// sequencedKey is an access key resource and the arguments that it was last given.
type sequencedKey struct {
	*keyBlock

	secret       string
	rotation     int
	keepPrevious bool
}

func (k *sequencedKey) config(user, secret string) string {
	overlap := `"overlap": "7d"`
	if !k.keepPrevious {
		overlap = `"keep_previous": false`
	}
	return keyConfig(fmt.Sprintf(`"user": %q, "secret_id": %q, "rotation": "%d", "rotate_after": "90d", %s`, user, secret, k.rotation, overlap))
}

// inUse returns the key in the secret that the state names.
func (k *sequencedKey) inUse() data {
	if !k.Exists() {
		return nil
	}
	return k.liveMembers(k.State().Get("secret_id"))
}

func TestAccessKeySequencesKeepEveryPromise(t *testing.T) {
	slow(t)
	forSeeds(t, 14, func(s *sequence) {
		k := newKeyWorld(s.world)
		k.putSecret("other", "{}")
		s.Account.Lag()
		keys := []*sequencedKey{{k.block(), "shared", 0, true}, {k.block(), "shared", 0, true}}
		for range stepsPerSequence {
			at := s.IntN(len(keys))
			s.note("resource %d", at)
			switch key := keys[at]; {
			case key.Exists() && s.oneIn(7):
				s.rotateKeyOutside(key)
			case key.Exists() && s.oneIn(12):
				s.note("lose the state")
				key.Forget()
			case key.Exists() && s.oneIn(8):
				s.taintKey(key, keys[1-at])
			case key.Exists() && s.oneIn(5):
				ownWorked, othersWorked := s.signs(key.inUse()), s.signs(keys[1-at].inUse())
				s.replaceInTwoRuns(&key.Resource, key.config("shop", key.State().Get("secret_id")), "Nothing was changed", "A quota is full")
				s.require(!ownWorked || s.signs(key.inUse()), "the deposed object has deleted its successor's key")
				s.require(!othersWorked || s.signs(keys[1-at].inUse()), "the other resource has lost its key")
			default:
				s.runKey(key, keys[1-at])
			}
		}
	})
}

// taintKey requires a tainted resource to delete its key, unless another resource may use it.
func (s *sequence) taintKey(key, other *sequencedKey) {
	s.note("taint")
	config, old := key.config("shop", key.State().Get("secret_id")), key.inUse()
	othersWorked := s.signs(other.inUse())
	isOnlyMark := s.marksOn("shared")+s.marksOn("other") == 1 && strings.Contains(key.State().Get("owner"), `"marked":true`)
	key.Tainted = true
	o, _ := s.run(&key.Resource, config, config, providertest.Options{}, "", "Nothing was changed", "A quota is full")
	s.require(!othersWorked || s.signs(other.inUse()), "the other resource has lost its key")
	s.require(!isOnlyMark || !s.signs(old), "the tainted key still works")
	s.require(o.err != nil || s.signs(key.inUse()), "the successor has no key")
}

func (w *world) marksOn(secret string) int {
	described := must(w.secretsManager().DescribeSecret(w.Context(), &secretsmanager.DescribeSecretInput{SecretId: &secret}))
	return strings.Count(fmt.Sprint(described.VersionIdsToStages), "MAYFLY_KEY")
}

// rotateKeyOutside does what a careful operator would: nothing, unless the user has room.
func (s *sequence) rotateKeyOutside(key *sequencedKey) {
	if len(s.shopKeys()) < 2 {
		s.note("rotate outside")
		s.putSecret(key.State().Get("secret_id"), toJSON(s.createShopKey()))
	}
}

func (s *sequence) editKey(key *sequencedKey) (planned, applied string) {
	switch s.IntN(9) {
	case 0:
		return "", ""
	case 1, 2:
		key.rotation++
	case 3:
		key.keepPrevious = !key.keepPrevious
	case 4:
		key.secret = map[string]string{"shared": "other", "other": "shared"}[key.secret]
	case 5, 6:
		if days := []int{8, 91}[s.IntN(2)]; key.Exists() {
			s.note("%d days pass", days)
			key.ages(days)
		}
	}
	user, secret := cmp.Or(s.oneOf(providertest.Unknown, ""), "shop"), cmp.Or(s.oneOf(providertest.Unknown, ""), key.secret)
	return key.config(user, secret), key.config("shop", key.secret)
}

func (s *sequence) runKey(key, other *sequencedKey) {
	planned, applied := s.editKey(key)
	own, keysBefore := key.inUse(), s.shopKeys()
	ownWorked, othersWorked := s.signs(own), s.signs(other.inUse())
	o, ran := s.run(&key.Resource, planned, applied, s.options(), s.oneOf(createKey, putValue, moveLabel), "Nothing was changed", "A quota is full")
	s.require(ran, "the plan failed")
	s.require(!othersWorked || s.signs(other.inUse()), "the other resource has lost its key")
	for _, id := range s.shopKeys() {
		stored := strings.Contains(s.liveSecret("shared")+s.liveSecret("other"), id)
		s.require(stored || slices.Contains(keysBefore, id), "a new key is in no secret")
	}
	if o.err == nil && o.plan.Action != providertest.NoOp && o.plan.Action != providertest.Delete {
		s.require(s.signs(key.inUse()) && key.inUse()[keyIDMember] == key.id(), "the secret does not hold the key in state")
	}

	switch o.plan.Action {
	case providertest.NoOp:
		s.require(s.writes() == 0, "a plan with no change wrote")
	case providertest.Create:
		s.require(len(s.AWSTap.Calls("iam:DeleteAccessKey")) == 0, "a create deleted a key")
	case providertest.Update:
		mayIssue := o.plan.Get("id") == providertest.Unknown
		showedNoOverlap := mayIssue && o.plan.Get("previous_id") == "<null>"
		s.require(mayIssue || len(s.AWSTap.Calls(createKey)) == 0, "a key was issued that the plan did not show")
		s.require(!ownWorked || s.signs(own) || showedNoOverlap, "an update deleted the key in use")
		changed, number, earlier := key.id() != o.before.Get("id"), key.State().Get("number"), o.before.Get("number")
		s.require(number >= earlier && (!changed || number > earlier), "the number does not follow the key")
	default:
	}
}
