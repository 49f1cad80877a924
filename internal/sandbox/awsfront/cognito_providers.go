package awsfront

import (
	"maps"
	"net/http"
	"time"
)

// moto stores an identity provider's details as they come. Cognito demands
// some, adds others, and hides Apple's key, so the front keeps them itself.
var identityProviderOperations = handlers{
	"cognito-idp:CreateIdentityProvider":   (*Front).createIdentityProvider,
	"cognito-idp:DescribeIdentityProvider": onIdentityProvider((*Front).describeIdentityProvider),
	"cognito-idp:UpdateIdentityProvider":   onIdentityProvider((*Front).updateIdentityProvider),
	"cognito-idp:DeleteIdentityProvider":   onIdentityProvider((*Front).deleteIdentityProvider),
}

// identityProvider is both a request and what is stored.
type identityProvider struct {
	PoolID           string `json:"UserPoolId"`
	ProviderName     string
	ProviderType     string
	ProviderDetails  map[string]string
	AttributeMapping map[string]string
	AcrMapping       map[string]string `json:",omitempty"`
	IdpIdentifiers   []string
	CreationDate     float64
	LastModifiedDate float64
}

func (p *identityProvider) key() string {
	return p.PoolID + ":" + p.ProviderName
}

// providerRules are what Cognito does for one type of provider.
type providerRules struct {
	needs    []string
	adds     map[string]string
	username string // the claim that it maps to the user's name, if none is given
}

func rulesOf(p *identityProvider) providerRules {
	oauth := []string{"client_id", "client_secret", "authorize_scopes"}
	endpoints := func(host string) map[string]string {
		return map[string]string{
			"authorize_url": host + "/authorize", "token_url": host + "/token", "token_request_method": "POST",
			"attributes_url": host + "/me", "attributes_url_add_attributes": "true",
		}
	}
	switch p.ProviderType {
	case "Google":
		adds := endpoints("https://google.example")
		adds["oidc_issuer"] = "https://google.example"
		return providerRules{oauth, adds, "sub"}
	case "Facebook":
		return providerRules{oauth, endpoints("https://facebook.example/" + p.ProviderDetails["api_version"]), "id"}
	case "LoginWithAmazon":
		return providerRules{oauth, endpoints("https://amazon.example"), "user_id"}
	case "SignInWithApple":
		adds := endpoints("https://apple.example")
		adds["oidc_issuer"] = "https://apple.example"
		delete(adds, "attributes_url")
		return providerRules{[]string{"client_id", "team_id", "key_id", "private_key", "authorize_scopes"}, adds, "sub"}
	case "OIDC":
		needs := []string{"client_id", "oidc_issuer", "attributes_request_method", "authorize_scopes"}
		return providerRules{needs, map[string]string{"attributes_url_add_attributes": "false"}, "sub"}
	}
	rules := providerRules{adds: map[string]string{
		"SSORedirectBindingURI": "https://saml.example/in", "SLORedirectBindingURI": "https://saml.example/out",
	}}
	if p.ProviderDetails["MetadataFile"] == "" {
		rules.needs = []string{"MetadataURL"}
	}
	if p.ProviderDetails["EncryptedResponses"] == "true" {
		rules.adds["ActiveEncryptionCertificate"] = "MIICertificate"
	}
	return rules
}

// storeIdentityProvider checks the details if the request gave any, and adds Cognito's own.
func (f *Front) storeIdentityProvider(req request, p identityProvider, hasDetails bool) reply {
	rules := rulesOf(&p)
	if hasDetails {
		for _, name := range rules.needs {
			if p.ProviderDetails[name] == "" {
				return invalidParameter(req, "The provider details lack "+name+".")
			}
		}
		if _, given := p.ProviderDetails["ActiveEncryptionCertificate"]; given {
			return invalidParameter(req, "ActiveEncryptionCertificate is not a valid key for SAML identity provider details.")
		}
		maps.Copy(rules.adds, p.ProviderDetails)
		p.ProviderDetails = rules.adds
	}
	if p.AttributeMapping == nil {
		p.AttributeMapping = map[string]string{}
	}
	if rules.username != "" && p.AttributeMapping["username"] == "" {
		p.AttributeMapping["username"] = rules.username
	}
	p.LastModifiedDate = float64(time.Now().UnixMilli()) / 1000
	f.cognito.providers[p.key()] = &p
	return f.describeIdentityProvider(req, &p)
}

func (f *Front) createIdentityProvider(req request) reply {
	f.cognito.mu.Lock()
	defer f.cognito.mu.Unlock()
	p := decode[identityProvider](req.body)
	if pool := f.describePool(req, p.PoolID); !pool.ok() {
		return pool
	}
	if f.cognito.providers[p.key()] != nil {
		return refuse(req, http.StatusBadRequest, "DuplicateProviderException", p.ProviderName+" already exists.")
	}
	if f.cognito.providers == nil {
		f.cognito.providers = map[string]*identityProvider{}
	}
	p.CreationDate = float64(time.Now().UnixMilli()) / 1000
	return f.storeIdentityProvider(req, p, true)
}

func (f *Front) describePool(req request, id string) reply {
	return f.forward(as(req, "DescribeUserPool", object{"UserPoolId": encode(id)}))
}

func onIdentityProvider(handle func(*Front, request, *identityProvider) reply) func(*Front, request) reply {
	return func(f *Front, req request) reply {
		f.cognito.mu.Lock()
		defer f.cognito.mu.Unlock()
		named := decode[identityProvider](req.body)
		if pool := f.describePool(req, named.PoolID); !pool.ok() {
			return pool
		}
		if p := f.cognito.providers[named.key()]; p != nil {
			return handle(f, req, p)
		}
		return refuse(req, http.StatusBadRequest, "ResourceNotFoundException", "Identity provider "+named.ProviderName+" does not exist.")
	}
}

func (*Front) describeIdentityProvider(_ request, p *identityProvider) reply {
	shown := *p
	shown.ProviderDetails = maps.Clone(p.ProviderDetails)
	delete(shown.ProviderDetails, "private_key")
	return jsonReply(http.StatusOK, map[string]identityProvider{"IdentityProvider": shown})
}

// updateIdentityProvider replaces each member that the request has, whole, and keeps the others.
func (f *Front) updateIdentityProvider(req request, before *identityProvider) reply {
	p, input := *before, decode[identityProvider](req.body)
	if input.ProviderDetails != nil {
		p.ProviderDetails = input.ProviderDetails
	}
	if input.AttributeMapping != nil {
		p.AttributeMapping = input.AttributeMapping
	}
	if input.AcrMapping != nil {
		p.AcrMapping = input.AcrMapping
	}
	if input.IdpIdentifiers != nil {
		p.IdpIdentifiers = input.IdpIdentifiers
	}
	return f.storeIdentityProvider(req, p, input.ProviderDetails != nil)
}

func (f *Front) deleteIdentityProvider(_ request, p *identityProvider) reply {
	delete(f.cognito.providers, p.key())
	return jsonReply(http.StatusOK, object{})
}

// ProviderDetails returns all of an identity provider's details, even those that Cognito never shows.
func (f *Front) ProviderDetails(poolID, name string) map[string]string {
	f.cognito.mu.Lock()
	defer f.cognito.mu.Unlock()
	if p := f.cognito.providers[poolID+":"+name]; p != nil {
		return maps.Clone(p.ProviderDetails)
	}
	return nil
}
