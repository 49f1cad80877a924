//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// inPool is a resource of the pool that is planned and applied as Terraform would, in this process.
type inPool struct {
	providertest.Resource

	w        *poolWorld
	provider *providertest.Provider
	config   func(members ...string) string
}

func (w *poolWorld) managedClient() *inPool {
	return &inPool{providertest.Resource{Type: "mayfly_cognito_user_pool_client"}, w, w.inProcess(""), w.config}
}

func (w *poolWorld) importedClient(id string) *inPool {
	client := w.managedClient()
	w.ok(client.Import(w.Context(), client.provider, w.pool+"/"+id))
	return client
}

func (r *inPool) tryPlan(options providertest.Options, members ...string) (*providertest.Plan, error) {
	r.w.ok(r.provider.Restart(r.w.Context()))
	return r.Plan(r.w.Context(), r.provider, r.config(members...), options)
}

func (r *inPool) plan(options providertest.Options, members ...string) *providertest.Plan {
	r.w.Helper()
	plan, err := r.tryPlan(options, members...)
	r.w.checked(plan.Result, err)
	return plan
}

func (r *inPool) planFails(members ...string) output {
	r.w.Helper()
	_, err := r.tryPlan(providertest.Options{}, members...)
	return r.w.refusal(err)
}

// apply returns the new state, with the warnings of both the plan and the apply.
func (r *inPool) apply(plan *providertest.Plan, members ...string) providertest.Result {
	r.w.Helper()
	r.w.ok(r.provider.Restart(r.w.Context()))
	warnings, err := r.Apply(r.w.Context(), r.provider, plan, r.config(members...))
	equal(r.w.world, "leaks in state", len(r.w.leaks(r.Stored())), 0)
	return r.w.checked(providertest.Result{Value: r.State().Value, Warnings: plan.Warnings + warnings}, err)
}

func (r *inPool) isSettled(members ...string) {
	r.w.Helper()
	equal(r.w.world, "the next plan", r.plan(providertest.Options{}, members...).Action, providertest.NoOp)
}

// converge applies a configuration, and requires an empty plan afterwards.
func (r *inPool) converge(members ...string) providertest.Result {
	r.w.Helper()
	result := r.apply(r.plan(providertest.Options{}, members...), members...)
	r.isSettled(members...)
	return result
}

const noOverlap = `"keep_previous": false`

func TestAppClientImport(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"a secret that is already there is not added again": func(w *poolWorld) {
			a, b, c, d := w.marker(), w.marker(), w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.put(ownSecret(b, 2), noOverlap)
			client := w.importedClient(id)
			w.output(client.plan(providertest.Options{}, ownSecret(b, 2)).Warnings).has("adds no secret", "change the pin once more")
			client.converge(ownSecret(b, 2))
			w.called(addClientSecret, 1)
			client.converge(ownSecret(c, 3))
			w.accepts(id, b, c)
			client.converge(ownSecret(d, 4))
			w.accepts(id, c, d)
		},
		"an overlap goes on": func(w *poolWorld) {
			a, b, c := w.marker(), w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.put(ownSecret(b, 2))
			client := w.importedClient(id)
			client.converge(ownSecret(b, 2))
			w.accepts(id, a, b)
			client.converge(ownSecret(c, 3))
			w.accepts(id, b, c)
		},
		"no secret is deleted for one that cannot be compared": func(w *poolWorld) {
			a := w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			_, theirs := w.addByHand(id)
			w.output(w.importedClient(id).converge(ownSecret(w.marker(), 1), noOverlap).Warnings).has("adds no secret")
			w.accepts(id, a, theirs)
		},
		"the original secret is recognised": func(w *poolWorld) {
			a := w.marker()
			w.output(w.importedClient(w.put(ownSecret(a, 1)).Get("id")).converge(ownSecret(a, 1)).Warnings).has("No secret was added")
			w.called(addClientSecret, 0)
		},
		"a value that is plainly not there is added": func(w *poolWorld) {
			id, b := w.put(generatedSecret).Get("id"), w.marker()
			first := w.readSecret(id).Get("client_secret")
			equal(w.world, "warnings", w.importedClient(id).converge(ownSecret(b, 1)).Warnings, "")
			w.accepts(id, first, b)
		},
		// A block that the peer imported must leave it out.
		"generate_secret may be left out": func(w *poolWorld) {
			const analytics = `"analytics_configuration": [{"application_id": "a", "role_arn": "arn:aws:iam::1:role/r", "external_id": %q}]`
			id := w.put(generatedSecret, `"callback_urls": ["https://a.example"], "enable_token_revocation": false`,
				fmt.Sprintf(analytics, "shop")).Get("id")
			want := w.liveClient(id)
			want.ClientName, want.AnalyticsConfiguration.ExternalId = new("store"), new("store")
			w.importedClient(id).converge(`"name": "store"`, fmt.Sprintf(analytics, "store"))
			equal(w.world, "the client", toJSON(w.liveClient(id)) == toJSON(want), true)
		},
	})
}

func TestAppClientPlans(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"a replacement is announced": func(w *poolWorld) {
			client := w.managedClient()
			id := client.converge(generatedSecret).Get("id")
			plan := client.plan(providertest.Options{})
			equal(w.world, "the action", plan.Action, providertest.Replace)
			w.output(plan.Warnings).has("will be replaced", id, "change of `generate_secret`")

			client.config = func(...string) string {
				return fmt.Sprintf(`{"user_pool_id": %q, "name": "shop"}`, providertest.Unknown)
			}
			plan = client.plan(providertest.Options{})
			w.output(plan.Warnings).has("even if it turns out unchanged")
			client.config = w.config
			differs(w.world, "the ID", client.apply(plan).Get("id"), id)
			equal(w.world, "the new client's secret", w.liveClient(w.onlyClient()).ClientSecret, nil)
		},
		"an ignored write-only argument does not make the client public": func(w *poolWorld) {
			client, a := w.managedClient(), w.marker()
			client.converge(ownSecret(a, 1))
			ignoring := providertest.Options{IgnoreChanges: []string{"client_secret_wo"}}
			equal(w.world, "the action", client.plan(ignoring, ownSecret(a, 1), noOverlap).Action, providertest.Update)
			_, err := client.tryPlan(ignoring, ownSecret(a, 2))
			w.refusal(err).has("take it out of `ignore_changes`")
		},
	})
}

func TestAppClientOutlastsAnInterrupt(t *testing.T) {
	// interruptedAt returns a provider that gets Ctrl-C while Cognito works on the operation.
	interruptedAt := func(w *poolWorld, operation string) *providertest.Provider {
		interrupt, press := context.WithCancel(w.Context())
		w.AWSTap.Inject(operation, 1, func(x tap.Exchange) {
			press()
			tap.Delay(200 * time.Millisecond)(x)
		})
		return must(providertest.Serve(w.Context(), provider.Mayfly{Interrupt: interrupt}.Server(), w.providerBlock(w.AWSURL, w.KubeURL, "")))
	}
	onPools(t, map[string]func(*poolWorld){
		"a create is recorded": func(w *poolWorld) {
			client, a := w.managedClient(), w.marker()
			client.provider = interruptedAt(w, createClient)
			created := client.apply(client.plan(providertest.Options{}, ownSecret(a, 1)), ownSecret(a, 1))
			equal(w.world, "the client and the warnings", created.Get("id")+created.Warnings, w.onlyClient())
		},
		"a rotation is recorded": func(w *poolWorld) {
			client, a, b, c := w.managedClient(), w.marker(), w.marker(), w.marker()
			id := client.converge(ownSecret(a, 1)).Get("id")
			client.provider = interruptedAt(w, addClientSecret)
			client.apply(client.plan(providertest.Options{}, ownSecret(b, 2)), ownSecret(b, 2))
			client.provider = w.inProcess("")
			equal(w.world, "warnings", client.converge(ownSecret(c, 3)).Warnings, "")
			w.accepts(id, b, c)
		},
	})
}

func TestAppClientsOfOneNameAreToldApart(t *testing.T) {
	cases := map[string]func(*poolWorld){}
	for name, fault := range map[string]tap.Fault{"never arrived": tap.Crash, "landed": tap.Unheard(tap.Crash)} {
		cases["one secret, and a create that "+name] = func(w *poolWorld) {
			ids, said := w.createTwo(fault, ownSecret(w.marker(), 1))
			differs(w.world, "the second client", ids[0], ids[1])
			equal(w.world, "clients, and what was said", fmt.Sprint(len(w.clientIDs()), said), "2")
		}
	}
	cases["generated secrets, and a create that never arrived"] = func(w *poolWorld) {
		_, said := w.createTwo(tap.Crash, generatedSecret)
		equal(w.world, "clients, and what was said", fmt.Sprint(len(w.clientIDs()), said), "2")
	}
	cases["generated secrets, and a create that landed"] = func(w *poolWorld) {
		ids, said := w.createTwo(tap.Unheard(tap.Crash), generatedSecret)
		survivor := ids[0] + ids[1]
		w.follow(w.output(said).has("nothing proves it").lacks("--client-id " + survivor))
		equal(w.world, "the client", w.onlyClient(), survivor)
	}
	cases["a listing that lags the sibling"] = func(w *poolWorld) {
		config := ownSecret(w.marker(), 1)
		second := w.client
		first := w.put(config).Get("id")
		w.AWSTap.Inject(listClients, 1, tap.Reply(`{"UserPoolClients": []}`))
		w.AWSTap.Inject(createClient, 1, tap.Crash)
		differs(w.world, "the second client", w.checked(second.Apply(w.Context(), w.config(config))).Get("id"), first)
	}
	onPools(t, cases)
}

// createTwo creates two clients at once in one run, and the first request meets the fault.
func (w *poolWorld) createTwo(fault tap.Fault, members ...string) (ids [2]string, said string) {
	// Unless the creates take turns, this gives the other one time to look and to create.
	w.AWSTap.Inject(createClient, 1, func(x tap.Exchange) {
		time.Sleep(300 * time.Millisecond)
		fault(x)
	})
	var (
		group    sync.WaitGroup
		messages [2]string
	)
	for i := range ids {
		client := w.client
		group.Go(func() {
			created, err := client.Apply(w.Context(), w.config(members...))
			if err != nil {
				messages[i] = err.Error()
			} else {
				ids[i], messages[i] = created.Get("id"), created.Warnings
			}
		})
	}
	group.Wait()
	return ids, messages[0] + messages[1]
}
