package detect

import (
	"slices"
	"strings"
)

// hint is how strongly a name says that its value is secret.
type hint int

const (
	noHint       hint = iota
	keyHint           // such names often have other uses, so the value must be long and random
	tokenHint         // the value may be a secret's name, so it must not read like one
	passwordHint      // any value will do, except a stand-in or a setting
)

// tellingWords is what a text must have, in any letter case, for one of its names to give a hint.
const tellingWords = "pass pwd pw= pw: _pw otpw ndpw secret token key cred auth salt seed psk hmac pepper bearer _pat verify " +
	"signature webhook hook_url licen cookie _pin stringdata mnemonic encrypt community header referer useragent x- p_x_ " +
	"-p -a -w -k -u user login"

// wordList has a space on each side of each word.
type wordList string

func (l wordList) has(word string) bool {
	return word != "" && strings.Contains(string(l), " "+word+" ")
}

const (
	// A name that ends in one of these says something about a secret, and does not hold it.
	identifierWords wordList = " id ids arn arns identifier fingerprint thumbprint etag tag image digest sha md checksum issuer audience "
	settingWords    wordList = " name host hostname port user username login email region zone engine db database dbname schema " +
		"address domain namespace bucket path version type account project tenant crt cert certificate pub "
	aboutWords wordList = " names ref refs reference file files filename dir url uri endpoint link location source store provider " +
		"hash hashed hashes encrypted enc ciphertext sealed length len ttl expiry expiration expires policy mode method algorithm " +
		"prefix suffix format pattern regex header field label param parameter env var variable selector alias uuid guid uid sid " +
		"revision rev description hint prompt message template stdin sub aud serial command cmd pair ring vault accessor public " +
		"kms chars charset characters alphabet kid contract nonce trace commit build strategy backend scheme "

	// These change nothing after a telling word.
	fillerWords wordList = " value values data string text plain plaintext raw base b hex pem json wo prod production " +
		"staging dev old new current previous primary secondary v content "

	// One of these anywhere in a name rules out a secret.
	harmlessWords wordList = " publishable encrypted hashed sealed existing checksum sha digest fingerprint example dummy fake nopasswd "

	// What comes just before "token", "key" or "secret" often decides.
	harmlessTokens wordList = " creation client request idempotency idempotence continuation next page pagination lock update version " +
		"change sync verification validation dkim grant ownership challenge source resume deduplication consistency "
	harmlessKeys wordList = " partition hash range sort foreign object s cache idempotency site ssh host gpg pgp apt " +
		"recv tag route project row unique dedup deduplication managed lookup state resource blob file artifact bucket code " +
		"correlation record item entity group asset build commit domain shard lock verify verification "
	tokenKeys wordList = " license licence integration routing subscription app application service master signing private auth " +
		"encryption shared account write admin session "
	passwordSecrets wordList = " client jwt session app cookie signing webhook shared hmac consumer auth encryption api nextauth "
	otherPasses     wordList = " proxy fastcgi uwsgi grpc first second two multi render "
	// After one of these, "password" is what a switch or a page is about.
	verbs wordList = " reset forgot rotate require change use allow enable disable generate create manage no ask show hide skip "
	// People use these tokens' names for real secrets, which they write in capitals, and providers use them for bookkeeping.
	variableTokens wordList = " client verification validation sync update source "
)

// name is what a name says of its value.
type name struct {
	hint hint
	// isAbout is true of a name that says what else its value is, such as an ID or a host.
	isAbout bool
	// isFiller is true of a name that says nothing, such as "value".
	isFiller bool
	// holdsSecrets is true of a name such as "passwords", whose entries need no telling names of their own.
	holdsSecrets bool
	// describesEntries is true of a name such as "secret_arns", whose entries are no secrets, whatever their names.
	describesEntries bool
	// takesLogin is true of a name whose value may be "user:password".
	takesLogin bool
	// isHeader is true of the name of an HTTP header, or of a list of them.
	isHeader bool
	// stem is the telling word, qualifier is the one before it, and last is the name's last.
	stem, qualifier, last string
}

// Words splits a name in any style into its words, in lower case and without digits.
func Words(text string) (words []string) {
	for run := range Runs(text, 1, letter) {
		start := 0
		for i := 1; i < len(run); i++ {
			// A word starts at the "P" of both "dbPassword" and "DBPassword".
			startsWord := is(run[i], upper) && (is(run[i-1], lower) || i+2 < len(run) && is(run[i+1], lower))
			if startsWord {
				words, start = append(words, strings.ToLower(run[start:i])), i
			}
		}
		words = append(words, strings.ToLower(run[start:]))
	}
	return words
}

// name remembers its answers, since a state has few names and uses each often.
func (s *Scanner) name(text string) *name {
	const longest, most = 200, 16384
	if len(text) > longest {
		return &name{}
	}
	found, known := s.names[text]
	if !known {
		if len(s.names) == most || s.names == nil {
			s.names = map[string]*name{}
		}
		found = new(readName(text))
		s.names[strings.Clone(text)] = found
	}
	return found
}

func readName(text string) name {
	words := Words(text)
	if len(words) == 0 || isRandomID(text) {
		return name{}
	}
	n := name{last: words[len(words)-1]}
	n.isFiller = fillerWords.has(n.last) || n.last == "default"
	n.takesLogin = isOneOf(n.last, "user", "users", "login", "auth") || isOneOf(text, "-u", "-a")
	// These are the flags that commands most often take a password or a key with.
	if isOneOf(text, "-p", "-P", "-a", "-w", "-k") {
		n.hint, n.stem = keyHint, "flag"
		return n
	}
	n.isAbout = isAboutWord(n.last) || slices.ContainsFunc(words, harmlessWords.has)
	for i, word := range slices.Backward(words) {
		stem, qualifier := tellingStem(word)
		if stem == "" {
			continue
		}
		if qualifier == "" && i > 0 {
			qualifier = words[i-1]
		}
		n.stem, n.qualifier = stem, qualifier
		n.hint = hintOf(stem, qualifier, words[:i]).after(stem, words[:i], words[i+1:])
		if n.last == "token" && variableTokens.has(qualifier) && !has(text, lower) && !slices.Contains(words, "public") {
			n.hint = keyHint
		}
		if slices.ContainsFunc(words, harmlessWords.has) {
			n.hint = noHint
		}
		n.isAbout = n.isAbout || n.hint == noHint
		n.holdsSecrets = n.hint >= tokenHint && strings.HasSuffix(word, "s") && stem != "pass"
		break
	}
	joined := strings.Join(words, "")
	n.isHeader = isCustomHeader(text) || strings.Contains(joined, "header") || strings.HasPrefix(joined, "httpx") ||
		n.last == "referer" || strings.HasSuffix(joined, "useragent")
	// A long random value in a header is there to let a caller in, unless it is an ID or the like.
	if n.isHeader {
		n.isAbout = n.isAbout && !isOneOf(n.last, "header", "value") || strings.HasSuffix(n.last, "id")
	}
	if n.isHeader && n.hint == noHint && !n.isAbout && !strings.HasSuffix(n.last, "headers") {
		n.hint = keyHint
	}
	n.holdsSecrets = n.holdsSecrets || n.isHeader || isOneOf(joined, "stringdata", "secretenv", "envsecret", "secretdata", "basicauth")
	n.describesEntries = joined == "encrypteddata" ||
		isOneOf(n.last, "ids", "arns", "names", "refs", "versions", "checksums", "hashes", "digests", "descriptions")
	return n
}

// IsTelling reports whether a name, such as "cookie_key", says that its value is secret.
func IsTelling(name string) bool {
	return readName(name).hint != noHint
}

func isCustomHeader(name string) bool {
	return len(name) > 2 && name[0]|0x20 == 'x' && name[1] == '-'
}

func isAboutWord(word string) bool {
	return identifierWords.has(word) || settingWords.has(word) || aboutWords.has(word)
}

func isOneOf(word string, choices ...string) bool {
	return slices.Contains(choices, word)
}

// tellingStem returns the telling word that word is or ends in, and what stands before it, as "pg" does in "pgpassword".
func tellingStem(word string) (stem, glued string) {
	const whole wordList = " pat psk pin salt seed hmac pepper bearer auth authorization credential credentials creds signature " +
		"verify webhook hook license licence cookie oauth mnemonic encrypt "
	if whole.has(word) {
		return word, ""
	}
	if isOneOf(word, "bypass", "compass", "surpass", "overpass", "monkey", "turkey", "hotkey") {
		return "", ""
	}
	for stem := range strings.FieldsSeq("password passwd passphrase passcode pass pwd pw secret token key community") {
		for _, ending := range []string{stem, stem + "s"} {
			if glued, found := strings.CutSuffix(word, ending); found {
				return stem, glued
			}
		}
	}
	if word == "masterauth" {
		return "password", "master"
	}
	return "", ""
}

func hintOf(stem, qualifier string, before []string) hint {
	isPublic := slices.Contains(before, "public") || isOneOf(qualifier, "public", "pub")
	switch stem {
	case "password", "passwd", "passphrase", "passcode", "pwd", "psk", "mnemonic", "pass", "pw":
		if stem != "pass" && verbs.has(qualifier) || stem == "pass" && otherPasses.has(qualifier) || slices.Contains(before, "ask") {
			return keyHint
		}
		return passwordHint
	case "secret":
		if passwordSecrets.has(qualifier) {
			return passwordHint
		}
		return tokenHint
	case "token":
		if isPublic || harmlessTokens.has(qualifier) {
			return noHint
		}
		return tokenHint
	case "key":
		switch {
		case isPublic || harmlessKeys.has(qualifier) || slices.Contains(before, "kms") && qualifier != "secret":
			return noHint
		case isOneOf(qualifier, "api", "preshared"):
			return passwordHint
		case qualifier == "secret" || tokenKeys.has(qualifier):
			return tokenHint
		}
	case "credential", "credentials", "creds", "authorization", "bearer", "pat":
		return tokenHint
	case "pin":
		if isOneOf(qualifier, "user", "hsm", "so", "admin") {
			return passwordHint
		}
		return noHint
	}
	// These words tell only in some phrases.
	if stem == "signature" && qualifier != "access" || stem == "community" && !isOneOf(qualifier, "snmp", "ro", "rw") ||
		isOneOf(qualifier+" "+stem, "affinity cookie", "sticky cookie", "random seed", "randomization salt") {
		return noHint
	}
	return keyHint
}

// after weakens a hint by the words that follow the telling one.
func (h hint) after(stem string, before, after []string) hint {
	after = slices.DeleteFunc(slices.Clone(after), fillerWords.has)
	isVault := slices.ContainsFunc(before, func(word string) bool { return isOneOf(word, "vault", "approle", "role") })
	switch {
	case len(after) == 0:
		return h
	case stem == "secret" && len(after) == 1 && after[0] == "id" && isVault && !slices.Contains(before, "key"):
		// Vault's secret ID is a credential, and AWS's is a name.
		return tokenHint
	case isOneOf(stem, "webhook", "hook") && len(after) == 1 && isOneOf(after[0], "url", "uri"):
		return keyHint
	case h <= keyHint || isAboutWord(after[len(after)-1]) && !isOneOf(after[len(after)-1], "db", "database", "user"):
		return noHint
	}
	return h - 1
}
