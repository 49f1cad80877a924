package secretmap

import (
	"encoding/base64"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// token is 64 characters of base64, just like the first line of a wrapped value.
var token = base64.StdEncoding.EncodeToString([]byte("forty-eight bytes that make one whole line of it"))

var lineFormats = map[string]struct {
	decode Decoder
	encode func(values) (string, error)
}{"dotenv": {DecodeDotenv, EncodeDotenv}, "properties": {DecodeProperties, EncodeProperties}}

func TestWrappedBase64IsRefusedWhateverItsLength(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for name, format := range lineFormats {
		for size := 58; size < 300; size++ {
			secret := make([]byte, size)
			_, _ = random.Read(secret)
			for _, width := range []int{64, 76, 80 - len("CERT=")} {
				encoded := []byte(base64.StdEncoding.EncodeToString(secret))
				var lines []string
				for line := range slices.Chunk(encoded, width) {
					lines = append(lines, string(line))
				}
				text := "A=1\r\nCERT=" + strings.Join(lines, "\r\n") + "\r\nB=2\r\n"
				if got, err := format.decode(text); err == nil || !strings.HasPrefix(err.Error(), "line 3:") || !strings.Contains(err.Error(), "base64 wrapped") {
					t.Fatalf("%s: %q gave %q, %v", name, text, got, err)
				}
			}
		}
	}
}

func TestBase64ThatIsNotAnEntry(t *testing.T) {
	const refusal = "line 2: the line looks like base64"
	for _, format := range lineFormats {
		checkCases(t, format.decode, []decodeCase{
			{name: "short tail in capitals", text: "K=" + token + "\nYWI=", refusal: refusal},
			{name: "indented tail", text: "K=" + token + " \n  YQ== ", refusal: refusal},
			{name: "backslash that does not continue the line", text: "K=" + token + "\\ \nYWI=", refusal: refusal},
			{name: "tail of zero bytes", text: "K=" + token + "\nAAAAAAA=", refusal: refusal},
			{name: "tail in the URL alphabet", text: "K=" + token + "\nab_C-dE=", refusal: refusal},
			{name: "value on the next line", text: "K=\n" + token[:40] + "YWI=", refusal: refusal},
			{name: "PEM", text: "K=-----BEGIN KEY-----\n" + token + "\n-----END KEY-----", refusal: refusal},
		})
	}
}

func TestEmptyKeyAfterALongTokenIsRead(t *testing.T) {
	for name, format := range lineFormats {
		for _, key := range []string{"BAR", "KEY", "API_KEY", "PROFILE", "license", "DEBUG", "db.user", "S3_BUCKET_NAME_FOR_UPLOADS4", "dbPassword"} {
			if got, err := format.decode("T=" + token + "\n" + key + "=\n"); err != nil || !maps.Equal(got, values{"T": token, key: ""}) {
				t.Errorf("%s: %s gave %q, %v", name, key, got, err)
			}
		}
		// 32 bytes without padding are 43 characters, which these names would complete.
		for _, key := range []string{"NAME", "MODE", "role"} {
			if got, err := format.decode("T=" + token[:43] + "\n" + key + "=\n"); err != nil || !maps.Equal(got, values{"T": token[:43], key: ""}) {
				t.Errorf("%s: %s gave %q, %v", name, key, got, err)
			}
		}
		// This key could be base64, but nothing above it could be the rest.
		for _, above := range []string{"T=short", "T=" + strings.Repeat("9f", 32), "T=" + token + "YQ==", "T=" + token + "\n", `T="` + token + `"`, "# " + token} {
			if _, err := format.decode(above + "\nYWI=\n"); err != nil {
				t.Errorf("%s: after %q: %v", name, above, err)
			}
		}
	}
}

func TestEncodersNeverWriteWhatLooksWrapped(t *testing.T) {
	for name, format := range lineFormats {
		for _, want := range []values{{"A": token, "YWI": ""}, {"A": token, "YQ": "="}, {token[:43]: ""}} {
			text, _ := format.encode(want)
			if got, err := format.decode(text); err != nil || !maps.Equal(got, want) {
				t.Errorf("%s: %q gave %q, %v", name, text, got, err)
			}
		}
	}
}

func TestSOPSIsRefusedInEveryFormat(t *testing.T) {
	const sealed = "ENC[AES256_GCM,data:Mg==,iv:L3D/iHt+,tag:RSjv==,type:str]"
	for _, text := range []string{
		"A=" + sealed + "\nsops_mac=" + sealed + "\n",
		"a_unencrypted: 1\nsops:\n    mac: " + sealed + "\n",
		"a: " + sealed + "\n---\nb: " + sealed + "\n",
		"{\n\t\"data\": \"" + sealed + "\",\n\t\"sops\": {\"mac\": \"" + sealed + "\"}\n}",
	} {
		for i, decode := range decoders {
			if got, err := decode.Plaintext(text); !errors.Is(err, ErrSOPS) {
				t.Errorf("decoder %d: %q gave %q, %v", i, text, got, err)
			}
		}
	}
	checkCases(t, Decoder(DecodeDotenv).Plaintext, []decodeCase{
		{name: "only the name", text: "sops=ours\nsops_version=3", want: values{"sops": "ours", "sops_version": "3"}},
		{name: "only a likeness", text: "K=ENC[AES256_GCM,...]", want: values{"K": "ENC[AES256_GCM,...]"}},
		{name: "only in a comment", text: "# K=" + sealed + "\nK=v", want: values{"K": "v"}},
	})
}
