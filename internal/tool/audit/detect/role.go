package detect

import "strings"

// Role is what a name says of a value that is part of something secret.
type Role int

// The roles, from the least secret to the most.
const (
	Identifier Role = iota // an ID, a digest or a public key
	Setting                // a host, a user name or the like
	Unknown
	Key
	Secret
)

// RoleOf reads a name more readily than Judge does, for a value that is already under suspicion.
func (s *Scanner) RoleOf(label string) Role {
	n := s.name(label)
	switch {
	case n.last == "id" && strings.HasSuffix(strings.ToLower(label), "secret_id"):
		return Unknown
	case identifierWords.has(n.last) || n.last == "key" && n.qualifier == "public":
		return Identifier
	case settingWords.has(n.last):
		return Setting
	case n.last == "key" && n.hint < passwordHint && n.qualifier != "secret":
		return Key
	case n.hint >= tokenHint || isOneOf(n.stem, "password", "passwd", "pass", "pwd", "passphrase", "secret", "token"):
		return Secret
	}
	return Unknown
}
