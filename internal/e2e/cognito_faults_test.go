//go:build acceptance

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestAppClientRequestsWithNoClearAnswer(t *testing.T) {
	cases := map[string]func(*poolWorld){
		"a create that cannot be looked for is not sent again": func(w *poolWorld) {
			w.AWSTap.Inject(listClients, tap.Always, tap.Deny)
			w.AWSTap.Inject(createClient, 1, tap.Unheard(tap.Reset))
			w.putFails(generatedSecret).has("may have created", "list-user-pool-clients")
			w.onlyClient()
			w.output(w.put(generatedSecret).Warnings).has("Cannot look for app clients left behind", listClients)
		},
		"a namesake made meanwhile is not taken for ours": func(w *poolWorld) {
			other := providertest.Steps{Provider: w.inProcess(""), Name: w.client.Name}
			w.AWSTap.Inject(createClient, 1, func(x tap.Exchange) {
				must(other.Apply(w.Context(), w.config(generatedSecret)))
				tap.Reset(x)
			})
			w.putFails(ownSecret(w.marker(), 1)).has("nothing proves it", w.onlyClient())
		},
		"a secret added meanwhile is not taken for ours": func(w *poolWorld) {
			a, theirs := w.marker(), make(chan string, 1)
			id := w.put(ownSecret(a, 1)).Get("id")
			w.AWSTap.Inject(addClientSecret, 1, func(x tap.Exchange) {
				_, value := w.addByHand(id)
				theirs <- value
				tap.Reset(x)
			})
			next := []string{ownSecret(w.marker(), 2), `"keep_previous": false`}
			w.putFails(next...).has("Unless someone else")
			w.putFails(next...).has("no room")
			w.accepts(id, a, <-theirs)
		},
		"a create does not fail once the client exists": func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			w.AWSTap.Inject(listClientSecrets, 1, tap.Deny)
			w.output(w.put(ownSecret(a, 1)).Warnings).has("The client was created")
			w.put(ownSecret(b, 2), `"keep_previous": false`)
			w.accepts(w.onlyClient(), b)
		},
		"a denied delete does not repeat the rotation": func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.AWSTap.Inject(deleteClientSecret, 1, tap.Deny)
			w.putFails(ownSecret(b, 2), `"keep_previous": false`).has(deleteClientSecret)
			w.accepts(id, a, b)
			w.put(ownSecret(w.marker(), 2), `"keep_previous": false`)
			w.accepts(id, b)
		},
		"a server that echoes the request reveals nothing": func(w *poolWorld) {
			w.AWSTap.Inject(createClient, 1, tap.Echo)
			w.putFails(ownSecret(w.marker(), 1)).has("policy says no")
			w.put(generatedSecret)
			w.AWSTap.Inject(addClientSecret, 1, tap.Echo)
			w.putFails(ownSecret(w.marker(), 1)).has("policy says no")
		},
	}
	for name, fault := range map[string]tap.Fault{"throttled": tap.Throttle, "reset": tap.Reset, "500": tap.Crash} {
		cases["requests that never arrived are sent again: "+name] = func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			w.AWSTap.Inject(createClient, 2, fault)
			w.AWSTap.Inject(addClientSecret, 2, fault)
			equal(w.world, "warnings", w.put(ownSecret(a, 1)).Warnings+w.put(ownSecret(b, 2)).Warnings, "")
			w.accepts(w.onlyClient(), a, b)
		}
	}
	for name, fault := range map[string]tap.Fault{
		"reset": tap.Unheard(tap.Reset), "500": tap.Unheard(tap.Crash), "truncated": tap.Truncate, "no members": tap.Unheard(tap.Reply("{}")),
	} {
		cases["a lost reply to a create names the client: "+name] = func(w *poolWorld) {
			w.AWSTap.Inject(createClient, 1, fault)
			w.follow(w.putFails(generatedSecret).has(w.pool + "/" + w.onlyClient()))
			equal(w.world, "the client", w.put(generatedSecret).Get("id"), w.onlyClient())
		}
		cases["lost replies to a create and a rotation with our own secret: "+name] = func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			for _, operation := range []string{createClient, addClientSecret, deleteClientSecret} {
				w.AWSTap.Inject(operation, 1, fault)
			}
			id := w.put(ownSecret(a, 1)).Get("id")
			equal(w.world, "the client", id, w.onlyClient())
			w.follow(w.putFails(ownSecret(b, 2)))
			w.called(addClientSecret, 1)
			w.accepts(id, a)
			w.put(ownSecret(b, 2), `"keep_previous": false`)
			w.accepts(id, b)
		}
		cases["a lost reply does not publish twice: "+name] = func(w *poolWorld) {
			id := w.put(generatedSecret).Get("id")
			first := w.readSecret(id).Get("client_secret")
			w.AWSTap.Inject(updateClient, 1, fault)
			w.output(w.put(generatedSecret, `"publish_secret": true`).Get("client_secret_arn")).has("arn:")
			w.accepts(id, first, w.readSecret(id).Get("client_secret"))
		}
	}
	onPools(t, cases)
}

// killedAt applies as a run does that dies once Cognito has acted on its nth
// request: nothing later arrives, and no state is saved. The run must get that far.
func (w *poolWorld) killedAt(n int, last bool, members ...string) {
	w.Helper()
	w.AWSTap.Forget()
	w.AWSTap.Inject("", n, tap.Exchange.Pass)
	w.AWSTap.Inject("", tap.Always, tap.Deny)
	doomed := w.client
	doomed.Provider = w.inProcess("")
	_, _ = doomed.Apply(w.Context(), w.config(members...)) // Nobody hears how it ends.
	equal(w.world, "whether the run had a request left to make", len(w.AWSTap.Calls("")) > n, !last)
	w.AWSTap.Heal()
}

func TestAppClientRunKilledAtAnyRequest(t *testing.T) {
	slow(t)
	const createRequests, rotationRequests = 3, 8
	cases := map[string]func(*poolWorld){}
	for n := 1; n <= createRequests; n++ {
		cases[fmt.Sprint("create ", n)] = func(w *poolWorld) {
			a := w.marker()
			w.killedAt(n, n == createRequests, ownSecret(a, 1))
			created := w.put(ownSecret(a, 1))
			if created.Warnings != "" {
				w.follow(w.output(created.Warnings))
			}
			equal(w.world, "the client", w.onlyClient(), created.Get("id"))
			w.accepts(created.Get("id"), a)
		}
	}
	for n := 1; n <= rotationRequests; n++ {
		cases[fmt.Sprint("rotation ", n)] = func(w *poolWorld) {
			a, b, c := w.marker(), w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.put(ownSecret(b, 2))
			// This is the longest run: it writes a setting, makes room, adds and deletes.
			next := []string{ownSecret(c, 3), `"keep_previous": false`, `"auth_session_validity": 9`}
			w.killedAt(n, n == rotationRequests, next...)
			switch {
			case n < rotationRequests-2:
				w.accepts(id, a, b)
			case n == rotationRequests-2:
				w.accepts(id, b)
			case n == rotationRequests-1:
				w.accepts(id, b, c)
			default:
				w.accepts(id, c)
			}

			w.refresh()
			applied, err := w.client.Apply(w.Context(), w.config(next...))
			if err != nil {
				w.follow(w.refusal(err))
				applied = w.put(next...)
			}
			if strings.Contains(applied.Warnings, "does not manage") {
				w.follow(w.output(applied.Warnings))
			}
			w.accepts(id, c)
			equal(w.world, "warnings afterwards", w.refresh().Warnings, "")
			equal(w.world, "the setting", *w.liveClient(id).AuthSessionValidity, 9)
		}
	}
	onPools(t, cases)
}
