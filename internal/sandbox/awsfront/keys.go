package awsfront

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Identity is a user or a role session, with its credentials.
type Identity struct {
	Account string
	Name    string // of the user or the role
	ARN     string
	UserID  string

	AccessKey    string
	SecretKey    string
	SessionToken string
	Expires      time.Time // zero for a user
}

func (i Identity) expired() bool {
	return !i.Expires.IsZero() && time.Now().After(i.Expires)
}

// Keys knows the credentials of every account. As an http.Handler it is the
// STS that EKS asks about a token.
type Keys struct {
	identities sync.Map
}

// User makes an IAM user with a long-lived key.
func (k *Keys) User(account, name string) Identity {
	return k.issue(Identity{Account: account, Name: name, ARN: fmt.Sprintf("arn:aws:iam::%s:user/%s", account, name), UserID: "AIDA" + name})
}

func (k *Keys) issue(identity Identity) Identity {
	identity.AccessKey, identity.SecretKey = "SANDBOX"+rand.Text()[:13], rand.Text()
	k.identities.Store(identity.AccessKey, identity)
	return identity
}

func (k *Keys) find(accessKey string) (Identity, bool) {
	stored, _ := k.identities.Load(accessKey)
	identity, ok := stored.(Identity)
	return identity, ok
}

// Verify checks a presigned GET by Signature Version 4, written out here so
// that it does not depend on the signer under test.
func (k *Keys) Verify(host string, query url.Values, header http.Header, service string) (Identity, error) {
	accessKey, scope, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	identity, known := k.find(accessKey)
	switch {
	case !known || identity.SessionToken != query.Get("X-Amz-Security-Token"):
		return Identity{}, errors.New("the credentials are unknown")
	case identity.expired():
		return Identity{}, errors.New("the credentials have expired")
	case !strings.HasSuffix(scope, "/"+service+"/aws4_request"):
		return Identity{}, errors.New("it is signed for another service")
	}

	signature, signed := query.Get("X-Amz-Signature"), query.Get("X-Amz-SignedHeaders")
	query.Del("X-Amz-Signature")
	var headers strings.Builder
	for name := range strings.SplitSeq(signed, ";") {
		value := header.Get(name)
		if name == "host" {
			value = host
		}
		headers.WriteString(name + ":" + value + "\n")
	}
	canonical := strings.Join([]string{"GET", "/", strings.ReplaceAll(query.Encode(), "+", "%20"), headers.String(), signed, hexSHA256("")}, "\n")
	key := []byte("AWS4" + identity.SecretKey)
	for _, part := range append(strings.Split(scope, "/"), strings.Join([]string{"AWS4-HMAC-SHA256", query.Get("X-Amz-Date"), scope, hexSHA256(canonical)}, "\n")) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	if hex.EncodeToString(key) != signature {
		return Identity{}, errors.New("the signature does not match")
	}
	return identity, nil
}

func hexSHA256(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (k *Keys) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	identity, err := k.Verify(r.Host, r.URL.Query(), r.Header, "sts")
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	result := encode(map[string]string{"Account": identity.Account, "Arn": identity.ARN, "UserId": identity.UserID})
	jsonReply(http.StatusOK, object{"GetCallerIdentityResponse": encode(object{"GetCallerIdentityResult": result})}).send(w)
}
