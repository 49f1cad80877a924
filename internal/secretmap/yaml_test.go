package secretmap

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

var yamlCases = []decodeCase{
	{name: "no entries", text: "{}", want: values{}},
	{name: "scalars as typed", text: "a: 007\nb: off\nc: 2E5\nd: 2031-4-5\ne: 0x1F\nf: 1_000\ng: 1.50\nh: True\n08: .inf", want: values{
		"a": "007", "b": "off", "c": "2E5", "d": "2031-4-5", "e": "0x1F", "f": "1_000", "g": "1.50", "h": "True", "08": ".inf",
	}},
	{name: "nulls", text: "a:\nb: ~\nc: null\nd: 'null'\ne: ''\nf: # to do\ng: !!str null", want: values{"d": "null", "e": "", "g": "null"}},
	{name: "quotes and comments", text: "a: 'x''y\\n' # note\nb: \"x\\ty\"\nc: x#y\nd: x #y", want: values{"a": `x'y\n`, "b": "x\ty", "c": "x#y", "d": "x"}},
	{name: "passwords in quotes", text: "a: '&x:y'\nb: '#x y'\nc: '{x}'\nd: &d ':y'\ne: {f: ~}", want: values{"a": "&x:y", "b": "#x y", "c": "{x}", "d": ":y", "e": `{"f":null}`}},
	{name: "blocks", text: "a: |\n  x\n   y\nb: |-\n  x\nc: >\n  x\n  y\n", want: values{"a": "x\n y\n", "b": "x", "c": "x y\n"}},
	{name: "saved on Windows", text: "\ufeffa: |\r\n  x\r\n  y\r\nb: z\r\n", want: values{"a": "x\ny\n", "b": "z"}},
	{name: "two files joined", text: "\ufeffa: x\n\ufeffb: y\n", want: values{"a": "x", "b": "y"}},
	{name: "document markers", text: "%YAML 1.2\n---\na: x\n...\n---\n# end\n", want: values{"a": "x"}},
	{name: "nesting keeps order and spelling", text: "n:\n  z: [1.0, 007, '2', true, no, ~, <a&b>, !!str 3]\n  a: {}", want: values{"n": `{"z":[1.0,"007","2",true,"no",null,"<a&b>","3"],"a":{}}`}},
	{name: "binary stays base64", text: "a: !!binary /wA=", want: values{"a": "/wA="}},
	{name: "aliases", text: "a: &s x\nb: *s\nc: [*s]\n*s : y", want: values{"a": "x", "b": "x", "c": `["x"]`, "x": "y"}},
	{name: "merges", text: "p: &p {a: 1, b: 1, c: 1}\n<<: [*p, {b: 2, d: 2}]\na: 0\nc: ~\nn: {<<: *p, b: 3}", want: values{
		"p": `{"a":1,"b":1,"c":1}`, "a": "0", "b": "1", "d": "2", "n": `{"a":1,"c":1,"b":3}`,
	}},
	{name: "deepest allowed", text: "k: " + nested(99), want: values{"k": nested(99)}},

	{name: "nothing", text: "# note\n", refusal: "the YAML is empty"},
	{name: "bare word", text: hidden, refusal: "the top level of the YAML is not a mapping"},
	{name: "list", text: "- " + hidden, refusal: "the top level of the YAML is not a mapping"},
	{name: "two documents", text: "a: 1\n\n---\nb: " + hidden, refusal: "line 3: a second document"},
	{name: "repeated key", text: hidden + ": 1\nb: 2\n'" + hidden + "':", refusal: "line 3: a key is repeated"},
	{name: "repeated further in", text: "a:\n- b: 1\n  b: 2", refusal: "line 3: a key is repeated"},
	{name: "password that starts with *", text: "a: 1\nb: *" + hidden, refusal: "line 2: an alias has no anchor"},
	{name: "password that starts with !", text: "a: 1\nb: !" + hidden, refusal: "line 2: a value has a tag"},
	{name: "password that starts with &", text: "a: 1\nb: &" + hidden, refusal: "line 2: an anchor has no value"},
	{name: "password that starts with #", text: "a: 1\nb: #" + hidden + "\nc: 2", refusal: "line 2: a key has only a comment"},
	{name: "password that starts with # and has a comment", text: "a: #" + hidden + " # note", refusal: "line 1: a key has only a comment"},
	{name: "password that starts with & and has a colon", text: "a: 1\nb: &x:" + hidden, refusal: "line 2: an anchor's name runs into"},
	{name: "password that starts with & and has a question mark", text: "a: &x?" + hidden, refusal: "line 1: an anchor's name runs into"},
	{name: "password in braces", text: "a: {" + hidden + "}", refusal: "line 1: a key inside braces has no value"},
	{name: "no space after a colon in braces", text: "{a:" + hidden + ", b: 2}", refusal: "line 1: a key inside braces has no value"},
	{name: "no-break space after a colon", text: "a: 1\nb:\u00a0" + hidden + "\nc: 2", refusal: "line 2: expected key: value, with a plain space"},
	{name: "password that starts with @", text: "a: 1\nb: @" + hidden, refusal: "line 2: a tab indents the line, or a value that starts with @"},
	{name: "Ansible Vault", text: "a: !vault |\n  " + hidden, refusal: "line 1: a value has a tag"},
	{name: "template", text: "a: {{ " + hidden + " }}", refusal: "line 1: a key inside braces has no value"},
	{name: "list as a key", text: "[" + hidden + "]: 1", refusal: "line 1: a key is a mapping or a list"},
	{name: "tab", text: "a: 1\n\tb: " + hidden, refusal: "line 2: a tab indents"},
	{name: "no-break space", text: "a:\n\u00a0\u00a0b: " + hidden, refusal: "line 2: a no-break"},
	{name: "colon in a value", text: "a: 1\nb: x: " + hidden, refusal: "line 2: a colon is out of place"},
	{name: "wrong indentation", text: "a: 1\nb:\n  c: 1\n d: " + hidden, refusal: "line 4 or later: a line is indented wrongly"},
	{name: "open quote", text: "a: 1\nb: '" + hidden + "\nc: 2\n", refusal: "line 2: a value has an opening quote"},
	{name: "open quote on the first line", text: "a: '" + hidden + "\nb: 2\n", refusal: "line 1: a value has an opening quote"},
	{name: "open quote on the last line", text: "a: 1\nb: '" + hidden, refusal: "line 2: a value has an opening quote"},
	{name: "bad escape", text: "a: 1\nb: \"\\q" + hidden + `"`, refusal: "line 2: a backslash"},
	{name: "wrapped without indentation", text: "a: x\n" + hidden + "\nb: 1", refusal: "line 2: expected key: value"},
	{name: "character that the library would fold", text: "a: 1\rb: 'x\u0085" + hidden + "'", refusal: "line 2: it holds a control character"},
	{name: "merge of a scalar", text: "<<: " + hidden, refusal: "line 1: << must merge"},
	{name: "alias inside itself", text: "a: &a {<<: *a}", refusal: "line 1: an alias is inside"},
	{name: "too deep", text: "k: " + nested(100), refusal: "line 1: " + tooDeep},
	{name: "far too deep", text: "k: " + nested(20_000), refusal: "line 1: " + tooDeep},
	{name: "too deep through an alias", text: "a: &a " + nested(99) + "\nb: [*a]", refusal: "line 2: " + tooDeep},
	{name: "alias bomb", text: bomb("[x]", "[%s]"), refusal: "line 8: with each alias written out, it is larger than the limit of 8 MiB"},
	{name: "merge bomb", text: bomb("{}", "{<<: [%s]}"), refusal: "line 8: with each alias written out"},
}

// bomb has 40 lines, each of which refers ten times to the one before.
func bomb(first, others string) string {
	text := "a0: &a0 " + first
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("\na%d: &a%[1]d ", i) + fmt.Sprintf(others, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func TestDecodeYAML(t *testing.T) { checkCases(t, DecodeYAML, yamlCases) }

// JSON is YAML, so the two readers must agree on it.
func TestYAMLReadsJSONAsTheJSONReaderDoes(t *testing.T) {
	text := rapid.OneOf(syntax, rapid.StringMatching(`[ -~é😀]{0,12}`)).Filter(func(text string) bool { return !strings.Contains(text, byteOrderMark) })
	scalar := rapid.OneOf(text.AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	value := rapid.OneOf(scalar, rapid.SliceOfN(scalar, 0, 3).AsAny(), rapid.MapOfN(text, scalar, 0, 3).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		var document strings.Builder
		encoder := json.NewEncoder(&document)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(rapid.MapOfN(text, value, 0, 5).Draw(t, "members"))
		want, _ := DecodeJSON(document.String())
		if got, err := DecodeYAML(document.String()); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s gave %q, %v; want %q", &document, got, err, want)
		}
	})
}

func TestYAMLStringsComeBackExactly(t *testing.T) {
	text := rapid.OneOf(rapid.StringMatching(`[ -~é]{0,12}`), rapid.StringMatching(`([a-z#:'-][ -~]{0,8}\n{0,2}){1,4}`), rapid.SampledFrom([]string{"no", "007", "~", "1e3"}))
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(rapid.StringMatching(`[\w .:#-]{1,6}`), text, 0, 5).Draw(t, "entries")
		written, _ := yaml.Marshal(want)
		for _, saved := range []string{string(written), byteOrderMark + strings.ReplaceAll(string(written), "\n", "\r\n")} {
			if got, err := DecodeYAML(saved); err != nil || !maps.Equal(got, want) {
				t.Fatalf("%q gave %q, %v", saved, got, err)
			}
		}
	})
}

func FuzzYAML(f *testing.F) {
	for _, c := range yamlCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := DecodeYAML(text)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		// The library resolves aliases and merges with code of its own.
		root, _ := parseYAML(strings.TrimPrefix(text, byteOrderMark))
		var theirs map[string]any
		if root.Decode(&theirs) != nil || strings.Contains(text, "!") {
			return
		}
		for key, value := range theirs {
			switch value := value.(type) {
			case string:
				if got[key] != value {
					t.Fatalf("%q is %q; the library has %q", key, got[key], value)
				}
			case []any, map[string]any:
				if !json.Valid([]byte(got[key])) {
					t.Fatalf("%q is %q, which is not JSON", key, got[key])
				}
			}
		}
	})
}
