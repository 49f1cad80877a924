package secretmap

import (
	"encoding/binary"
	"errors"
	"maps"
	"strings"
	"testing"
	"unicode/utf16"
)

type values = map[string]string

// hidden stands for a secret in input that is refused.
const hidden = "swordfish"

type decodeCase struct {
	name, text string
	want       values
	refusal    string // if set, the start of the expected error
}

var dotenvCases = []decodeCase{
	{name: "empty", text: "", want: values{}},
	{name: "no final line break", text: "user=shop\npass=pw", want: values{"user": "shop", "pass": "pw"}},
	{name: "comments and blank lines", text: "# top\n\n \t\n  # indented\nK=v\n", want: values{"K": "v"}},
	{name: "saved on Windows", text: "\ufeffK=v\r\n\r\nM=\"one\r\ntwo\"\r\n", want: values{"K": "v", "M": "one\ntwo"}},
	{name: "bare carriage returns", text: "K=v\rL=w\r", want: values{"K": "v", "L": "w"}},
	{name: "two files joined", text: "\ufeffK=v\n\ufeffL=w\n", want: values{"K": "v", "L": "w"}},
	{name: "export", text: "export K=v\nexport\tL=w\nexport=x\nexported=y", want: values{"K": "v", "L": "w", "export": "x", "exported": "y"}},
	{name: "spacing", text: " \tK \t= \tsome  words \t\nL = 'q' ", want: values{"K": "some  words", "L": "q"}},
	{name: "empty values", text: "K=\nL=''\nM=\"\"\nN= # none", want: values{"K": "", "L": "", "M": "", "N": ""}},
	{name: "equals signs", text: "K=cGFk==\nL==", want: values{"K": "cGFk==", "L": "="}},
	{name: "hashes", text: "K=a#b\nL=#c\nM=d\t#e\nN='f #g'#h", want: values{"K": "a#b", "L": "#c", "M": "d", "N": "f #g"}},
	{name: "dollars", text: "K=$USER\nL=\"${K} $(id)\"", want: values{"K": "$USER", "L": "${K} $(id)"}},
	{name: "escapes in double quotes", text: `K="\n\r\t\"\\n \x"`, want: values{"K": "\n\r\t\"\\n \\x"}},
	{name: "no escapes elsewhere", text: `K='\n\'` + "\n" + `L=C:\new\`, want: values{"K": `\n\`, "L": `C:\new\`}},
	{name: "quotes inside a bare value", text: `K=it's "so"`, want: values{"K": `it's "so"`}},
	{name: "several lines", text: "K='a\n# b\nL=c\n'\nM=d", want: values{"K": "a\n# b\nL=c\n", "M": "d"}},
	{name: "last wins", text: "K=1\nK=2", want: values{"K": "2"}},
	{name: "other scripts", text: "пароль=密码\nकुंजी='значение'\ndb/read-host.a:b=1", want: values{"пароль": "密码", "कुंजी": "значение", "db/read-host.a:b": "1"}},

	{name: "no equals sign", text: "K=v\r\n\r\n" + hidden, refusal: "line 3: expected KEY=value"},
	{name: "line counted past a long value", text: "K='\n\n'\n" + hidden, refusal: "line 4: expected KEY=value"},
	{name: "open double quote", text: "\nK=\"" + hidden + "\\\"\n", refusal: "line 2: the value has an opening quote but no closing one"},
	{name: "open single quote", text: "K='" + hidden, refusal: "line 1: the value has an opening quote but no closing one"},
	{name: "open quote that swallows a line", text: "K=\"a\nL=\"" + hidden + "\"", refusal: "line 1: text follows the value's closing quote"},
	{name: "space in the key", text: hidden + " x=1", refusal: "line 1: the key is empty, or has"},
	{name: "no-break space before the sign", text: "K\u00a0=" + hidden, refusal: "line 1: the key is empty, or has"},
	{name: "no key", text: "=" + hidden, refusal: "line 1: the key is empty, or has"},
	{name: "UTF-16 with no mark", text: "K\x00=\x00", refusal: "line 1: it holds a NUL byte"},
	{name: "Latin-1", text: "K=caf\xe9", refusal: "it is not UTF-8"},
}

var jsonCases = []decodeCase{
	{name: "empty object", text: " {} ", want: values{}},
	{name: "scalars", text: `{"s": " a\n\u00e9\ud83d\ude00", "t": true, "f": false, "gone": null}`, want: values{"s": " a\né😀", "t": "true", "f": "false"}},
	{name: "numbers digit for digit", text: `{"a": 12345678901234567890123, "b": 2.50, "c": -0, "d": 1E+400}`, want: values{"a": "12345678901234567890123", "b": "2.50", "c": "-0", "d": "1E+400"}},
	{name: "nesting keeps order and spelling", text: `{"n": {"z": [1.0, null, "<a b>"], "a": {}}}`, want: values{"n": `{"z":[1.0,null,"<a b>"],"a":{}}`}},
	{name: "saved on Windows", text: "\ufeff{\r\n\t\"k\" : \"v\"\r\n}\r\n", want: values{"k": "v"}},
	{name: "one key at several levels", text: `{"k": {"k": 1}, "l": [{"k": 1}, {"k": "k"}]}`, want: values{"k": `{"k":1}`, "l": `[{"k":1},{"k":"k"}]`}},
	{name: "structure inside strings", text: `{"k": "\"k\": {[", "l": "\\ud800"}`, want: values{"k": `"k": {[`, "l": `\ud800`}},
	{name: "deepest allowed", text: `{"k":` + nested(99) + `}`, want: values{"k": nested(99)}},

	{name: "nothing", text: "", refusal: "line 1: the JSON is empty or cut short"},
	{name: "cut short", text: "{\n\"k\": \"" + hidden, refusal: "line 2: the JSON is empty or cut short"},
	{name: "bare word", text: hidden, refusal: "line 1, column 1 of the JSON: expected a JSON value"},
	{name: "not an object", text: `["` + hidden + `"]`, refusal: "the top level of the JSON is not an object"},
	{name: "null", text: "null", refusal: "the top level of the JSON is not an object"},
	{name: "last comma", text: "{\"é\": 1,\n }", refusal: "line 2, column 2 of the JSON: expected a key in double quotes"},
	{name: "line break in a string", text: "{\"é\": \"a\nb\"}", refusal: "line 1, column 9 of the JSON: a line break"},
	{name: "two documents", text: "{} {}", refusal: "line 1, column 4 of the JSON: more text follows"},
	{name: "repeated key", text: `{"` + hidden + `": 1, "` + hidden + `": null}`, refusal: "line 1, column 18 of the JSON: a key is repeated"},
	{name: "repeated in another spelling", text: `{"a": 1, "\u0061" : 2}`, refusal: "line 1, column 10 of the JSON: a key is repeated"},
	{name: "repeated further in", text: `{"a": [{"b": 1, "b": 2}]}`, refusal: "line 1, column 17 of the JSON: a key is repeated"},
	{name: "half a surrogate pair", text: `{"a": "\ud83d` + hidden + `"}`, refusal: `line 1, column 7 of the JSON: a string has a \u escape`},
	{name: "too deep", text: `{"k":` + nested(100) + `}`, refusal: "line 1, column 105 of the JSON: it is nested past the limit of 100 levels"},
	{name: "far too deep", text: `{"k":` + nested(20_000) + `}`, refusal: "line 1, column 10005 of the JSON: it is nested past the limit of 100 levels"},
}

func nested(depth int) string {
	return strings.Repeat("[", depth) + strings.Repeat("]", depth)
}

func TestDecodeDotenv(t *testing.T) { checkCases(t, DecodeDotenv, dotenvCases) }
func TestDecodeJSON(t *testing.T)   { checkCases(t, DecodeJSON, jsonCases) }

func checkCases(t *testing.T, decode Decoder, cases []decodeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			switch got, err := decode(c.text); {
			case c.refusal == "" && (err != nil || !maps.Equal(got, c.want)):
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			case c.refusal != "" && (err == nil || !strings.HasPrefix(err.Error(), c.refusal) || strings.Contains(err.Error(), hidden)):
				t.Errorf("got %q, %v; want the error %q", got, err, c.refusal)
			}
		})
	}
}

func TestSizeLimit(t *testing.T) {
	largest := "K=" + strings.Repeat("x", MaxSize-2)
	if _, err := DecodeDotenv(largest); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := DecodeYAML("K: " + largest[len("K: "):]); err != nil {
		t.Errorf("YAML at the limit: %v", err)
	}
	_, dotenvErr := DecodeDotenv(largest + "x")
	_, jsonErr := DecodeJSON(largest + "x")
	_, yamlErr := DecodeYAML(largest + "x")
	_, propertiesErr := DecodeProperties(largest + "x")
	_, encodeErr := EncodeDotenv(values{"K": largest})
	_, encodePropertiesErr := EncodeProperties(values{"K": largest})
	for _, err := range []error{dotenvErr, jsonErr, yamlErr, propertiesErr, encodeErr, encodePropertiesErr} {
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("past the limit: got %v", err)
		}
	}
}

func TestEncodeDotenv(t *testing.T) {
	got, err := EncodeDotenv(values{"url": "https://a.example/b", "b": "$x y", "a": "it's\n", "empty": ""})
	if want := "a=\"it's\\n\"\nb='$x y'\nempty=\nurl=https://a.example/b\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, bad := range []values{{hidden + " x": "v"}, {"k": hidden + "\x00"}} {
		if _, err := EncodeDotenv(bad); err == nil || strings.Contains(err.Error(), hidden) {
			t.Errorf("%q: got the error %v", bad, err)
		}
	}
}

func TestEnvKeys(t *testing.T) {
	got, err := EnvKeys(values{"db/read-host": "1", "/app/api.key": "2", "2fa": "3", "ALREADY_SO": "4", "café": "5"})
	if want := (values{"DB_READ_HOST": "1", "APP_API_KEY": "2", "_2FA": "3", "ALREADY_SO": "4", "CAF_": "5"}); !maps.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := EnvKeys(values{"a-b": "1", "A/B": "1"}); err == nil || err.Error() != `the keys "A/B" and "a-b" both become A_B` {
		t.Errorf("a collision gave %v", err)
	}
}

func TestFromUTF16(t *testing.T) {
	const text = "K=é😀\r\n"
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		saved, _ := binary.Append(nil, order, utf16.Encode([]rune(byteOrderMark+text)))
		if got := string(FromUTF16(saved)); got != text {
			t.Errorf("%v: got %q", order, got)
		}
	}
	for _, other := range []string{text, "\xff\xfeodd", "\xff\xfe\x00\x00K\x00\x00\x00", "\xff\xfe\x00\xd8K\x00"} {
		if got := string(FromUTF16([]byte(other))); got != other {
			t.Errorf("%q became %q", other, got)
		}
	}
}
