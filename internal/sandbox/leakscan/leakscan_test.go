package leakscan_test

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

const (
	marker = "mK7QZ2WXB4NDJ5RTVC3HLP6YGAE"
	jwt    = "eyJhbGciOiJFUzI1NiIsImtpZCI6IjEifQ.eyJpc3MiOiJodHRwczovL2NsdXN0ZXIifQ."
)

func keyPair(t *testing.T) sandbox.KeyPair {
	t.Helper()
	pair, err := sandbox.SelfSigned("shop")
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

func search(content, value string) []leakscan.Finding {
	return leakscan.Places{"log": []byte(content)}.Search(value)
}

func TestAPieceOfAValueIsFound(t *testing.T) {
	key := keyPair(t).Key
	for name, c := range map[string]struct{ value, leaked string }{
		"start":               {marker, marker[:12]},
		"end":                 {marker, marker[15:]},
		"middle, in base64":   {marker, base64.StdEncoding.EncodeToString([]byte("x" + marker[5:20]))},
		"middle, in hex":      {marker, hex.EncodeToString([]byte(marker[5:17]))},
		"one member of JSON":  {`{"user": "shop", "password": "` + marker + `"}`, marker},
		"one line of a .env":  {"USER=shop\nPASSWORD=" + marker + "\n", marker[3:20]},
		"a line of a PEM key": {key, strings.Split(key, "\n")[1]},
		"a JWT's signature":   {jwt + marker, marker[:14]},
		"a password":          {"x9$Kq!2vB#7mZ&4pL@8w", "9$Kq!2vB#7mZ&"},
		"a hex token":         {"3f9a1c7e5b2d8046af13c9e7", "9a1c7e5b2d80"},
	} {
		if got := search("error: near "+c.leaked+"...", c.value); !slices.Equal(got, []leakscan.Finding{{Place: "log", Form: "fragment"}}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if got := search(marker, marker); len(got) == 0 || slices.Contains(got, leakscan.Finding{Place: "log", Form: "fragment"}) {
		t.Errorf("a whole value: got %v", got)
	}
}

func TestWhatValuesHaveInCommonIsNoFragment(t *testing.T) {
	pair, other := keyPair(t), keyPair(t)
	document := func(secret string) string {
		return `{"AWS_SECRET_ACCESS_KEY":"` + secret + `","AWS_ACCESS_KEY_ID":"AKIAQ3EGT5XW7BKM2ZLN","SSLCertificateARN":"arn:aws:iam::100000000001:role/administrator",` +
			`"host":"db.eu-west-1.rds.amazonaws.com","engine":"postgresql15"}`
	}
	for name, c := range map[string]struct{ value, innocent string }{
		"another key":           {pair.Key, other.Key},
		"the key's certificate": {pair.Key + pair.Certificate, pair.Certificate},
		"the same JSON":         {document(marker), document("other")},
		"the same .env":         {"ADMINISTRATORPASSWORD=" + marker, "ADMINISTRATORPASSWORD=other"},
		"another JWT":           {jwt + marker, jwt + "other"},
		"a token's prefix":      {"github_pat_" + marker, "github_pat_other"},
		"padding":               {strings.Repeat("A", 100) + marker, strings.Repeat("A", 50)},
	} {
		if got := search(c.innocent, c.value); len(got) > 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
