package awsfront

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// loginOf returns the user's password, which is made on first use.
func (f *Front) loginOf(user string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.logins[user] == "" {
		f.logins[user] = rand.Text()
		f.issued = append(f.issued, f.logins[user])
	}
	return f.logins[user]
}

func (f *Front) loggedIn(req request) bool {
	user, password, _ := req.BasicAuth()
	f.mu.Lock()
	defer f.mu.Unlock()
	return password != "" && f.logins[user] == password
}

func (f *Front) getRegistryToken(req request) reply {
	login := object{
		"authorizationToken": encode(base64.StdEncoding.EncodeToString([]byte("AWS:" + f.loginOf("AWS")))),
		"expiresAt":          encode(time.Now().Add(12 * time.Hour).Unix()),
	}
	if req.operation == "ecr-public:GetAuthorizationToken" {
		return jsonReply(http.StatusOK, map[string]object{"authorizationData": login})
	}
	login["proxyEndpoint"] = encode(fmt.Sprintf("https://%s.dkr.ecr.%s.amazonaws.com", f.ID, req.region))
	return jsonReply(http.StatusOK, map[string][]object{"authorizationData": {login}})
}

// registryLogin is the check that `docker login` makes.
func (f *Front) registryLogin(req request) reply {
	if !f.loggedIn(req) {
		return reply{status: http.StatusUnauthorized}
	}
	return reply{status: http.StatusOK}
}

func (f *Front) getClientToken(req request) reply {
	// OAuth form-encodes both halves of the login, which matters for a secret with '+'.
	clientID, encoded, _ := req.BasicAuth()
	secret, _ := url.QueryUnescape(encoded)
	if req.form().Get("grant_type") != "client_credentials" || !f.acceptsClientSecret(clientID, secret) {
		return refuse(req, http.StatusBadRequest, "invalid_client", "")
	}
	token := rand.Text()
	f.remember(token)
	return jsonReply(http.StatusOK, object{"access_token": encode(token), "token_type": encode("Bearer"), "expires_in": encode(3600)})
}
