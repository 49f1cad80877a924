package secrets

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/secretmap"
)

// MaxSize is the most bytes that a secret can hold.
const MaxSize = 65536

// Members is a JSON secret's top level as secretmap.DecodeJSON reads it.
// VersionID is "" and Values is empty if the secret has no version yet.
type Members struct {
	VersionID string
	Values    map[string]string
}

// ReadMembers reads the version that was current when the secret was described.
func (c *Client) ReadMembers(ctx context.Context, secret Description) (Members, error) {
	current, err := c.readDocument(ctx, secret)
	if err != nil {
		return Members{}, err
	}
	return Members{secret.CurrentID, current.values}, nil
}

func (c *Client) readDocument(ctx context.Context, secret Description) (document, error) {
	if secret.CurrentID == "" {
		return document{values: map[string]string{}}, nil
	}
	version, err := call.Until(ctx, call.Lag, func() (Version, error) {
		return c.getSecret(ctx, secret.ARN, secret.CurrentID, "")
	}, call.Found)
	switch {
	case fault.Is(err, fault.NotFound):
		// The secret has just been described, so it must not pass for one that is gone.
		return document{}, c.Fail(ctx, stored.StillLagging())
	case err != nil:
		return document{}, err
	case version.Binary:
		return document{}, c.Fail(ctx, notAnObject("it is binary"))
	}
	current, err := parseDocument(string(version.Bytes))
	if err != nil {
		return document{}, c.Fail(ctx, notAnObject(err.Error()))
	}
	return current, nil
}

func notAnObject(why string) *fault.Error {
	return &fault.Error{
		Cause: "The secret's value is not a JSON object that can hold keys: " + why + ".",
		Fix:   "Use a secret whose value is a JSON object, or one that has no value yet.",
	}
}

// document is a JSON object that can be changed without disturbing the order,
// type or digits of its other members.
type document struct {
	members []member
	values  map[string]string
}

type member struct {
	key  string
	json json.RawMessage
}

func parseDocument(text string) (document, error) {
	values, err := secretmap.DecodeJSON(text)
	if err != nil {
		return document{}, err
	}
	// The text is now known to be one object, after a byte order mark at most.
	parsed := document{values: values}
	decoder := json.NewDecoder(strings.NewReader(text[strings.IndexByte(text, '{'):]))
	_, _ = decoder.Token()
	for decoder.More() {
		var next member
		key, _ := decoder.Token()
		next.key, _ = key.(string)
		if decoder.Decode(&next.json) != nil {
			return document{}, fault.Malformed()
		}
		parsed.members = append(parsed.members, next)
	}
	return parsed, nil
}

// with returns a changed copy. New members go last, and a member that already
// reads as its new value is left as it is.
func (d document) with(changes map[string]*string) (document, *fault.Error) {
	next := document{slices.Clone(d.members), maps.Clone(d.values)}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		value := changes[key]
		at := slices.IndexFunc(next.members, func(m member) bool { return m.key == key })
		switch old, present := d.values[key]; {
		case value == nil && at >= 0:
			next.members = slices.Delete(next.members, at, at+1)
			delete(next.values, key)
		case value == nil, present && old == *value:
		case !utf8.ValidString(key) || !utf8.ValidString(*value):
			return d, &fault.Error{Cause: "A key or a value is not UTF-8, so JSON cannot hold it.", Fix: "Store it in base64."}
		case at >= 0:
			next.members[at].json, next.values[key] = quote(*value), *value
		default:
			next.members, next.values[key] = append(next.members, member{key, quote(*value)}), *value
		}
	}
	if len(next.text()) > MaxSize {
		return d, &fault.Error{
			Cause: "With these keys, the secret would exceed Secrets Manager's limit of 65,536 bytes.",
			Fix:   "Split the keys over several secrets.",
		}
	}
	return next, nil
}

func (d document) text() string {
	parts := make([]string, len(d.members))
	for i, m := range d.members {
		parts[i] = string(quote(m.key)) + ":" + string(m.json)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// quote leaves <, > and & as they are, for whoever copies a password from the console.
func quote(text string) json.RawMessage {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return bytes.TrimSpace(quoted.Bytes())
}
