package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type expressions struct {
	placeholder, reference, code, public, common, url *regexp.Regexp
}

// patterns are compiled on first use, so that they cost the provider's start nothing.
var patterns = sync.OnceValue(compilePatterns)

func compilePatterns() *expressions {
	oneOf := func(choices ...string) *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(choices, "|") + `)$`)
	}
	return &expressions{
		placeholder: oneOf(
			`[$#%@]?[({]+[\w .:/-]*[)}]+`, `<+[\w .:/#|-]*>+`, `\[+[\w .-]*\]+`, `%\(\w+\)s`, `%[sv]`, `%+[\w.]+%+`, `@+[\w.]+@+`, `__\w+__`,
			`#+\w+#+`, `\$+[A-Z_][A-Z_0-9]*`, `\$\d`,
			`[@:](?i:password|pwd|token|secret)`, `[*•.#x-]{3,}`, `X{3,}`, `(?i:redacted)`),
		reference: oneOf(
			// A template's or a shell's substitution, anywhere in the value.
			`(?s:.*(?:[$#%]\{[\w!.][^}]*\}|\$\([\w./-]{2,}[ )]|\{\{.*\}\}|<%.*%>|\{% ).*)`, "(?s:(?:\\$[({]|\\{\\{|`)[ \\w./-]*(?:[ |(:\\[].*)?)", "`.*`",
			`(?s:\$(?:env:|\.|\$\.)?(?:[A-Z][A-Z_0-9]+|[a-z_]{2,}\d?|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+)(?:[^\w!#%&*+<>?^~@].*)?)`,
			// The address of a secret in a store, or its ciphertext.
			`(?is:(?:arn|vault|ssm|ssm-secure|secrets?|secretsmanager|aws-?sm|awskms|kms|sm|env|file|keybase|ref|sha\d+|md5|urn|secureref):.+)`,
			`(?s:(?:@Microsoft\.|ENC[\[(]|\{cipher\}|\$ANSIBLE_VAULT|!(?:Ref|Sub|GetAtt|vault|secret)\b|projects/|alias/|rds!|\[\w+\().*)`,
			`(?:AQI[CD]A|AQEC|Ag[A-D]|CiQA|wc[A-Z]MA)[\w+/=]{100,}`, `[*&][a-z][\w-]*`,
			// A password's hash.
			`(?:\$(?:\d[abxy]?|y|apr1|argon2\w+|pbkdf2[\w-]*|scrypt)\$|\{S?SHA\d*\}|SCRAM-SHA-256\$|pbkdf2_sha\d+\$)\S+`,
			// A path or an address.
			`(?:~|\.\.?|[A-Za-z]:)[/\\].*`, `/[a-z][a-z0-9_.-]*(?:/.*)?`, `[a-z][\w+.:-]*://.*`, `.*\.(?:pem|key|json|ya?ml|txt|crt|zip|p12|jks|pub|env)`),
		code: oneOf(`(?s:(?:[A-Za-z_][a-z_]+(?:[A-Z][a-z]+)*[.:]*)+[(\[](?:["'$)].*|[a-z_.]+(?:[,)\]].*)?|))`,
			`[A-Z]+\(\d+(?:\).*)?`, `.*\.\*.*`, `\^.*\$`),
		public: oneOf(
			`arn:[\w-]+:\S+`, `/subscriptions/\S+`, `projects/\S+`, // the names of cloud objects
			`A(?:KIA|SIA|IDA|ROA)[A-Z0-9]{16,17}`, `[a-z]+-(?:[0-9a-f]{8}|[0-9a-f]{17})`, // AWS's IDs
			`[a-z]{2}(?:-[a-z]+)+-\d(?:[a-z]|_\w+)?`,                        // a region, a zone or a user pool
			`(?:[\w.+-]+@)?(?:[a-z0-9-]+\.)+[a-z]{2,12}\.?(?::\d+)?`,        // a host or an email address
			`[\d.]+\.\d+(?:[:/]\d+)?`, `\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?`, // an IP address, a version or a time
			`0x[0-9a-fA-F]{40}`, // an account on a blockchain
			`(?:ssh-|ecdsa-sha2-)\S+ AAAA.*`, `AAAA[BCE][23][NV]\S+`, `(?:MIIBIjANBg|MIGfMA0GCS|MFkwEwYHKo|pk_live_|pk_test_|pk\.eyJ|phc_|age1)\S+`,
			`(?:-----BEGIN [A-Z ]*(?:CERTIFICATE|CERTIFICATE REQUEST|PUBLIC KEY)-----[^-]*-----END [A-Z ]*-----\s*)+`),
		common: oneOf(`[A-Za-z][a-z]{0,10}`, `[A-Z]{1,11}`, `\d{1,15}`, `/[\w./-]*`, `(?i:administrator|change[_-]?me|placeholder)`),
		url:    regexp.MustCompile(`^[a-z][\w+.:-]*://[^\s/?@]*([/?]\S*)?$`),
	}
}

const (
	// A value with one of these words stands in for a secret.
	standInWords wordList = " changeme changeit changethis replaceme replace replaced placeholder redacted example dummy sample fake " +
		"your todo tbd fixme setme notset unset unused notused here insert masked removed omitted ignored overridden " +
		"set by via see from not managed provided injected stored later manually "
	// A value that is one of these is a setting, however telling its name.
	settingValues wordList = " true false yes no on off none null nil undefined empty unknown enabled disabled enable disable required " +
		"optional auto automatic default random generate generated managed external manual secret secrets password passwd pass token " +
		"string text str securestring hidden sensitive prompt always never rotated allow deny include exclude basic bearer plain " +
		"plaintext bcrypt scram sha md scramsha apikey header query cookie oauth iam vault ssm secretsmanager file env value data " +
		"local internal inherit custom standard strong weak number integer boolean object test notapplicable minutes hours days "
	// A value with spaces and one of these is a sentence.
	proseWords wordList = " the a an is are be to of for in on or and not no by from with your you must if this that it at as use " +
		"enter password secret token key value invalid required "
)

// IsPublic recognises identifiers, addresses, certificates and placeholders.
func IsPublic(text string) bool {
	if all(text, alphanumeric) && len(text) > 21 && !strings.ContainsAny(text[:1], "AMaxX0") {
		return false // Most secrets end here, which is quicker than the expressions.
	}
	if url := patterns().url.FindStringSubmatch(text); url != nil {
		// A webhook's or a signed URL's secret is a long run in its path or query.
		for range Runs(url[1], 20, alphanumeric) {
			return false
		}
		return !strings.Contains(strings.ToLower(url[1]), "password=")
	}
	return text == "" || patterns().public.MatchString(text) || patterns().placeholder.MatchString(text)
}

// IsCommon recognises a word, a number or a path, any of which could turn up elsewhere by chance.
func IsCommon(text string) bool {
	return patterns().common.MatchString(text)
}

// isStandIn recognises what is written in a secret's place: a placeholder, a reference, a hash or code that fetches it.
func isStandIn(text string) bool {
	// The commonest are told apart first, which is quicker than the expressions.
	name, isVariable := strings.CutPrefix(text, "${")
	if isVariable && strings.HasSuffix(name, "}") || strings.HasPrefix(text, "$(") && all(text[2:], lower) {
		return true
	}
	return isMadeUp(text) || !all(text, alphanumeric) && (patterns().placeholder.MatchString(text) || patterns().reference.MatchString(text))
}

// isMadeUp recognises the values of documentation and templates.
func isMadeUp(text string) bool {
	folded := strings.ToLower(text)
	for _, sign := range []string{"xxxxx", "****", "example", "changeme", "placeholder", "000000000000", "abcdefghij"} {
		if strings.Contains(folded, sign) {
			return true
		}
	}
	if len(text) > 2 && strings.Trim(text, text[:1]+"-") == "" {
		return true
	}
	words := Words(text)
	joined := strings.Join(words, "")
	isGenerated := isDense(text, 16) || all(text, alphanumeric) && isDense(text, 8)
	return !isGenerated && (slices.ContainsFunc(words, standInWords.has) || standInWords.has(joined) ||
		strings.HasPrefix(joined, "your") || strings.HasPrefix(joined, "changeme") || strings.HasPrefix(joined, "tobe"))
}

// Label is where a value stands.
type Label struct {
	// Name is the name that best says what the value is, and Parent is the name of what holds that.
	Name, Parent string
	// Loose is true where the syntax does not prove that the name is the value's, as in "token abc".
	Loose bool
	// isPaired is true where Name comes from a member beside the value, as in {"name": "ci", "value": "..."}.
	isPaired bool
}

// reading returns what a label says of its value.
func (s *Scanner) reading(l Label) name {
	n := s.name(l.Name)
	switch {
	case n.stem == "key" && n.qualifier == "" && l.Parent != "":
		return *s.name(l.Parent + "_" + l.Name)
	case n.hint != noHint || n.isAbout:
	case s.parentName(l.Parent).holdsSecrets || l.isPaired && l.Name != "" && s.parentName(l.Parent).hint >= tokenHint:
		return name{hint: keyHint}
	}
	return *n
}

func (s *Scanner) tells(l Label) bool {
	return s.reading(l).hint != noHint
}

// Judge reports whether a value is a secret by the name that it stands under.
func (s *Scanner) Judge(l Label, value string) (Clue, bool) {
	const shortest, longest = 4, 16 << 10
	if len(value) < shortest || len(value) > longest || l.Name == "" {
		return Clue{}, false
	}
	n := s.reading(l)
	if n.hint == noHint || strings.HasPrefix(value, "arn:") {
		return Clue{}, false
	}
	value = withoutScheme(strings.Trim(strings.TrimSpace(value), `'"`))
	if decoded := strings.TrimSpace(DecodeText(value)); decoded != "" {
		// Docker keeps a login as base64 of "user:password".
		if _, password, found := strings.Cut(decoded, ":"); found && n.stem == "auth" {
			return Clue{password, true}, isLoginPassword(password)
		}
		if strings.Contains(decoded, "\n") || strings.HasPrefix(decoded, "{") {
			return Clue{}, false // A document is searched for what it holds.
		}
		// Nobody encodes a name or a setting under such a name.
		value, n.hint = decoded, min(n.hint+1, passwordHint)
	}
	if isOneOf(n.stem, "webhook", "hook") {
		return Clue{Text: value}, isSecretURL(value)
	}
	if isOneOf(l.Parent, "tags", "tags_all", "labels", "annotations", "triggers", "keepers") {
		if l.Loose = true; all(value, Hex) && slices.Contains([]int{32, 40, 64, 128}, len(value)) && l.Parent != "tags" {
			return Clue{}, false // Digests are put here to make a change show.
		}
	}
	return Clue{Text: value}, len(value) >= shortest && n.bearsOut(value, l.Loose) && !isStandIn(value) && !n.isPublic(value)
}

// withoutScheme removes the word that comes before a credential in an Authorization header.
func withoutScheme(value string) string {
	const schemes wordList = " bearer basic token apikey api-key key ssws splunk geniekey bot oauth "
	if scheme, rest, found := strings.Cut(value, " "); found && schemes.has(strings.ToLower(scheme)) {
		return rest
	}
	return value
}

func (n name) bearsOut(value string, isLoose bool) bool {
	switch {
	case IsUUID(value):
		// A cloud's own keys are named by UUIDs.
		isKeysName := n.stem == "key" && isOneOf(n.qualifier, "encryption", "master", "signing", "crypto", "customer", "data", "key")
		return !isKeysName && (n.hint > keyHint || n.stem == "key" && n.qualifier != "")
	case all(value, digit):
		return len(value) >= 20 && n.hint > keyHint || len(value) >= 6 && n.hint == passwordHint && n.stem != "key" && !isLoose
	case n.hint == keyHint:
		// An access key is usually the public half of a pair, and a bare key of 40 digits is GnuPG's fingerprint.
		isID := n.qualifier == "access" && len(value) < 32 || n.qualifier == "" && n.stem == "key" && len(value) == 40 && all(value, Hex)
		return !isID && isDense(value, 16) && !isCode(value)
	case n.hint == tokenHint || isLoose:
		// A secret's own name can have a digit too.
		mayBeName := n.hint == tokenHint && (n.stem == "secret" || isLoose) && !hasSymbols(value) && !isNoise(value[:span(value, alphanumeric)])
		return (isDense(value, 12) || looksChosen(value) && !mayBeName) && !isCode(value)
	case isOneOf(n.stem, "secret", "key") && !has(value, digit) && strings.Count(value, "-") == 1 && !has(value, upper):
		return isDense(value, 12) // Two words, such as "oidc-client", name a Secret.
	}
	return isDense(value, 16) || couldBePassword(value)
}

// isPublic spares a password such as "P@ss.word", which only looks like an email address.
func (n name) isPublic(value string) bool {
	return IsPublic(value) && (n.hint < passwordHint || !strings.Contains(value, "@") || !has(value, upper))
}

func isCode(value string) bool {
	return strings.ContainsAny(value, "([*^") && patterns().code.MatchString(value)
}

// couldBePassword accepts even a weak password, but no setting, sentence, code or name of something else.
func couldBePassword(value string) bool {
	words := Words(value)
	switch {
	case len(words) == 0:
		return len(value) >= 6 && all(value, digit)
	case strings.Contains(value, "\n") || strings.HasPrefix(value, "-") && !has(value, digit) || isCode(value):
		return false
	case strings.Contains(value, " "):
		return !slices.ContainsFunc(words, proseWords.has) && !strings.ContainsAny(value, `=:,"'|`)
	case hasSymbols(value):
		return true
	case all(value, alphanumeric) && has(value, digit):
		return len(value) >= 6 && !isOneOf(strings.Join(words, ""), "sha", "argon", "argonid", "pbkdf", "oauth", "base", "aes")
	case settingValues.has(strings.Join(words, "")):
		return false
	}
	// The name of a variable, a Secret or a parameter has several words, and says what it names.
	names := func(word string) bool {
		stem, glued := tellingStem(word)
		return stem != "" && (glued == "" || len(words) == 1 && all(value, upper)) || isOneOf(word, "ssm", "parameter", "iam", "kms", "env")
	}
	isName := slices.ContainsFunc(words, names) || strings.ContainsAny(value, "/.:") || strings.Contains(value, "_") && !has(value, lower)
	return !isName || !isPlain(value) || isOneOf(words[0], "super", "very", "top")
}

// isPlain reports whether a value is words, with no generated or disguised part.
func isPlain(value string) bool {
	for run := range Runs(value, 6, alphanumeric) {
		if isNoise(run) && has(run, digit) {
			return false
		}
	}
	return true
}

// isSecretURL reports whether a URL's path or query has a generated part, which is what lets a caller in.
func isSecretURL(value string) bool {
	url := patterns().url.FindStringSubmatch(value)
	if url == nil || isMadeUp(url[1]) {
		return false
	}
	parts := strings.FieldsFunc(url[1], func(r rune) bool { return strings.ContainsRune("/?&=@", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return isDense(part, 20) })
}
