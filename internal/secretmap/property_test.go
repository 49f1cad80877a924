package secretmap

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var decoders = []Decoder{DecodeDotenv, DecodeJSON, DecodeYAML, DecodeProperties}

var (
	syntax     = rapid.StringOf(rapid.RuneFrom([]rune("\"'\\#=$ \t\r\nnrtu{}[]:,é\ufeff")))
	anyText    = rapid.String().Filter(func(text string) bool { return !strings.ContainsRune(text, 0) })
	anyEntries = rapid.MapOf(rapid.StringMatching(`export|[\pL\d_./:-]{1,8}`), rapid.OneOf(syntax, anyText))
)

func TestEncodeThenDecodeIsTheIdentity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anyEntries.Draw(t, "entries")
		text, err := EncodeDotenv(want)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got, err := DecodeDotenv(saved); err != nil || !maps.Equal(got, want) {
				t.Fatalf("%q gave %q, %v", saved, got, err)
			}
		}
	})
}

func TestJSONStringsComeBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.OneOf(syntax, rapid.String()), rapid.OneOf(syntax, rapid.String())).Draw(t, "entries")
		text, _ := json.MarshalIndent(want, "", "\t")
		if got, err := DecodeJSON(string(text)); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s gave %q, %v", text, got, err)
		}
	})
}

func TestNoErrorRepeatsItsInput(t *testing.T) {
	refused := 0
	rapid.Check(t, func(t *rapid.T) {
		// No message has these letters, so not even one may get through.
		const letters = "ЖЩЮ"
		pieces := rapid.OneOf(syntax, rapid.StringMatching(`[`+letters+`]{1,4}`), rapid.SampledFrom([]string{`{"`, `":`, "K=", "tru", "k: ", "*", "&", "!", "- ", "%", "|", `\u`}))
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		for _, decode := range decoders {
			if _, err := decode(text); err != nil {
				if refused++; strings.ContainsAny(err.Error(), letters+"ÐÑ") {
					t.Fatalf("%q gave %v", text, err)
				}
			}
		}
	})
	if refused == 0 {
		t.Error("no input was refused")
	}
}

// checkRefusal requires one of the parser's own sentences, which are ASCII and short.
func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if message := err.Error(); len(message) > 200 || strings.Contains(message, hidden) || strings.ContainsFunc(message, func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Fatalf("the error may quote its input: %q", message)
	}
}

func FuzzDotenv(f *testing.F) {
	for _, c := range dotenvCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := DecodeDotenv(text)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		encoded, err := EncodeDotenv(want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodeDotenv(encoded); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%q became %q, %v", want, got, err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := DecodeJSON(text)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		// The streaming decoder sees every member, repeated ones too.
		members := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, byteOrderMark)))
		_, _ = members.Token()
		present := 0
		for members.More() {
			key, _ := members.Token()
			var raw json.RawMessage
			if err := members.Decode(&raw); err != nil {
				t.Fatal(err)
			}
			name, _ := key.(string)
			if _, kept := got[name]; kept == (string(raw) == "null") {
				t.Fatalf("member %q with the value %s: kept is %t", name, raw, kept)
			} else if kept {
				present++
			}
		}
		if present != len(got) {
			t.Fatalf("%d members gave %d entries", present, len(got))
		}
	})
}
