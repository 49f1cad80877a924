//go:build acceptance

package e2e

import (
	"fmt"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

func TestIdentityProviderOutlivesAReplacementThatCreatesFirst(t *testing.T) {
	cases := map[string]func(*poolWorld){
		"by default the create fails untouched": func(w *poolWorld) {
			provider, secret := w.managedProvider(google), w.marker()
			provider.converge(google.members(secret, 0)...)
			// The successor's create is given no state, and its run may end before the predecessor's destroy.
			successor, members := w.managedProvider(google), google.members(secret, 0)
			_, err := successor.Apply(w.Context(), successor.provider, successor.plan(providertest.Options{}, members...), successor.config(members...))
			w.refusal(err).has("left untouched", "drop `create_before_destroy`", "`import`")
			w.holdsSecret(google, secret)
			provider.isSettled(members...)
		},
	}
	for _, takesOver := range []string{`"overwrite": true`, `"keep_existing": true, "provider_details_wo_version": "1"`} {
		cases["with "+takesOver+" the plan fails"] = func(w *poolWorld) {
			provider, members := w.managedProvider(google), google.members(w.marker(), 0, takesOver)
			provider.converge(members...)
			for _, options := range []providertest.Options{{Replace: true}, {Replace: true, NoRefresh: true}, {}} {
				provider.Tainted, options.CreateBeforeDestroy = !options.Replace, true
				_, err := provider.tryPlan(options, members...)
				w.refusal(err).has("could then delete the provider")
			}
		}
	}
	onPools(t, cases)
}

func TestIdentityProviderPlans(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"a certificate that Cognito has rotated is no diff, and state has the new one": func(w *poolWorld) {
			provider, members := w.managedProvider(saml), saml.with("ActiveEncryptionCertificate", "MIIEarlier").members("", 0)
			provider.converge(members...)
			equal(w.world, "the certificate", provider.converge(members...).Get("provider_details", "ActiveEncryptionCertificate"), "MIICertificate")
			provider.planFails(append(saml.members("", 0), `"provider_details_wo": {"ActiveEncryptionCertificate": "MIIEarlier"}`)...).
				has("is set by Cognito")
		},
		"what Cognito's API model refuses fails at plan": func(w *poolWorld) {
			for _, name := range []string{"ab", "_staff", "my staff", "our_staff"} {
				named := signIn{name, saml.kind, saml.details, ""}
				w.managedProvider(named).planFails(named.members("", 0)...).has("refuses this `provider_name`")
			}
			for member, want := range map[string]string{
				`"idp_identifiers": ["a/b"]`:                              "`idp_identifiers[0]` must have",
				`"idp_identifiers": ["café.example"]`:                     "`idp_identifiers[0]` must have",
				fmt.Sprintf(`"attribute_mapping": {"%033d": "claim"}`, 0): "`attribute_mapping` must have",
			} {
				w.managedProvider(saml).planFails(saml.members("", 0, member)...).has(want)
			}
			w.called(createProvider, 0)
			allowed := signIn{"a_é.example", saml.kind, saml.details, ""}
			w.managedProvider(allowed).converge(allowed.members("", 0, `"idp_identifiers": ["a b+c@d.example"]`)...)
		},
		"a provider that already has such a name can be imported and edited": func(w *poolWorld) {
			older := signIn{"our_staff", saml.kind, saml.details, ""}
			w.makeProvider(older.name, older.kind, older.details)
			provider := w.managedProvider(older)
			w.ok(provider.Import(w.Context(), provider.provider, w.pool+":"+older.name))
			provider.converge(older.with("IDPInit", "true").members("", 0)...)
		},
	})
}

func (w *poolWorld) movedProvider(s signIn, secret string) *inPool {
	w.makeProvider(s.name, s.kind, s.with(s.secret, secret).details)
	provider := w.managedProvider(s)
	w.ok(provider.Move(w.Context(), provider.provider, "aws_cognito_identity_provider", w.peerProviderState(s.name, s.kind)))
	return provider
}

func TestIdentityProviderMove(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"never writes, and leaves the secret exposed until it changes": func(w *poolWorld) {
			secret, next := w.marker(), w.marker()
			provider := w.movedProvider(google, secret)
			provider.planFails(google.members(next, 0)...).has("a move never writes")
			equal(w.world, "after the move", provider.converge(google.members(secret, 0)...).Get("exposed"), "true")
			edited := google.with("authorize_scopes", "email openid")
			equal(w.world, "after an edit", provider.converge(edited.members(secret, 0)...).Get("exposed"), "true")
			equal(w.world, "after a rotation", provider.converge(edited.members(next, 0)...).Get("exposed"), "false")
		},
		"never creates one": func(w *poolWorld) {
			secret := w.marker()
			provider := w.movedProvider(google, secret)
			oidcService{w}.Remove(google.name)
			provider.planFails(google.members(secret, 0)...).has("The old state had it in the user pool "+w.pool, "never creates one")
		},
		"exposes nothing of a provider with no secret": func(w *poolWorld) {
			differs(w.world, "exposed", w.movedProvider(saml, "").converge(saml.members("", 0)...).Get("exposed"), "true")
		},
	})
}
