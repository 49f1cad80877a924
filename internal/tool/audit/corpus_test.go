package audit

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// sample is one case of the corpus: a resource with no marks.
type sample struct {
	kind       string
	attributes any
}

// readCorpus reads a file of cases. The first lines of testdata/secrets.yaml explain its form.
func readCorpus(t *testing.T, name string) (samples []sample) {
	t.Helper()
	var corpus struct {
		Env       []map[string]string
		Texts     []string
		Resources []map[string]any
	}
	text, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = yaml.Unmarshal(text, &corpus)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, variables := range corpus.Env {
		samples = append(samples, sample{"aws_lambda_function", map[string]any{"environment": []any{map[string]any{"variables": variables}}}})
	}
	for _, text := range corpus.Texts {
		samples = append(samples, sample{"aws_instance", map[string]any{"user_data": text}})
	}
	for _, one := range corpus.Resources {
		for kind, attributes := range one {
			samples = append(samples, sample{kind, attributes})
		}
	}
	return samples
}

var (
	randomPart  = regexp.MustCompile(`<([a-z]*)(\d+)>`)
	encodedPart = regexp.MustCompile(`«[^«»]*»`)
)

// fill makes a template's random parts, so that the repository holds nothing that looks like a token.
func fill(template string, random *rand.Rand) string {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphabets := map[string]string{
		"": digits + lower + upper, "hex": digits + "abcdef", "digits": digits, "lower": digits + lower, "upper": digits + upper,
		"letters": lower + upper, "base": digits + lower + upper + "+/", "url": digits + lower + upper + "-_",
		"symbols": digits + lower + upper + "!#$%&*()-_=+[]{}<>:?",
	}
	text := strings.ReplaceAll(template, "<uuid>", "<hex8>-<hex4>-<hex4>-<hex4>-<hex12>")
	text = randomPart.ReplaceAllStringFunc(text, func(part string) string {
		groups := randomPart.FindStringSubmatch(part)
		size, _ := strconv.Atoi(groups[2])
		made := make([]byte, size)
		for i := range made {
			made[i] = alphabets[groups[1]][random.IntN(len(alphabets[groups[1]]))]
		}
		return string(made)
	})
	for encodedPart.MatchString(text) {
		text = encodedPart.ReplaceAllStringFunc(text, func(part string) string {
			return base64.StdEncoding.EncodeToString([]byte(strings.Trim(part, "«»")))
		})
	}
	return text
}

func fillAll(value any, random *rand.Rand) any {
	switch value := value.(type) {
	case string:
		return fill(value, random)
	case []any:
		for i := range value {
			value[i] = fillAll(value[i], random)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = fillAll(value[key], random)
		}
	}
	return value
}

// drawn returns the state of a sample, with its random parts drawn from a seed.
func (s sample) drawn(seed uint64) string {
	var attributes any
	template, _ := json.Marshal(s.attributes)
	_ = json.Unmarshal(template, &attributes)
	filled, _ := json.Marshal(fillAll(attributes, rand.New(rand.NewPCG(seed, 0)))) //nolint:gosec // A test must repeat.
	return state(resource(s.kind+".it", string(filled)))
}

// rateOf returns the percentage of a file's cases that are reported, each drawn five times, and logs those that go wrong.
func rateOf(t *testing.T, name string, want int) float64 {
	t.Helper()
	const draws = 5
	samples, reported := readCorpus(t, name), 0
	for i, s := range samples {
		wrong, example := 0, ""
		for draw := range draws {
			document := s.drawn(uint64(i*draws + draw))
			got := runOn(document)
			if got.code == Found {
				reported++
			}
			if got.code != want {
				wrong, example = wrong+1, document
			}
		}
		if wrong > 0 {
			_, attributes, _ := strings.Cut(example, `"attributes": `)
			t.Logf("wrong %d times in %d: %s %s", wrong, draws, s.kind, attributes)
		}
	}
	rate := 100 * float64(reported) / float64(draws*len(samples))
	t.Logf("%s: %.1f%% of %d cases are reported", name, rate, len(samples))
	return rate
}

// The guide states both rates. Run with -v to see them, and the cases that go wrong.
func TestCorpus(t *testing.T) {
	if rate := rateOf(t, "secrets.yaml", Found); rate < 98 {
		t.Errorf("only %.1f%% of the secrets are found", rate)
	}
	if rate := rateOf(t, "lookalikes.yaml", Clean); rate > 1 {
		t.Errorf("%.1f%% of the look-alikes are reported", rate)
	}
}
