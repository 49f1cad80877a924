package inventory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-mayfly/internal/age"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// secret is what one resource instance writes. Its fields are those of the JSON.
type secret struct {
	Address   string     `json:"address"`
	Object    string     `json:"object"`
	Keys      []string   `json:"keys"`
	Pinned    bool       `json:"pinned"`
	FedBy     []string   `json:"fed_by"`
	ChangedAt *time.Time `json:"changed_at"`
	DueAt     *time.Time `json:"due_at"`
	// Problem is empty unless the secret fails the run.
	Problem string `json:"problem,omitempty"`
	File    string `json:"file,omitempty"`
}

// attributes has what the inventory reads of any of Mayfly's resources.
type attributes struct {
	ID           string            `json:"id"`
	SecretID     string            `json:"secret_id"`
	UserPoolID   string            `json:"user_pool_id"`
	ProviderName string            `json:"provider_name"`
	Keys         map[string]string `json:"keys"`
	ChangedAt    string            `json:"changed_at"`
	RotateAfter  string            `json:"rotate_after"`

	GenerateSecret      bool   `json:"generate_secret"`
	ClientSecretVersion string `json:"client_secret_wo_version"`
}

const (
	accessKey = "mayfly_iam_access_key"
	appClient = "mayfly_cognito_user_pool_client"
)

// secretsOf returns a state's secrets in the order of their addresses.
func secretsOf(document *statefile.Document) (secrets []*secret, err error) {
	table := kinds.Table()
	for _, o := range document.Objects {
		if o.Stored == nil || o.Deposed != "" || !strings.HasPrefix(o.Kind, "mayfly_") {
			continue
		}
		s, err := secretOf(o)
		if err != nil {
			// The block is named without its keys, which have not been masked yet.
			return nil, fmt.Errorf("%q: %w", o.Kind+"."+o.Stored.Name, err)
		}
		if s != nil {
			s.FedBy = append([]string{}, o.Stored.Dependencies...)
			s.FedBy = slices.DeleteFunc(s.FedBy, func(block string) bool { return !yieldsSecrets(table, block) })
			secrets = append(secrets, s)
		}
	}
	slices.SortFunc(secrets, func(a, b *secret) int { return cmp.Compare(a.Address, b.Address) })
	return secrets, nil
}

// secretOf returns nil for an app client that has no secret.
func secretOf(o *statefile.Object) (*secret, error) {
	var a attributes
	var all map[string]json.RawMessage
	if json.Unmarshal(o.Content, &a) != nil || json.Unmarshal(o.Content, &all) != nil {
		return nil, errors.New("its attributes are damaged")
	}
	keys, err := ownedKeys(o)
	if err != nil {
		return nil, err
	}
	s := &secret{Address: o.Address, Object: cmp.Or(a.SecretID, a.ID), Keys: keys, Pinned: hasPin(all)}
	if a.UserPoolID != "" {
		s.Object = a.UserPoolID + "/" + cmp.Or(a.ProviderName, a.ID)
	}
	switch o.Kind {
	case accessKey:
		members := map[string]string{"id": kinds.AccessKeyIDMember, "secret": kinds.AccessKeySecretMember}
		maps.Copy(members, a.Keys)
		s.Keys, s.Pinned = slices.Collect(maps.Values(members)), true
	case appClient:
		if !a.GenerateSecret && a.ClientSecretVersion == "" {
			return nil, nil
		}
		s.Pinned = false // It has no age of its own, so no apply could satisfy -max-age.
	}
	slices.Sort(s.Keys)
	return s, s.date(a)
}

// ownedKeys returns the keys that a sink has written, or has taken over with a `moved` block.
func ownedKeys(o *statefile.Object) ([]string, error) {
	var private struct{ Keys, Inherited []string }
	raw, err := o.PrivateState("mayfly")
	if err != nil || raw != nil && json.Unmarshal(raw, &private) != nil {
		return nil, errors.New("its private state is damaged")
	}
	keys := append(append([]string{}, private.Keys...), private.Inherited...)
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func hasPin(attributes map[string]json.RawMessage) bool {
	for name, value := range attributes {
		if (strings.HasSuffix(name, "_wo_version") || strings.HasSuffix(name, "_wo_revision")) && string(value) != "null" {
			return true
		}
	}
	return false
}

// date leaves both dates nil for a state that an earlier release wrote.
func (s *secret) date(a attributes) error {
	if a.ChangedAt == "" {
		return nil
	}
	changed, err := time.Parse(time.RFC3339, a.ChangedAt)
	due, isDue := age.DueAt(a.ChangedAt, a.RotateAfter)
	if err != nil || !isDue && a.RotateAfter != "" {
		return errors.New("its changed_at or rotate_after is damaged")
	}
	if s.ChangedAt = &changed; isDue {
		s.DueAt = &due
	}
	return nil
}

// yieldsSecrets tells a block that a value can come from, from one that a sink only depends on, such as its namespace.
func yieldsSecrets(table []kinds.Row, block string) bool {
	names := strings.Split(block, ".")
	for len(names) > 2 && names[0] == "module" {
		names = names[2:]
	}
	kind := strings.Join(names[:len(names)-1], ".")
	if names[0] == "ephemeral" || strings.HasPrefix(kind, "mayfly_") {
		return true
	}
	return slices.ContainsFunc(table, func(row kinds.Row) bool {
		readsSecrets := names[0] == "data" && row.Secret != "" && !strings.Contains(row.Kinds, "*")
		return (row.Trait == kinds.Source || row.Trait == kinds.Seed || readsSecrets) && row.Covers(kind)
	})
}

// judge says what is wrong with the secret's age, if anything is. A maxAge of zero sets no limit.
func (s *secret) judge(now time.Time, maxAge time.Duration) {
	switch {
	case s.DueAt != nil && !now.Before(*s.DueAt):
		s.Problem = "overdue"
	case maxAge == 0 || !s.Pinned:
	case s.ChangedAt == nil:
		s.Problem = "no date"
	case now.Sub(*s.ChangedAt) > maxAge:
		s.Problem = "too old"
	}
}

func (s *secret) isLate() bool {
	return s.Problem != ""
}

func (s *secret) mask(masks *audit.Masks) {
	s.Address, s.Object = masks.Address(s.Address), masks.Name(s.Object)
	for i, key := range s.Keys {
		s.Keys[i] = masks.Name(key)
	}
	for i, block := range s.FedBy {
		s.FedBy[i] = masks.Address(block)
	}
}
