//go:build acceptance

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// signIn is one type of identity provider, with the least details that it takes.
type signIn struct {
	name, kind string
	details    data
	secret     string // the name of its secret detail, if it has one
}

var (
	oauthDetails = data{"client_id": "shop", "authorize_scopes": "email"}

	google = signIn{"Google", "Google", oauthDetails, "client_secret"}
	apple  = signIn{
		"SignInWithApple", "SignInWithApple", data{"client_id": "shop", "authorize_scopes": "email", "team_id": "T", "key_id": "K"}, "private_key",
	}
	facebook = signIn{"Facebook", "Facebook", data{"client_id": "shop", "authorize_scopes": "email", "api_version": "v17.0"}, "client_secret"}
	saml     = signIn{"Staff", "SAML", data{"MetadataURL": "https://saml.example/metadata", "EncryptedResponses": "true"}, ""}
	signIns  = []signIn{
		google, apple, facebook, saml,
		{"LoginWithAmazon", "LoginWithAmazon", oauthDetails, "client_secret"},
		{"Partner", "OIDC", oidcDetails, "client_secret"},
	}
)

// with returns the provider with one more detail, or one fewer if the value is "".
func (s signIn) with(key, value string) signIn {
	s.details = maps.Clone(s.details)
	if s.details[key] = value; value == "" {
		delete(s.details, key)
	}
	return s
}

// members gives the details as JSON members. Only Apple's are pinned.
func (s signIn) members(secret string, pin int, more ...string) []string {
	members := append([]string{`"provider_details": ` + toJSON(s.details)}, more...)
	if s.secret != "" {
		members = append(members, `"provider_details_wo": `+toJSON(data{s.secret: secret}))
	}
	if s.kind == apple.kind {
		members = append(members, fmt.Sprintf(`"provider_details_wo_version": "%d"`, pin))
	}
	return members
}

func (w *poolWorld) managedProvider(s signIn) *inPool {
	return &inPool{providertest.Resource{Type: identityProviderType}, w, w.inProcess(""), func(members ...string) string {
		return fmt.Sprintf(`{"user_pool_id": %q, "provider_name": %q, "provider_type": %q, %s}`, w.pool, s.name, s.kind, strings.Join(members, ", "))
	}}
}

func (w *poolWorld) makeProvider(name, kind string, details data) {
	must(w.cognito.CreateIdentityProvider(w.Context(), &idp.CreateIdentityProviderInput{
		UserPoolId: &w.pool, ProviderName: &name, ProviderType: idptypes.IdentityProviderTypeType(kind), ProviderDetails: details,
		AttributeMapping: data{"email": "email"},
	}))
}

func (w *poolWorld) editProvider(name string, edit func(details data)) {
	details := w.Account.ProviderDetails(w.pool, name)
	edit(details)
	must(w.cognito.UpdateIdentityProvider(w.Context(), &idp.UpdateIdentityProviderInput{UserPoolId: &w.pool, ProviderName: &name, ProviderDetails: details}))
}

func (w *poolWorld) liveProvider(name string) *idptypes.IdentityProviderType {
	return must(w.cognito.DescribeIdentityProvider(w.Context(), &idp.DescribeIdentityProviderInput{UserPoolId: &w.pool, ProviderName: &name})).IdentityProvider
}

// peerProviderState is the provider as hashicorp/aws records it, with every detail that Cognito shows.
func (w *poolWorld) peerProviderState(name, kind string) string {
	live := w.liveProvider(name)
	return fmt.Sprintf(`{"user_pool_id": %q, "provider_name": %q, "provider_type": %q, "provider_details": %s, "attribute_mapping": %s, "idp_identifiers": []}`,
		w.pool, name, kind, toJSON(live.ProviderDetails), toJSON(live.AttributeMapping))
}

func (w *poolWorld) holdsSecret(s signIn, want string) {
	w.Helper()
	if s.secret != "" {
		equal(w.world, "the live secret", w.Account.ProviderDetails(w.pool, s.name)[s.secret], want)
	}
}

const emailMapping = `"attribute_mapping": {"email": "email"}`

func TestIdentityProviderOfEachType(t *testing.T) {
	cases := map[string]func(*poolWorld){}
	for _, s := range signIns {
		cases[s.kind+" is made, edited, rotated and destroyed"] = func(w *poolWorld) {
			provider, a, b := w.managedProvider(s), w.marker(), w.marker()
			equal(w.world, "warnings", provider.converge(s.members(a, 1, emailMapping)...).Warnings, "")
			provider.converge(s.members(a, 1, `"attribute_mapping": {"name": "name"}, "idp_identifiers": ["b.example", "a.example"]`)...)
			live := w.liveProvider(s.name)
			equal(w.world, "the settings", []string{live.AttributeMapping["name"], live.AttributeMapping["email"], live.IdpIdentifiers[0]},
				[]string{"name", "", "b.example"})
			w.holdsSecret(s, a)

			provider.converge(s.with("IDPInit", "true").members(b, 2)...)
			w.holdsSecret(s, b)
			live = w.liveProvider(s.name)
			equal(w.world, "the settings", fmt.Sprint(live.AttributeMapping["name"], live.IdpIdentifiers, live.ProviderDetails["IDPInit"]), "name[]true")
			provider.converge(s.members(b, 3)...)
			equal(w.world, "the dropped detail", w.liveProvider(s.name).ProviderDetails["IDPInit"], "")

			provider.config = func(...string) string { return "" }
			provider.apply(provider.plan(providertest.Options{}))
			equal(w.world, "the provider", w.Account.ProviderDetails(w.pool, s.name), nil)
		}
		for _, how := range []string{"imported", "moved"} {
			cases[s.kind+" is "+how+" with no secret and no write"] = func(w *poolWorld) {
				provider, secret := w.managedProvider(s), w.marker()
				details := s.with("unheard_of", w.marker())
				if s.secret != "" {
					details = details.with(s.secret, secret)
				}
				w.makeProvider(s.name, s.kind, details.details)
				if how == "moved" {
					w.ok(provider.Move(w.Context(), provider.provider, "aws_cognito_identity_provider", w.peerProviderState(s.name, s.kind)))
				} else {
					w.ok(provider.Import(w.Context(), provider.provider, w.pool+":"+s.name))
				}
				equal(w.world, "leaks", len(w.leaks(provider.Stored())), 0)
				// An import must record which details are secret, and Apple's its pin.
				if s.secret == "" || (how == "moved" && s.kind != apple.kind) {
					provider.isSettled(s.members(secret, 1, emailMapping)...)
				}
				equal(w.world, "warnings", provider.converge(s.members(secret, 1, emailMapping)...).Warnings, "")
				for _, write := range []string{createProvider, updateProvider, deleteProvider} {
					w.called(write, 0)
				}
				provider.converge(s.with("IDPInit", "true").members(secret, 2)...)
				w.holdsSecret(s, secret)
			}
		}
	}
	onPools(t, cases)
}

func TestIdentityProviderDetails(t *testing.T) {
	const pinned = `"provider_details_wo_version": "1"`
	onPools(t, map[string]func(*poolWorld){
		"bad arguments fail with no call": func(w *poolWorld) {
			secret := w.marker()
			for arguments, want := range map[string]string{
				`"provider_details": {"client_secret": %q}`:                                        "Move it to `provider_details_wo`",
				`"provider_details": {"Private_Key ": %q}`:                                         "Move it to `provider_details_wo`",
				`"provider_details": {"client_id": "a"}, "provider_details_wo": {"client_id": %q}`: "Keep it in one",
				`"provider_details_wo": {"private_key": %q}`:                                       "`private_key` needs a pin",
				`"provider_details_wo": {"client_secret": "", "client_id": %q}`:                    "is empty",
				`"provider_details_wo": {"client_secret": null, "client_id": %q}`:                  "is null",
				`"provider_details_wo": {"%s=": "a"}`:                                              "is not the name of a detail",
			} {
				w.managedProvider(google).planFails(fmt.Sprintf(arguments, secret)).has(want)
			}
			w.called("", 0)
		},
		"Apple's details change only with a new pin": func(w *poolWorld) {
			provider, a, b := w.managedProvider(apple), w.marker(), w.marker()
			provider.converge(apple.members(a, 1)...)
			next := apple.with("key_id", "L")
			provider.planFails(next.members(b, 1)...).has("never shows", "change `provider_details_wo_version`")
			plan := provider.plan(providertest.Options{}, apple.with("key_id", providertest.Unknown).members(b, 1)...)
			_, err := provider.Apply(w.Context(), provider.provider, plan, provider.config(next.members(b, 1)...))
			w.refusal(err).has("never shows")
			w.called(updateProvider, 0)

			provider.Forget()
			w.ok(provider.Import(w.Context(), provider.provider, w.pool+":"+apple.name))
			provider.planFails(next.members(b, 1)...).has("A first pin")
			provider.Forget()
			provider.converge(apple.members(b, 1, `"keep_existing": true`)...)
			w.holdsSecret(apple, a)
			provider.converge(next.members(b, 2)...)
			w.holdsSecret(apple, b)
		},
		"a create that is resent knows its own work, even Apple's": func(w *poolWorld) {
			secret := w.marker()
			w.AWSTap.Inject(createProvider, 1, tap.Unheard(tap.Reset))
			w.managedProvider(apple).converge(apple.members(secret, 1)...)
			w.holdsSecret(apple, secret)
		},
		"a pinned secret is sent back as it is, and what Cognito derives is not": func(w *poolWorld) {
			provider, a := w.managedProvider(facebook), w.marker()
			provider.converge(facebook.members(a, 0, pinned)...)
			next := facebook.with("api_version", "v21.0").members(w.marker(), 0, pinned)
			w.AWSTap.Inject(updateProvider, 1, tap.Echo)
			_, err := provider.Apply(w.Context(), provider.provider, provider.plan(providertest.Options{}, next...), provider.config(next...))
			w.refusal(err).has("policy says no")
			provider.converge(next...)
			w.holdsSecret(facebook, a)
			w.output(w.liveProvider(facebook.name).ProviderDetails["token_url"]).has("v21.0")
		},
		"an edit made elsewhere is undone": func(w *poolWorld) {
			provider, members := w.managedProvider(google), google.members(w.marker(), 0, emailMapping)
			provider.converge(members...)
			want := toJSON(w.liveProvider(google.name).ProviderDetails)
			w.editProvider(google.name, func(details data) { details["authorize_scopes"] = "all" })
			must(w.cognito.UpdateIdentityProvider(w.Context(), &idp.UpdateIdentityProviderInput{
				UserPoolId: &w.pool, ProviderName: &google.name, AttributeMapping: data{"email": "email", "name": "x"}, IdpIdentifiers: []string{"x"},
			}))
			provider.converge(members...)
			live := w.liveProvider(google.name)
			equal(w.world, "the details are as they were", toJSON(live.ProviderDetails) == want, true)
			equal(w.world, "the rest", fmt.Sprint(live.AttributeMapping, live.IdpIdentifiers), "map[email:email username:sub] []")
		},
		"a detail moves between the two maps with no write": func(w *poolWorld) {
			provider, secret := w.managedProvider(google), w.marker()
			provider.converge(google.members(secret, 0)...)
			hidden := provider.converge(`"provider_details": {"authorize_scopes": "email"}`,
				`"provider_details_wo": `+toJSON(data{"client_id": "shop", "client_secret": secret}))
			equal(w.world, "the ID in state", hidden.Get("provider_details", "client_id"), "<absent>")
			equal(w.world, "warnings", hidden.Warnings+provider.converge(google.members(secret, 0)...).Warnings, "")
			w.called(updateProvider, 0)
		},
		"what Cognito adds may be configured too": func(w *poolWorld) {
			provider, copied := w.managedProvider(saml), saml.with("ActiveEncryptionCertificate", "MIICertificate")
			provider.converge(copied.members("", 0)...)
			provider.converge(copied.with("IDPSignout", "true").members("", 0)...)
			w.called(updateProvider, 1)
		},
		"a provider of another type is never taken over": func(w *poolWorld) {
			w.makeProvider(saml.name, saml.kind, saml.details)
			s := signIn{saml.name, "OIDC", oidcDetails, "client_secret"}
			provider, members := w.managedProvider(s), s.members(w.marker(), 0, `"overwrite": true`)
			_, err := provider.Apply(w.Context(), provider.provider, provider.plan(providertest.Options{}, members...), provider.config(members...))
			w.refusal(err).has("another type")
			w.called(updateProvider, 0)
		},
		"a plan that may not read does not say that the provider exists": func(w *poolWorld) {
			w.AWSTap.Inject(describeProvider, tap.Always, tap.Deny)
			plan := w.managedProvider(google).plan(providertest.Options{}, google.members(w.marker(), 0)...)
			equal(w.world, "warnings", plan.Warnings, "")
		},
		"a missing pool is named at once": func(w *poolWorld) {
			w.pool = "us-east-1_absent"
			provider, members := w.managedProvider(google), google.members(w.marker(), 0)
			_, err := provider.Apply(w.Context(), provider.provider, provider.plan(providertest.Options{}, members...), provider.config(members...))
			w.refusal(err).has("Check `user_pool_id`")
			w.called(createProvider, 1)
		},
	})
}

// Every command is followed by the world's search for the secrets.
func TestSocialSignInExample(t *testing.T) {
	slow(t)
	onBoth(t, func(base *world) {
		w := base.withPool()
		key := w.secret("-----BEGIN PRIVATE KEY-----\n" + w.marker() + "\n-----END PRIVATE KEY-----\n")
		store := func() string {
			secret := w.marker()
			w.putSecret("prod/shop/sign-in", toJSON(data{"google_client_secret": secret, "apple_private_key": key}))
			return secret
		}
		w.useExample("social-sign-in")
		store()
		w.apply().has("2 added").lacks("Warning")

		// What Cognito has added is in an imported state, and must cause no diff under the real CLIs either.
		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate")))
		which := fmt.Sprintf(`id = "%s:Google"`, w.pool)
		if w.isTerraform() {
			which = fmt.Sprintf(`identity = { user_pool_id = %q, provider_name = "Google" }`, w.pool)
		}
		w.write("imports.tf", fmt.Sprintf("import {\n to = %s.google\n %s\n}\nimport {\n to = %[1]s.apple\n id = \"%[3]s:SignInWithApple\"\n}",
			identityProviderType, which, w.pool))
		secret := store()
		w.plan().has("2 to import, 0 to add, 2 to change, 0 to destroy", `"client_secret"`)
		w.applySaved()
		w.called(updateProvider, 1)
		w.holdsSecret(google, secret)
		w.holdsSecret(apple, key)
		w.planIsEmpty()
		w.auditsClean()
	})
}
