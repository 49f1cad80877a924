//go:build acceptance

package e2e

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// overlapping returns a client that is pinned to a number, with a previous and a current secret.
func (w *poolWorld) overlapping() (client *inPool, previous, current string, number int) {
	client, previous, current, number = w.managedClient(), w.marker(), w.marker(), int(time.Now().Unix())-10_000
	client.converge(ownSecret(previous, number-10))
	client.converge(ownSecret(current, number))
	return client, previous, current, number
}

// applyAfterSink is an apply in which a sink stores the value, and the client then gets it with the number.
func (r *inPool) applyAfterSink(value string, number int) error {
	w := r.w
	plan := r.plan(providertest.Options{}, fmt.Sprintf(`"client_secret_wo": %q, "client_secret_wo_version": %[1]q`, providertest.Unknown))
	sink := providertest.Steps{Provider: w.inProcess(""), Name: "ssm_parameter"}
	must(sink.Apply(w.Context(), fmt.Sprintf(`{"name": "/issued", "value_wo": %q, "overwrite": true}`, value)))
	_, err := r.Apply(w.Context(), sink.Provider, plan, r.config(ownSecret(value, number)))
	return err
}

func TestAppClientThatIsPinnedToANumber(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"gives up no secret, however far the number rises": func(w *poolWorld) {
			client, previous, current, number := w.overlapping()
			w.putParameter("/issued", current)
			for _, rise := range []int{2, 1, 3, 9_000} {
				client.planFails(ownSecret(current, number+rise)).has("can rise while the value stays", fmt.Sprint("stays ", number))
				w.refusal(client.applyAfterSink(current, number+rise)).has("can rise while the value stays")
			}
			w.accepts(w.onlyClient(), previous, current)
		},
		"rotates for a value that a sink has just written, however little the number rises": func(w *poolWorld) {
			client, _, current, number := w.overlapping()
			next := w.marker()
			w.ok(client.applyAfterSink(next, number+1))
			w.accepts(w.onlyClient(), current, next)
		},
		"finishes such a rotation in the run after a failure": func(w *poolWorld) {
			client, _, current, number := w.overlapping()
			next := w.marker()
			w.AWSTap.Inject(deleteClientSecret, 1, tap.Deny)
			w.refusal(client.applyAfterSink(next, number+5)).has("Access is denied")
			client.converge(ownSecret(next, number+5))
			w.accepts(w.onlyClient(), current, next)
		},
		"takes a value from elsewhere once the refusal's command has made room": func(w *poolWorld) {
			client, _, current, number := w.overlapping()
			next := w.marker()
			w.follow(client.planFails(ownSecret(next, number+5)))
			client.converge(ownSecret(next, number+5))
			w.accepts(w.onlyClient(), current, next)
		},
	})
}
