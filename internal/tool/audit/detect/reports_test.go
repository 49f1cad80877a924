package detect

import (
	"encoding/base64"
	"encoding/pem"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestReportsGoesByTheNameAndByTheValue(t *testing.T) {
	const generated = "q7Zr2LmX9vTe4KbW8sNd"
	secret := map[string]string{
		"password": "", "DB_PASSWORD": "x", "apiKey": "1", "private_key_pem": "", "token": "abc", "client_secret": "none",
		"result": generated, "key": generated + generated, "url": "postgres://app:" + generated + "@db/app",
		"options": `{"password": "hunter22"}`, "bcrypt_hash": "$2a$10$" + generated + generated, "host": "ghp_" + generated + "Hs7Lq2Wz5Nc8Vb3M",
	}
	plain := map[string]string{
		"host": "db.c9akciq32wxz.eu-west-1.rds.amazonaws.com", "port": "5432", "username": "app", "dbname": "shop", "engine": "postgres",
		"client_id": generated, "token_endpoint": "https://login.example.net/oauth2/token", "secret_name": "shop/db", "key": "logs/2024",
		"public_key_openssh":            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + generated + generated + "\n",
		"public_key_pem":                "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA" + generated + "\n-----END PUBLIC KEY-----\n",
		"public_key_fingerprint_sha256": "SHA256:" + generated + generated, "dbInstanceIdentifier": "shop-" + generated,
	}
	for want, members := range map[bool]map[string]string{true: secret, false: plain} {
		for key, value := range members {
			if Reports(key, value) != want {
				t.Errorf("%s: want %t", key, want)
			}
		}
	}
}

// About one certificate in fifty has letters that spell a telling word, such as "pwd".
func TestEncodedTextGivesNoClueByChance(t *testing.T) {
	var s Scanner
	chance, content := rand.NewChaCha8([32]byte{}), make([]byte, 900)
	for i := range 1000 {
		_, _ = chance.Read(content) // It never fails.
		certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: content}))
		key := "ssh-rsa AAAAB3NzaC1yc2E" + base64.StdEncoding.EncodeToString(content)
		wrapped := base64.URLEncoding.EncodeToString(content[:48]) + "\n-p" + base64.URLEncoding.EncodeToString(content[48:96])[2:]
		// A key that stands alone is passed over whole, so each is also tried below a comment.
		for _, text := range []string{certificate, key, "# Ours\n" + certificate, "# Ours\n" + key, wrapped} {
			if len(s.Scan(text).Clues) > 0 {
				t.Fatalf("text %d gave a clue:\n%s", i, text)
			}
		}
	}
}

// One key in some tens of thousands has a stretch with the form of a token, or one that decodes to an assignment.
func TestAPublicKeyIsNoSecretWhateverItSpells(t *testing.T) {
	const line = "1/q7Zr2LmX9vTe4KbW8sNdh3Yc6PjU1aGf5RwE0oViHs7+Lq2Wz5Nc8Vb3MxT4kD"
	for _, key := range []string{
		"-----BEGIN PUBLIC KEY-----\n" + line + "\n-----END PUBLIC KEY-----\n",
		"ssh-rsa " + base64.StdEncoding.EncodeToString([]byte("\x00\x00\x00\x07ssh-rsa\x00Pw=q7Zr2LmX9v\x80\x81")) + " ci@shop\n",
	} {
		if Reports("public_key", key) {
			t.Errorf("reported: %s", key)
		}
		if text := key + "password=q7Zr2LmX9vTe4KbW8sNd"; !Reports("public_key", text) {
			t.Errorf("not reported: %s", text)
		}
	}
}

// A random ID ends in "pw" or "key" now and then, which says nothing of the word after it.
func TestAGeneratedWordIsNoName(t *testing.T) {
	const uuid = "0b1f6c52-7d3e-4a89-9c14-e5a2d8f3b670"
	var s Scanner
	for _, id := range []string{"QZ4JX7VKD2MHB5TFC3YNR", "5k0qv8zj1xhd7bmc3tfyn", "q7Zr2LmX9vTe4KbW8sNdJ"} {
		for _, ending := range []string{"PW", "7pw", "PWD2", "KEY", "3PSK", "2PWD7XQ"} {
			if !has(id, lower) {
				ending = strings.ToUpper(ending)
			} else if !has(id, upper) {
				ending = strings.ToLower(ending)
			}
			for _, between := range []string{" ", "=", ": "} {
				if text := id + ending + between + uuid; len(s.Scan(text).Clues) > 0 {
					t.Errorf("%s gave a clue", text)
				}
			}
		}
	}
	for _, name := range []string{"POSTGRESQLADMINPASSWORD", "mysqlreplicationpassword", "myAppDbV2AdminPwdForCi", "jwtHs256ClientSecretV2"} {
		if text := name + "=" + uuid; len(s.Scan(text).Clues) == 0 {
			t.Errorf("%s gave no clue", text)
		}
	}
}
