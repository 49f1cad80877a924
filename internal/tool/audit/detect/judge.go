package detect

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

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
	case l.Parent == "":
	case n.hint != noHint && s.name(l.Parent).describesEntries:
		return name{}
	case n.stem == "key" && n.qualifier == "":
		return *s.name(l.Parent + "_" + l.Name)
	case n.hint == noHint && !n.isAbout:
		if parent := s.name(l.Parent); parent.holdsSecrets || l.isPaired && l.Name != "" && parent.hint >= tokenHint {
			return name{hint: keyHint, isHeader: parent.isHeader && !strings.HasSuffix(n.last, "id")}
		}
	}
	return *n
}

func (s *Scanner) tells(l Label) bool {
	n := s.reading(l)
	return n.hint != noHint || n.takesLogin
}

// Judge reports whether a value is a secret by the name that it stands under.
func (s *Scanner) Judge(l Label, value string) (Clue, bool) {
	const shortest, longest = 4, 16 << 10
	if len(value) < shortest || len(value) > longest || l.Name == "" {
		return Clue{}, false
	}
	n := s.reading(l)
	if n.takesLogin {
		user, password, _ := strings.Cut(upTo(value, ", "), ":")
		if all(user, inName) && (isGeneratedWord(password) || looksChosen(password) && !IsPublic(password) && hasSymbols(password)) {
			return Clue{Text: password}, !isStandIn(password) && !isStandIn(value)
		}
	}
	if n.hint == noHint || strings.HasPrefix(value, "arn:") || value[0] == '$' && isStandIn(value) {
		return Clue{}, false
	}
	value = withoutScheme(strings.Trim(strings.TrimSpace(value), `'"`))
	if n.stem == "cookie" {
		value = upTo(value, ";")
	}
	if inner, isAnchored := strings.CutPrefix(value, "^"); isAnchored && l.Loose {
		value = strings.TrimSuffix(inner, "$") // A rule may match a secret with a regular expression.
	}
	if strings.HasPrefix(value, "{") && jsontree.Parse(value).Kind == jsontree.Object {
		clue, found := s.generatedMember(value, false)
		return clue, found && n.hint > keyHint
	}
	if decoded := strings.TrimSpace(DecodeText(value)); decoded != "" {
		if strings.Contains(decoded, "\n") || strings.ContainsAny(decoded[:1], "{[") {
			return s.generatedMember(decoded, n.hint > keyHint)
		}
		// Docker keeps a login as base64 of "user:password".
		if _, password, found := strings.Cut(decoded, ":"); found && n.stem == "auth" {
			return Clue{password, true}, isLoginPassword(password)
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

// generatedMember finds the secret of a token that is a document, whose members often have names of one letter.
func (s *Scanner) generatedMember(document string, mayBeUUID bool) (clue Clue, found bool) {
	Pairs(document, func(l Label, value string) {
		value = strings.TrimSpace(cmp.Or(DecodeText(value), value))
		isGenerated := isDense(value, 12) && !IsUUID(value) || mayBeUUID && IsUUID(value)
		if !found && isGenerated && !s.name(l.Name).isAbout && !IsPublic(value) && !isStandIn(value) {
			clue, found = Clue{Text: value}, true
		}
	})
	return clue, found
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
	case n.stem == "flag":
		return isGeneratedWord(value)
	case IsUUID(value):
		// A cloud's own keys are named by UUIDs.
		isKeysName := n.stem == "key" && isOneOf(n.qualifier, "encryption", "master", "signing", "crypto", "customer", "data", "key")
		return !isKeysName && (n.hint > keyHint || n.isHeader || n.stem == "key" && n.qualifier != "")
	case all(value, digit):
		return len(value) >= 20 && n.hint > keyHint || len(value) >= 6 && n.hint == passwordHint && n.stem != "key" && !isLoose
	case n.hint == keyHint:
		// An access key is usually the public half of a pair, and a bare key of 40 digits is GnuPG's fingerprint.
		isID := n.qualifier == "access" && len(value) < 32 || n.qualifier == "" && n.stem == "key" && len(value) == 40 && all(value, Hex)
		return !isID && isDense(value, 16) && !isCode(value)
	case n.hint == tokenHint || isLoose:
		// A secret's own name can have a digit too.
		isWords := !hasSymbols(value) && !isNoise(value[:span(value, alphanumeric)])
		mayBeName := isWords && n.hint == tokenHint && (n.stem == "secret" || isLoose)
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
	return strings.ContainsAny(value, `([*^|\`) && codePattern().MatchString(value)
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
		isCaption := is(value[0], upper) && len(words) < 4 && !has(value, digit) && !hasSymbols(value)
		return !isCaption && !slices.ContainsFunc(words, proseWords.has) && !strings.ContainsAny(value, `=:,"'|`)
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
	url := urlPattern().FindStringSubmatch(value)
	if url == nil || isMadeUp(url[1]) {
		return false
	}
	parts := strings.FieldsFunc(url[1], func(r rune) bool { return strings.ContainsRune("/?&=@", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return isDense(part, 20) })
}
