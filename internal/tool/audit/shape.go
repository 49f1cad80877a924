package audit

import (
	"iter"
	"net/url"
	"strings"
)

// shapesIn returns the secrets that text gives away by their form alone, however
// they are encoded: a private key's first line, and the password in a URL.
func shapesIn(text string) (secrets []string) {
	eachReading(text, func(reading string) {
		for rest := range from(reading, "-----BEGIN ") {
			if key := patterns().privateKey.FindStringSubmatch(rest); key != nil {
				secrets = append(secrets, keyLine(key[0], key[1]))
			}
		}
		for rest := range from(reading, "://") {
			if password := passwordOfURL(rest); password != "" {
				secrets = append(secrets, password)
				if plain, err := url.PathUnescape(password); err == nil && plain != password {
					secrets = append(secrets, plain)
				}
			}
		}
	})
	return secrets
}

// keyLine returns the line by which a private key is known in a copy that is
// indented differently, or "" if all keys of its format start alike.
func keyLine(start, firstLine string) string {
	if strings.Contains(start, "OPENSSH") || len(firstLine) < 64 {
		return ""
	}
	return firstLine
}

func passwordOfURL(rest string) string {
	// Most URLs have no login, and this is quicker than the expression.
	if authority, _, _ := strings.Cut(rest[len("://"):], "/"); !strings.Contains(authority, "@") {
		return ""
	}
	login := patterns().urlLogin.FindStringSubmatch(rest)
	if login == nil {
		return ""
	}
	password, host := login[1], login[2]
	afterPort := strings.TrimLeft(password, "0123456789")
	isPortAndQuery := afterPort != password && strings.IndexAny(afterPort, "?#,;") == 0
	isImageDigest := strings.HasPrefix(host, "sha256:")
	if isPortAndQuery || isImageDigest || patterns().placeholder.MatchString(password) {
		return ""
	}
	return password
}

// from yields text from each occurrence of start, cut off so that the work stays linear.
func from(text, start string) iter.Seq[string] {
	const longest = 4096
	return func(yield func(string) bool) {
		for at := strings.Index(text, start); at >= 0; at = strings.Index(text, start) {
			if !yield(text[at:min(at+longest, len(text))]) {
				return
			}
			text = text[at+len(start):]
		}
	}
}
