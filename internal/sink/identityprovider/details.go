package identityprovider

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/sink"
)

// This file has what Cognito does with each type's details, as its API reference describes.

// The types of provider.
const (
	google   = "Google"
	facebook = "Facebook"
	amazon   = "LoginWithAmazon"
	apple    = "SignInWithApple"
	oidc     = "OIDC"
	saml     = "SAML"
)

const (
	clientSecret = "client_secret"
	// privateKey is Apple's. Cognito never shows it, and wants it with every change of the details.
	privateKey = "private_key"
	// certificate is shown for a SAML provider, and refused in a request.
	certificate = "ActiveEncryptionCertificate"
)

func isSecret(key string) bool {
	key = strings.ToLower(strings.TrimSpace(key))
	return key == clientSecret || key == privateKey
}

// isAdded reports whether Cognito works the detail out by itself for this type.
func isAdded(providerType, key string) bool {
	switch providerType {
	case saml:
		return key == certificate || key == "SSORedirectBindingURI" || key == "SLORedirectBindingURI"
	case oidc:
		return key == "attributes_url_add_attributes"
	}
	return slices.Contains([]string{
		"attributes_url", "attributes_url_add_attributes", "authorize_url", "oidc_issuer", "token_request_method", "token_url",
	}, key)
}

// isKnownToBePublic decides what an import reads into state. A detail that Cognito gains later may be a secret.
func isKnownToBePublic(providerType, key string) bool {
	return isAdded(providerType, key) || slices.Contains([]string{
		"api_version", "attributes_request_method", "attributes_url", "authorize_scopes", "authorize_url", "client_id", "jwks_uri",
		"key_id", "oidc_issuer", "team_id", "token_url",
		"EncryptedResponses", "IDPInit", "IDPSignout", "MetadataFile", "MetadataURL", "RequestSigningAlgorithm",
	}, key)
}

// isAddedClaim reports whether an attribute's mapping is the one that Cognito adds if there is none.
func isAddedClaim(attribute, claim string) bool {
	return attribute == "username" && (claim == "sub" || claim == "id" || claim == "user_id")
}

// withoutAdded leaves out of a map what Cognito has added to the configured one.
func withoutAdded(all, configured map[string]string, added func(key, value string) bool) map[string]string {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(key, value string) bool {
		_, isConfigured := configured[key]
		return !isConfigured && added(key, value)
	})
	return all
}

func addedTo(providerType types.String) func(key, value string) bool {
	return func(key, _ string) bool { return isAdded(providerType.ValueString(), key) }
}

// unlessOnlyAdded plans the map in state if that is the configured one with what Cognito
// adds, as it is after an import or a move. Terraform allows a plan to keep an equivalent value.
// The keys in neverSent are not compared, since no update could make them agree.
func unlessOnlyAdded(configured, prior types.Map, added func(key, value string) bool, neverSent ...string) types.Map {
	if prior.IsNull() || configured.IsNull() || !sink.IsKnown(configured) {
		return configured
	}
	wanted, recorded := sink.Entries(configured), sink.Entries(prior)
	for _, key := range neverSent {
		delete(wanted, key)
		delete(recorded, key)
	}
	if maps.Equal(wanted, withoutAdded(recorded, wanted, added)) {
		return prior
	}
	return configured
}

// nextDetails returns what an update must send, which is all the details, since
// Cognito replaces them whole. changed is false if the live ones will do.
// set has the declared details, and dropped the names of those that were.
func nextDetails(providerType string, live, set map[string]string, dropped []string) (next map[string]string, changed bool) {
	next = map[string]string{}
	for key, value := range live {
		// Cognito works its own out again, and Facebook's follow `api_version`.
		if added := isAdded(providerType, key); slices.Contains(dropped, key) {
			changed = changed || !added
		} else if !added {
			next[key] = value
		}
	}
	for key, value := range set {
		if key != certificate {
			have, present := live[key]
			next[key], changed = value, changed || !present || have != value
		}
	}
	return next, changed
}
