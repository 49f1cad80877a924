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
	"terraform-provider-mayfly/internal/stateformat"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// secret is what one resource instance writes. Its fields are those of the JSON.
type secret struct {
	Address string   `json:"address"`
	Object  string   `json:"object"`
	Keys    []string `json:"keys"`
	Pinned  bool     `json:"pinned"`
	FedBy   []string `json:"fed_by"`
	// Via are blocks that it depends on, whose own sources may or may not feed it too.
	Via       []string   `json:"via,omitempty"`
	ChangedAt *time.Time `json:"changed_at"`
	DueAt     *time.Time `json:"due_at"`
	// Exposed is true while older copies of the state hold the value.
	Exposed bool `json:"exposed"`
	// ExposedKeys are the keys that have yet to change.
	ExposedKeys []string `json:"exposed_keys,omitempty"`
	// Problem is empty unless the secret is late.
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
	Exposed      bool              `json:"exposed"`

	GenerateSecret      bool   `json:"generate_secret"`
	ClientSecretVersion string `json:"client_secret_wo_version"`
}

const (
	accessKey = "mayfly_iam_access_key"
	appClient = "mayfly_cognito_user_pool_client"
	receipt   = "mayfly_receipt"
)

// secretsOf returns a state's secrets in the order of their addresses.
func secretsOf(document *statefile.Document) (secrets []*secret, err error) {
	g := graphOf(document)
	for _, o := range document.Objects {
		if o.Deposed != "" || !strings.HasPrefix(o.Kind, "mayfly_") || o.Kind == receipt {
			continue
		}
		s, err := secretOf(o)
		if err != nil {
			// The block is named without its keys, which have not been masked yet.
			return nil, fmt.Errorf("%q: %w", statefile.BlockOf(o.Address), err)
		}
		if s != nil {
			s.FedBy, s.Via = g.sources(o.Dependencies)
			secrets = append(secrets, s)
		}
	}
	slices.SortFunc(secrets, func(a, b *secret) int { return cmp.Compare(a.Address, b.Address) })
	return secrets, nil
}

// secretOf returns nil for an app client that has no secret.
func secretOf(o *statefile.Object) (*secret, error) {
	var a attributes
	if json.Unmarshal(o.Content, &a) != nil {
		return nil, errors.New("its attributes are damaged")
	}
	var owned struct {
		stateformat.OwnedKeys
		stateformat.ExposedKeys
	}
	if raw, err := o.PrivateState(stateformat.PrivateKey); err != nil || raw != nil && json.Unmarshal(raw, &owned) != nil {
		return nil, errors.New("its private state is damaged")
	}
	s := &secret{Address: o.Address, Object: cmp.Or(a.SecretID, a.ID), Pinned: o.HasPin(), Exposed: a.Exposed}
	s.Keys, s.ExposedKeys = append([]string{}, owned.All()...), owned.Exposed
	if a.UserPoolID != "" {
		s.Object = a.UserPoolID + "/" + cmp.Or(a.ProviderName, a.ID)
	}
	switch o.Kind {
	case accessKey:
		members := map[string]string{"id": stateformat.AccessKeyIDMember, "secret": stateformat.AccessKeySecretMember}
		maps.Copy(members, a.Keys)
		s.Keys, s.Pinned = slices.Sorted(maps.Values(members)), true
	case appClient:
		if !a.GenerateSecret && a.ClientSecretVersion == "" {
			return nil, nil
		}
		s.Pinned = false // It has no age of its own, so no apply could satisfy -max-age.
	}
	return s, s.date(a)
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

func (s *secret) mask(masks *audit.Masks) {
	s.Address, s.Object = masks.Address(s.Address), masks.Name(s.Object)
	for _, keys := range [][]string{s.Keys, s.ExposedKeys} {
		for i, key := range keys {
			keys[i] = masks.Name(key)
		}
	}
	for _, blocks := range [][]string{s.FedBy, s.Via} {
		for i, block := range blocks {
			blocks[i] = masks.Address(block)
		}
	}
}
