package audit

import (
	"regexp"
	"strings"
	"sync"
)

type regexps struct {
	quoted, plainName, word                 *regexp.Regexp
	privateKey, urlLogin, placeholder, pair *regexp.Regexp
	public, common, url, uuid               *regexp.Regexp
}

// patterns are compiled on first use, so that they cost the provider's start nothing.
var patterns = sync.OnceValue(compilePatterns)

func compilePatterns() *regexps {
	oneOf := func(choices ...string) *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(choices, "|") + `)$`)
	}
	return &regexps{
		quoted:    regexp.MustCompile(`"(?:[^"\\]|\\.)*"`),
		plainName: oneOf(`[A-Za-z_][\w-]*`, `\([a-z_]+\)`),
		word:      regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`),

		// Headers such as Proc-Type may come between the first line and the key.
		privateKey: regexp.MustCompile(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----\s*(?:[\w-]+: .*\s+)*([A-Za-z0-9+/]{16,})`),
		urlLogin:   regexp.MustCompile(`^://[^\s/?#:"'\\,]*:([^\s/"\\]+)@([\w\[][\w.:-]*)`),
		placeholder: oneOf(
			`\$?[({]+[\w .:-]*[)}]+`, `<[\w .-]*>`, `%\(\w+\)s`, `%[sv]`, `\$[A-Z_]+`, `\*+`, `x{3,}`, `X{3,}`, `\[?(?i:redacted)\]?`),
		// An assignment in dotenv, YAML, a connection string or a query.
		pair: regexp.MustCompile(`([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s;&]+))`),

		public: oneOf(
			`arn:[\w-]+:\S+`, `/subscriptions/\S+`, `projects/\S+`, // the names of cloud objects
			`A[KS]IA[A-Z0-9]{16}`, `[a-z]+-(?:[0-9a-f]{8}|[0-9a-f]{17})`, `[a-z]{2}(?:-[a-z]+)+-\d(?:[a-z]|_\w+)?`, // AWS IDs and regions
			`(?:[\w.+-]+@)?(?:[a-z0-9-]+\.)+[a-z]{2,12}\.?(?::\d+)?`,        // a host or an email address
			`[\d.]+\.\d+(?:[:/]\d+)?`, `\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?`, // an IP address, a version or a time
			`(?:ssh-|ecdsa-sha2-)\S+ AAAA.*`,
			`(?:-----BEGIN [A-Z ]*(?:CERTIFICATE|CERTIFICATE REQUEST|PUBLIC KEY)-----[^-]*-----END [A-Z ]*-----\s*)+`),
		common: oneOf(`[A-Za-z][a-z]{0,10}`, `[A-Z]{1,11}`, `\d{1,15}`, `/[\w./-]*`, `(?i:administrator|change[_-]?me|placeholder)`),
		url:    regexp.MustCompile(`^[a-z][\w+.:-]*://[^\s/?@]*([/?]\S*)?$`),
		uuid:   oneOf(`(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`),
	}
}
