//go:build acceptance

package e2e

import (
	"fmt"
	"maps"
	"testing"
	"time"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
	"terraform-provider-mayfly/internal/sink/sinktest"
)

const (
	identityProviderType = "mayfly_cognito_identity_provider"

	createProvider   = "cognito-idp:CreateIdentityProvider"
	describeProvider = "cognito-idp:DescribeIdentityProvider"
	updateProvider   = "cognito-idp:UpdateIdentityProvider"
	deleteProvider   = "cognito-idp:DeleteIdentityProvider"
)

func TestIdentityProviderPassesTheContract(t *testing.T) {
	sinktest.Suite{
		Traits: sinktest.Traits{
			Type: identityProviderType, Value: "provider_details_wo", Pin: "provider_details_wo_version", Revision: "number",
			PeerType: "aws_cognito_identity_provider", Keyed: true, Owns: true, Unmarked: true,
		},
		NewService: func(t *testing.T) sinktest.Service { return oidcService{newWorld(t, "").withPool()} },
		Sequences:  sequenceCount(),
	}.Run(t)
}

// oidcService is a pool's OIDC providers. Their content is whatever details they have besides oidcDetails.
type oidcService struct{ w *poolWorld }

var oidcDetails = data{"client_id": "shop", "oidc_issuer": "https://id.example", "attributes_request_method": "GET", "authorize_scopes": "openid"}

func (s oidcService) Provider() *providertest.Provider { return s.w.inProcess("") }
func (s oidcService) ImportID(target string) string    { return s.w.pool + ":" + target }
func (s oidcService) DenyReads()                       { s.w.AWSTap.Inject(describeProvider, tap.Always, tap.Deny) }
func (s oidcService) Heal()                            { s.w.AWSTap.Heal() }
func (s oidcService) Lag()                             {}
func (s oidcService) LoseReply()                       { s.onNextWrite(unrecorded) }

func (s oidcService) Arguments(target, label string) string {
	details := maps.Clone(oidcDetails)
	if label != "" {
		details["authorize_scopes"] += " " + label
	}
	return fmt.Sprintf(`"user_pool_id": %q, "provider_name": %q, "provider_type": "OIDC", "provider_details": %s`, s.w.pool, target, toJSON(details))
}

func (s oidcService) PeerState(target string) string {
	return s.w.peerProviderState(target, "OIDC")
}

func (s oidcService) Read(target string) data {
	details := s.w.Account.ProviderDetails(s.w.pool, target)
	maps.DeleteFunc(details, func(key, _ string) bool { return oidcDetails[key] != "" || key == "attributes_url_add_attributes" })
	return details
}

func (s oidcService) Make(target string, content data) {
	if s.Read(target) != nil {
		s.Remove(target)
	}
	// A provider is told from its predecessor by the millisecond of its creation.
	time.Sleep(2 * time.Millisecond)
	details := maps.Clone(oidcDetails)
	maps.Copy(details, content)
	s.w.makeProvider(target, "OIDC", details)
}

func (s oidcService) Edit(target string, content data) {
	s.w.editProvider(target, func(details data) { maps.Copy(details, content) })
}

func (s oidcService) Drop(target, key string) {
	s.w.editProvider(target, func(details data) { delete(details, key) })
}

func (s oidcService) Remove(target string) {
	must(s.w.cognito.DeleteIdentityProvider(s.w.Context(), &idp.DeleteIdentityProviderInput{UserPoolId: &s.w.pool, ProviderName: &target}))
}

func (s oidcService) BeforeDelete(hook func()) {
	s.w.AWSTap.Inject(deleteProvider, 1, func(x tap.Exchange) {
		hook()
		x.Pass()
	})
}

func (s oidcService) AfterWrite(hook func()) {
	s.onNextWrite(tap.Unheard(func(x tap.Exchange) {
		hook()
		tap.Silence(x)
	}))
}

func (s oidcService) onNextWrite(fault tap.Fault) {
	for _, operation := range []string{createProvider, updateProvider} {
		s.w.AWSTap.Inject(operation, 1, func(x tap.Exchange) {
			s.Heal()
			fault(x)
		})
	}
}
