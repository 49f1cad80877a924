package secretmap

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Except where a name says otherwise, each map is what java.util.Properties gives.
var propertiesCases = []decodeCase{
	{name: "empty", text: "", want: values{}},
	{name: "separators", text: "a=1\nb:2\nc 3\n\t d \f= 4 \ne = = 5\nf\ng=", want: values{"a": "1", "b": "2", "c": "3", "d": "4 ", "e": "= 5", "f": "", "g": ""}},
	{name: "comments", text: "# a=1\n  ! b=\\uXX \\\nc=x # y ! z", want: values{"c": "x # y ! z"}},
	{name: "quotes and references stay", text: "a='x'\nb=\"${a}\"\nc=${c}${", want: values{"a": "'x'", "b": `"${a}"`, "c": "${c}${"}},
	{name: "escapes", text: `a\ \=\:b=\ \t\n\r\f\\u\q\u00E9é`, want: values{"a =:b": " \t\n\r\f\\uqéé"}},
	{name: "surrogate pair", text: `a=\uD83D\ude00!`, want: values{"a": "😀!"}},
	{name: "continued value", text: "a=x, \\\r\n   # y\\\r\tz\r\nb=\\\\\nc=1", want: values{"a": "x, # yz", "b": `\`, "c": "1"}},
	{name: "continued key, separator and escape", text: "a\\\n  b \\\n = \\u00\\\n e9", want: values{"ab": "é"}},
	{name: "continued into a blank line and the end", text: "a=1\\\n\nb=2\\", want: values{"a": "1", "b": "2"}},
	{name: "last wins", text: "a=1\na=2", want: values{"a": "2"}},
	{name: "byte order marks, which Java keeps", text: "\ufeffa=1\n\ufeff# b\n", want: values{"a": "1"}},

	{name: "Windows path", text: "a=1\\\n2\n\nb=C:\\users\\" + hidden, refusal: `line 4: a \u escape lacks`},
	{name: "escape cut short", text: hidden + `=\u12`, refusal: `line 1: a \u escape lacks`},
	{name: "half a surrogate pair", text: `a=\ud83d` + hidden, refusal: `line 1: a \u escape is half`},
	{name: "no key", text: "a=1\r=" + hidden, refusal: "line 2: the key is empty"},
	{name: "JSON, which Java takes for an entry", text: `{"a": "` + hidden + `"}`, refusal: "it is JSON"},
	{name: "Latin-1", text: "a=caf\xe9", refusal: "it is not UTF-8"},
}

func TestDecodeProperties(t *testing.T) { checkCases(t, DecodeProperties, propertiesCases) }

func TestEncodeProperties(t *testing.T) {
	got, err := EncodeProperties(values{"url": "jdbc:x://h?a=${b}", "#a =b": "  x\\\n", "empty": "", "é": "😀\x00"})
	if want := "\\#a\\ \\=b=\\  x\\\\\\n\nempty=\nurl=jdbc:x://h?a=${b}\n\\u00E9=\\uD83D\\uDE00\\u0000\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := EncodeProperties(values{"": hidden}); err == nil || err.Error() != "a key is empty" {
		t.Errorf("an empty key gave %v", err)
	}
}

func TestPropertiesComeBackExactly(t *testing.T) {
	text := rapid.OneOf(syntax, rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(text.Filter(func(key string) bool { return key != "" }), text).Draw(t, "entries")
		written, err := EncodeProperties(want)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{written, byteOrderMark + strings.ReplaceAll(written, "\n", "\r\n")} {
			if got, err := DecodeProperties(saved); err != nil || !maps.Equal(got, want) {
				t.Fatalf("%q gave %q, %v", saved, got, err)
			}
		}
	})
}

func FuzzProperties(f *testing.F) {
	for _, c := range propertiesCases {
		f.Add(c.text)
	}
	f.Add("a=" + token + "\nkey=\nYWI =")
	f.Fuzz(func(t *testing.T, text string) {
		want, err := DecodeProperties(text)
		if err != nil {
			if checkRefusal(t, err); strings.Contains(err.Error(), "not a properties file") {
				t.Fatal("the library refused what the checks before it let through")
			}
			return
		}
		encoded, err := EncodeProperties(want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodeProperties(encoded); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%q became %q, %v", want, got, err)
		}
	})
}
