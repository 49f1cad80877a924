package detect

import (
	"regexp"
	"slices"
	"strings"
)

// wholly returns an expression that a whole text must match in one of several ways.
func wholly(choices ...string) func() *regexp.Regexp {
	return lazily(`^(?:` + strings.Join(choices, "|") + `)$`)
}

const passwordHash = `(?:\$(?:\d[abxy]?|y|apr1|argon2\w+|pbkdf2[\w-]*|scrypt)\$|\{S?SHA\d*\}|SCRAM-SHA-256\$|pbkdf2_sha\d+\$)\S+`

var (
	hashPattern        = wholly(passwordHash)
	placeholderPattern = wholly(
		`[$#%@]?[({]+[\w .:/-]*[)}]+`, `<+[\w .:/#|-]*>+`, `\[+[\w .-]*\]+`, `%\(\w+\)s`, `%[sv]`,
		`%+[\w.]+%+`, `@+[\w.]+@+`, `__\w+__`,
		`#+\w+#+`, `\$+[A-Z_][A-Z_0-9]*`, `\$\d`,
		`[@:](?i:password|pwd|token|secret)`, `[*•.#x-]{3,}`, `X{3,}`, `(?i:redacted)`)
	referencePattern = wholly(
		// A template's or a shell's substitution, anywhere in the value.
		`(?s:.*(?:[$#%]\{[\w!.][^}]*\}|\$\([\w./-]{2,}[ )]|\{\{.*\}\}|<%.*%>|\{% ).*)`,
		"(?s:(?:\\$[({]|\\{\\{|`)[ \\w./-]*(?:[ |(:\\[].*)?)", "`.*`",
		`(?s:\$(?:env:|\.|\$\.)?(?:[A-Z][A-Z_0-9]+|[a-z_]{2,}\d?|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+)(?:[^\w!#%&*+<>?^~@].*)?)`,
		// The address of a secret in a store, or its ciphertext.
		`(?is:(?:arn|vault|ssm|ssm-secure|secrets?|secretsmanager|aws-?sm|awskms|kms|sm|`+
			`env|file|keybase|ref|sha\d+|md5|urn|secureref):.+)`,
		`(?s:(?:@Microsoft\.|ENC[\[(]|\{cipher\}|\$ANSIBLE_VAULT|!(?:Ref|Sub|GetAtt|vault|secret)\b|projects/|alias/|rds!|\[\w+\().*)`,
		`(?:AQI[CD]A|AQEC|Ag[A-D]|CiQA|wc[A-Z]MA)[\w+/=]{100,}`, `[*&][a-z][\w-]*`, `@\{?[a-z]\w+\('.*`,
		// A digest, or a password's hash.
		`sha(?:256|384|512)-\S+`, passwordHash,
		// A path or an address.
		`(?:~|\.\.?|[A-Za-z]:)[/\\].*`, `/[a-z][a-z0-9_.-]*(?:/.*)?`, `[a-z][\w+.:-]*://.*`,
		`.*\.(?:pem|key|json|ya?ml|txt|crt|zip|p12|jks|pub|env)`)
	codePattern = wholly(`(?s:(?:[A-Za-z_][a-z_]+(?:[A-Z][a-z]+)*[.:]*)+[(\[](?:["'$)].*|[a-z_.]+(?:[,)\]].*)?|))`,
		`(?:[A-Z]+|[a-z]+)\(\d+(?:\).*)?`,
		// A call or an index that ends the value.
		`(?:[a-z_]{3}|[a-z]\d*[a-z]{4}|[A-Z]+[a-z]{2,}[A-Z.]|[a-z]+\.)[\w.]*(?:\(|[(\[].*[)\](])`,
		// A regular expression.
		`.*(?:\.\*|\\[wdsS][+*{]|\[\^[^\]]+\][+*{]).*`, `\^.*\$`,
		`.*\[\S*(?:a-[zf]|A-[ZF]|0-9).*`, `(?:\(\?i\))?[\^(]*[\w./-]{3,}(?:\|[\w./-]{3,})+[)$]*`)
	publicPattern = wholly(
		`arn:[\w-]+:\S+`, `/subscriptions/\S+`, `projects/\S+`, // the names of cloud objects
		`A(?:KIA|SIA|IDA|ROA)[A-Z0-9]{16,17}`, `[a-z]+-(?:[0-9a-f]{8}|[0-9a-f]{17})`, // AWS's IDs
		`[a-z]{2}(?:-[a-z]+)+-\d(?:[a-z]|_\w+)?`,                        // a region, a zone or a user pool
		`(?:[\w.+-]+@)?(?:[a-z0-9-]+\.)+[a-z]{2,12}\.?(?::\d+)?`,        // a host or an email address
		`[\d.]+\.\d+(?:[:/]\d+)?`, `\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?`, // an IP address, a version or a time
		`[A-Za-z][\w-]+/v?\d+\.\d\S*`,                  // a user agent
		`[A-Z][a-z]{2}\w+[0-9A-F]{8}-[A-Za-z0-9]{12}`,  // a name that the CDK made
		`[a-z0-9.-]+\.[a-z]{2,}/[a-z0-9/._-]+:[\w.-]+`, // an image
		`0x[0-9a-fA-F]{40}`,                            // an account on a blockchain
		`(?:ssh-|ecdsa-sha2-)\S+ AAAA.*`, `AAAA[BCE][23][NV]\S+`,
		`(?:MIIBIjANBg|MIGfMA0GCS|MFkwEwYHKo|pk_live_|pk_test_|pk\.eyJ|phc_|age1)\S+`, `pub[0-9a-f]{32}`,
		`(?:-----BEGIN [A-Z ]*(?:CERTIFICATE|CERTIFICATE REQUEST|PUBLIC KEY)-----[^-]*-----END [A-Z ]*-----\s*)+`)
	// Unlike publicPattern, this leaves no room for anything beside the keys.
	publicKeysPattern = wholly(`(?:ssh-|ecdsa-sha2-)[\w-]+ AAAA[\w+/]+=*(?: [\w.-]+@[\w.-]+)?\s*`,
		`(?:-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)-----[A-Za-z0-9+/\r\n]+=*\s*-----END [A-Z ]*-----\s*)+`)
	commonPattern = wholly(`[A-Za-z][a-z]{0,10}`, `[A-Z]{1,11}`, `\d{1,15}`, `/[\w./-]*`, `(?i:administrator|change[_-]?me|placeholder)`)
	urlPattern    = lazily(`^[a-z][\w+.:-]*://[^\s/?@]*([/?]\S*)?$`)
)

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
		"local internal inherit custom standard strong weak number integer bool boolean object test notapplicable minutes hours days "
	// A value with spaces and one of these is a sentence.
	proseWords wordList = " the a an is are be to of for in on or and not no by from with your you must if this that it at as use " +
		"enter password secret token key value invalid required "
)

// IsPublic recognises identifiers, addresses, certificates and placeholders.
func IsPublic(text string) bool {
	if all(text, alphanumeric) && len(text) > 21 && !strings.ContainsAny(text[:1], "AMapxX0") {
		return false // Most secrets end here, which is quicker than the expressions.
	}
	if url := urlPattern().FindStringSubmatch(text); url != nil {
		// A webhook's or a signed URL's secret is a long run in its path or query.
		for range Runs(url[1], 20, alphanumeric) {
			return false
		}
		return !strings.Contains(strings.ToLower(url[1]), "password=")
	}
	return text == "" || publicPattern().MatchString(text) || placeholderPattern().MatchString(text)
}

// IsCommon recognises a word, a number or a path, any of which could turn up elsewhere by chance.
func IsCommon(text string) bool {
	return commonPattern().MatchString(text)
}

// isStandIn recognises what is written in a secret's place: a placeholder, a reference, a hash or code that fetches it.
func isStandIn(text string) bool {
	// The commonest are told apart first, which is quicker than the expressions.
	name, isVariable := strings.CutPrefix(text, "${")
	if isVariable && strings.HasSuffix(name, "}") || strings.HasPrefix(text, "$(") && all(text[2:], lower) {
		return true
	}
	return isMadeUp(text) ||
		!all(text, alphanumeric) && (placeholderPattern().MatchString(text) || referencePattern().MatchString(text))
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
	if isDense(text, 16) || all(text, alphanumeric) && isDense(text, 8) {
		return false // A generated value has short words by chance.
	}
	words := Words(text)
	joined := strings.Join(words, "")
	return slices.ContainsFunc(words, standInWords.has) || standInWords.has(joined) ||
		strings.HasPrefix(joined, "your") || strings.HasPrefix(joined, "changeme") || strings.HasPrefix(joined, "tobe")
}
