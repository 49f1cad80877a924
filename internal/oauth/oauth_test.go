package oauth_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/oauth"
)

func TestSecretGoesOnlyOverHTTPSOrToThisMachine(t *testing.T) {
	for address, want := range map[string]bool{
		"https://login.example/oauth2/token": true, "http://127.0.0.1:1/t": true, "http://[::1]/t": true, "http://localhost/t": true,
		"http://login.example/t": false, "http://localhost.example/t": false, "http://localhost@login.example": false, "login.example": false,
	} {
		if oauth.SafeURL(address) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func TestToken(t *testing.T) {
	type reply struct {
		status int
		body   string
	}
	granted := reply{200, `{"access_token": "granted", "expires_in": 60}`}
	for name, c := range map[string]struct {
		replies []reply
		want    string // the token, or part of the error
	}{
		"granted":         {[]reply{granted}, "granted"},
		"after a failure": {[]reply{{503, ""}, granted}, "granted"},
		"refused":         {[]reply{{400, `{"error": "invalid_client", "error_description": "not swordfish"}`}}, "invalid_client not [redacted].\n\nCheck `client_id`"},
		"no token":        {[]reply{{200, `{"note": "swordfish"}`}}, "malformed"},
		"redirected":      {[]reply{{307, "swordfish"}}, "answered 307"},
	} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, 1000)
			if user, password, _ := r.BasicAuth(); user != "app" || password != "swordfish" || r.FormValue("scope") != "a b" || r.FormValue("grant_type") != "client_credentials" {
				t.Errorf("%s: the request has the user %s and the form %v", name, user, r.Form)
			}
			next := c.replies[min(int(calls.Add(1)), len(c.replies))-1]
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(next.status)
			_, _ = io.WriteString(w, next.body)
		}))
		logged := 0
		policy := call.Policy{Timeout: time.Minute, Log: func(context.Context, call.Attempt) { logged++ }}
		token, err := oauth.Token(t.Context(), policy, oauth.Grant{TokenURL: server.URL, ClientID: "app", ClientSecret: "swordfish", Scopes: []string{"a", "b"}})
		server.Close()
		got := fmt.Sprint(err)
		if err == nil {
			got = token.AccessToken
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "swordfish") || int(calls.Load()) != len(c.replies) || logged != len(c.replies) {
			t.Errorf("%s: got %q after %d calls, of which %d were logged", name, got, calls.Load(), logged)
		}
	}
}
