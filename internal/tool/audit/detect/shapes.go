package detect

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"terraform-provider-mayfly/internal/tool/audit/literal"
)

// sign is a piece of text that makes a place worth a closer look.
type sign struct {
	text string
	// lead is the character that is searched for before a sign of two characters, which alone would slow the whole search.
	lead string
	// look adds the secrets at that place, and returns how far it has searched. It is nil for a telling word.
	look func(s *scan, text string, at int) (end int)
}

// allSigns is built on first use, so that it costs the provider's start nothing.
var allSigns = sync.OnceValues(listSigns)

func listSigns() (signs []sign, set *literal.Set) {
	var texts []string
	addSign := func(text string, look func(*scan, string, int) int) {
		leads := []string{""}
		if len(text) == 2 {
			leads = strings.Split(" \n\"'=,:", "")
		}
		for _, lead := range leads {
			signs, texts = append(signs, sign{text, lead, look}), append(texts, lead+text)
		}
	}
	addSign("-----BEGIN ", (*scan).privateKey)
	addSign("://", (*scan).urlLogin)
	addSign("Basic ", (*scan).basicLogin)
	addSign("basic ", (*scan).basicLogin)
	add := func(formats []format, look func(f format, sign string) func(*scan, string, int) int) {
		for _, f := range formats {
			for text := range strings.SplitSeq(f.signs, "|") {
				addSign(text, look(f, text))
			}
		}
	}
	add(prefixed(), lookAfterPrefix)
	add(embedded(), lookAlongLine(isToken, true))
	add(logins(), lookAlongLine(isLoginPassword, true))
	add(commands(), lookAlongLine(isArgumentPassword, false))
	add(giveaways(), lookAlongLine(isToken, false))
	for word := range strings.FieldsSeq(tellingWords) {
		addSign(word, nil)
	}
	return signs, literal.NewFolded(texts)
}

// shapes adds the secrets that text gives away by their form, and returns the offsets of its telling words.
func (s *scan) shapes(text string) (telling []int) {
	signs, set := allSigns()
	// No sign is looked at twice in the same stretch, which keeps the work linear.
	var searched map[int]int
	found := func(i, at int) {
		sign := signs[i]
		switch at += len(sign.lead); {
		case sign.look == nil:
			telling = append(telling, at)
		case strings.HasPrefix(text[at:], sign.text) && at >= searched[i]:
			if end := sign.look(s, text, at); end > at {
				if searched == nil {
					searched = map[int]int{}
				}
				searched[i] = end
			}
		}
	}
	set.Each(text, found)
	set.Each(" "+text[:2], func(i, _ int) { found(i, -len(signs[i].lead)) }) // The start of the text counts as a lead.
	for at := 0; strings.Contains(text[at:], "@"); at++ {
		at += strings.IndexByte(text[at:], '@')
		s.bareLogin(text, at)
	}
	slices.Sort(telling)
	return telling
}

// lazily compiles an expression when it is first needed, so that it costs the provider's start nothing.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// secretOf returns a match's last group that matched, or else all of it.
func secretOf(groups []string) string {
	for _, group := range slices.Backward(groups) {
		if group != "" {
			return group
		}
	}
	return ""
}

func lookAfterPrefix(f format, prefix string) func(*scan, string, int) int {
	pattern := lazily(`^` + regexp.QuoteMeta(prefix) + f.pattern)
	return func(s *scan, text string, at int) int {
		const longest = 8192
		if at > 0 && is(text[at-1], alphanumeric) {
			return at
		}
		groups := pattern().FindStringSubmatch(text[at:min(at+longest, len(text))])
		if groups == nil {
			return at + span(text[at:], base64Any)
		}
		secret := strings.TrimRight(secretOf(groups), "\"' \t\r\n,;&<)")
		rest := strings.TrimPrefix(secret, prefix)
		isTooPlainToJudge := len(rest) < 12 || all(strings.ReplaceAll(rest, "-", ""), Hex)
		s.add(Clue{secret, true}, isToken(rest) || isTooPlainToJudge && !isMadeUp(rest))
		return at + len(groups[0])
	}
}

func lookAlongLine(isSecret func(string) bool, isShape bool) func(format, string) func(*scan, string, int) int {
	return func(f format, _ string) func(*scan, string, int) int {
		pattern := lazily(f.pattern)
		return func(s *scan, text string, at int) int {
			const reach = 1024
			before, after := text[max(at-reach, 0):at], text[at:min(at+2*reach, len(text))]
			after, _, _ = strings.Cut(after, "\n")
			start := at - len(before) + strings.LastIndexByte(before, '\n') + 1
			for _, groups := range pattern().FindAllStringSubmatch(text[start:at+len(after)], -1) {
				s.add(Clue{secretOf(groups), isShape}, isSecret(secretOf(groups)))
			}
			return at + min(len(after), reach)
		}
	}
}

// isToken tells a real token from one in documentation, and from a name that happens to start like one.
func isToken(text string) bool {
	return (isDense(text, 12) || IsUUID(text)) && !isMadeUp(text)
}

func isLoginPassword(text string) bool {
	return text != "" && !isStandIn(text) && !isOneOf(text, "PASSWORD", "PASS", "TOKEN", "x-oauth-basic")
}

func isArgumentPassword(text string) bool {
	return len(text) >= 4 && !isStandIn(text) && (isDense(text, 12) || couldBePassword(text))
}

// privateKeyPattern allows for headers, such as Proc-Type, between the first line and the key.
var privateKeyPattern = lazily(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----\s*(?:[\w-]+: .*\s+)*([A-Za-z0-9+/]{16,})`)

func (s *scan) privateKey(text string, at int) int {
	const longestStart = 4096
	if key := privateKeyPattern().FindStringSubmatch(text[at:min(at+longestStart, len(text))]); key != nil {
		// The first line is what a copy keeps when it is indented, but all keys in OpenSSH's format start alike.
		line := key[1]
		if strings.Contains(key[0], "OPENSSH") || len(line) < 64 {
			line = ""
		}
		s.add(Clue{line, true}, true)
	}
	return at
}

func (s *scan) urlLogin(text string, at int) int {
	const longest = 2048
	rest := text[at+len("://") : min(at+longest, len(text))]
	// Most URLs have no login, and show it at their first slash.
	if size := span(rest, inName); size == len(rest) || strings.Contains(rest[:size], "/") {
		return at
	}
	authority := authorityOf(rest)
	end := strings.LastIndexByte(authority, '@')
	if end < 0 {
		return at
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	host, afterPort := authority[end+1:], password[span(password, digit):]
	isPortAndQuery := afterPort != password && strings.IndexAny(afterPort, "/?#,;") == 0
	switch {
	case host == "" || strings.ContainsAny(user, `/?#'\,`) || isPortAndQuery:
	case strings.HasPrefix(host, "sha256:"): // This is an image with its digest.
	case isOneOf(user, "user", "username") && isOneOf(password, "pass", "password"): // This is how manuals write it.
	case isLoginPassword(password):
		s.add(Clue{password, true}, true)
		if plain, err := url.PathUnescape(password); err == nil && plain != password {
			s.add(Clue{plain, true}, true)
		}
	case strings.HasSuffix(text[:at], "https") && len(user) >= 20:
		// Git hosts take a token in place of a user. Sentry's key is public, and has a project's number after it.
		s.add(Clue{user, true}, isToken(user) && !IsUUID(user) && span(strings.TrimPrefix(rest[len(authority):], "/"), digit) == 0)
	}
	return at
}

// bareLogin looks at "user:password@host" with no scheme before it, and at Oracle's "user/password@host:port".
func (s *scan) bareLogin(text string, at int) {
	const longest = 256
	before, after := text[max(at-longest, 0):at], text[at+1:min(at+longest, len(text))]
	login := before[strings.LastIndexAny(before, " \t\n\"'=,")+1:]
	host := after[:span(after, inName)]
	port, hasPort := strings.CutPrefix(after[len(host):], ":")
	hasPort = hasPort && span(port, digit) > 0
	user, password, found := strings.Cut(login, ":")
	if !found && hasPort {
		user, password, _ = strings.Cut(login, "/")
	}
	// An image with its digest has this form too, and so has an email address after its kind.
	isAddress := isOneOf(user, "mailto", "sip", "user", "group", "serviceAccount") && !hasPort && !has(password, upper)
	isLogin := all(user, inName) && !strings.Contains(password, ":") && !strings.HasPrefix(password, "//")
	if isLogin && host != "" && host != "sha256" && !isAddress {
		s.add(Clue{Text: password}, (isDense(password, 12) || hasPort && looksChosen(password)) && isLoginPassword(password))
	}
}

// authorityOf cuts a URL before its path. A slash before any "@" may be part of a generated password that nobody escaped.
func authorityOf(rest string) string {
	rest = upTo(rest, " \t\r\n\"\\")
	login, _, _ := strings.Cut(rest, "@")
	_, password, _ := strings.Cut(login, ":")
	if strings.Contains(login, "/") && !isDense(password, 16) {
		return ""
	}
	return login + upTo(rest[len(login):], "/,;'")
}

func (s *scan) basicLogin(text string, at int) int {
	encoded := text[at+len("Basic "):]
	encoded = encoded[:span(encoded, Base64)]
	if decoded, _ := base64.RawStdEncoding.DecodeString(encoded); len(encoded) >= 8 && all(string(decoded), printable) {
		user, password, isLogin := strings.Cut(string(decoded), ":")
		if password == "" && isToken(user) {
			password = user // Some services take an API key as the user.
		}
		s.add(Clue{password, true}, isLogin && isLoginPassword(password))
	}
	return at
}
