//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

// sequencedClient is an app client with a secret of the caller's. Both in a sequence have one name and start with one secret.
type sequencedClient struct {
	providertest.Resource

	value        string // as configured
	pin          int
	keepPrevious bool
	minutes      int
	inUse        string // the value of the last apply that recorded a new pin
}

func (c *sequencedClient) id() string { return c.State().Get("id") }

// working returns those of the secrets that get the client a token.
func (w *poolWorld) working(id string, secrets ...string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		_, err := w.client.Provider.Open(w.Context(), "cognito_client_token",
			fmt.Sprintf(`{"token_url": "%s/oauth2/token", "client_id": %q, "client_secret": %q}`, *w.Direct.BaseEndpoint, id, secret))
		return err != nil
	})
}

func (s *sequence) works(c *sequencedClient) bool {
	return c.Exists() && len(s.working(c.id(), c.inUse)) == 1
}

func TestAppClientSequencesKeepEveryPromise(t *testing.T) {
	slow(t)
	forSeeds(t, 6, func(s *sequence) {
		s.Account.Lag()
		first := sequencedClient{Resource: providertest.Resource{Type: "mayfly_cognito_user_pool_client"}, value: s.marker(), keepPrevious: true}
		clients, foreign := []*sequencedClient{new(first), new(first)}, data{}
		for range stepsPerSequence {
			at := s.IntN(len(clients))
			s.note("resource %d", at)
			client := clients[at]
			if hasRoom := client.Exists() && client.State().Get("previous_client_secret_id") == "<null>"; hasRoom && foreign[client.id()] == "" && s.oneIn(5) {
				s.note("add a secret outside")
				_, foreign[client.id()] = s.addByHand(client.id())
			}
			if client.Exists() && s.oneIn(5) {
				s.replaceClient(client, clients[1-at], s.oneIn(2))
			} else {
				s.runClient(client, clients[1-at])
			}
			var inState []string
			for _, c := range clients {
				if c.Exists() {
					inState = append(inState, c.id())
					s.require(foreign[c.id()] == "" || len(s.working(c.id(), foreign[c.id()])) == 1, "someone else's secret was deleted")
				}
			}
			equal(s.world, "the pool's clients", slices.Sorted(slices.Values(s.clientIDs())), slices.Sorted(slices.Values(inState)))
		}
	})
}

// replaceClient taints the client, or else replaces it under create_before_destroy in two runs.
func (s *sequence) replaceClient(c, other *sequencedClient, byTaint bool) {
	config, old, othersWorked := s.config(ownSecret(c.value, c.pin)), c.id(), s.works(other)
	if c.Tainted = byTaint; byTaint {
		s.note("taint")
		s.run(&c.Resource, config, config, s.options(), "")
	} else {
		s.replaceInTwoRuns(&c.Resource, config)
	}
	c.inUse = c.value
	s.require(s.works(c) && !slices.Contains(s.clientIDs(), old), "the successor has not taken the old client's place")
	s.require(!othersWorked || s.works(other), "the other resource has lost its secret")
}

func (s *sequence) editClient(c *sequencedClient) (config string) {
	switch s.IntN(8) {
	case 0:
		return ""
	case 1, 2, 3:
		c.value, c.pin = s.marker(), c.pin+1
	case 4:
		c.keepPrevious = !c.keepPrevious
	case 5:
		c.minutes = s.IntN(10)
	}
	return s.config(ownSecret(c.value, c.pin), fmt.Sprintf(`"keep_previous": %t, "auth_session_validity": %d`, c.keepPrevious, 3+c.minutes))
}

func (s *sequence) runClient(c, other *sequencedClient) {
	config, options := s.editClient(c), s.options()
	interruptAt := s.oneOf(createClient, addClientSecret, updateClient)
	if options.Replace {
		interruptAt = "" // Resource would lose track of the deposed client.
	}
	ownWorked, othersWorked, old := s.works(c), s.works(other), c.inUse
	o, ran := s.run(&c.Resource, config, config, options, interruptAt, "Nothing was changed")
	s.require(!othersWorked || s.works(other), "the other resource has lost its secret")
	if !ran {
		return
	}
	if c.State().Get("client_secret_wo_version") == strconv.Itoa(c.pin) {
		c.inUse = c.value
		s.require(s.works(c), "the pin is recorded, but its secret does not work")
	}

	switch o.plan.Action {
	case providertest.NoOp:
		s.require(s.writes() == 0, "a plan with no change wrote")
	case providertest.Update:
		rotates := o.plan.Get("client_secret_id") == providertest.Unknown
		showedNoOverlap := rotates && o.plan.Get("previous_client_secret_id") == "<null>"
		s.require(c.id() == o.before.Get("id"), "an update replaced the client")
		s.require(rotates || len(s.AWSTap.Calls(addClientSecret)) == 0, "a secret was added that the plan did not show")
		s.require(!ownWorked || showedNoOverlap || len(s.working(c.id(), old)) == 1, "an update deleted the secret in use")
	default:
	}
}
