package accesskey

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/fault"
)

// A mark is a staging label on the secret, which says that a resource has the
// key in some of its members. Keys take no tags, and a label needs no right that
// storing the key does not. The label is the place's prefix and then one of these:
//
//	OWNER        the resource has whichever key the members hold
//	OWNER:KEY    the resource has moved to another secret, and taken that key along
//	UNMARKED     the key was there before any mark, so an earlier release's state may have it
const unmarkedHolder = "UNMARKED"

// ownership is what a resource remembers of its marks.
type ownership struct {
	// Owner is random, and tells this resource from any other.
	Owner string `json:"owner,omitempty"`
	// Marked is false in the state of an earlier release, which stands for unmarkedHolder.
	Marked bool `json:"marked,omitempty"`
	// Copies are the places in which the resource has left a key behind, where another could adopt it.
	Copies []keyCopy `json:"copies,omitempty"`
}

type keyCopy struct {
	place
	KeyID string `json:"key_id"`
	// Shared is whether another resource had the key at the time of the move.
	Shared bool `json:"shared,omitempty"`
}

// place is where a key is stored.
type place struct {
	SecretARN string `json:"secret_arn"`
	Prefix    string `json:"prefix"` // of its marks
}

func placeOf(secretARN string, m *model) place {
	// A member's name can be longer than a label.
	member := crc32.ChecksumIEEE([]byte(m.memberNames()[fieldID]))
	return place{secretARN, fmt.Sprintf("MAYFLY_KEY:%s:%08x:", strings.ToLower(m.User.ValueString()), member)}
}

// marksIn lists the place's marks, less their prefix.
func (p place) marksIn(secret secrets.Description) (marks []string) {
	for label := range secret.Labels {
		if mark, ok := strings.CutPrefix(label, p.Prefix); ok {
			marks = append(marks, mark)
		}
	}
	return marks
}

// others drops the resource's own from a list of marks.
func (o ownership) others(marks []string) []string {
	return slices.DeleteFunc(marks, func(mark string) bool {
		owner, _, _ := strings.Cut(mark, ":")
		return owner == o.Owner || (owner == unmarkedHolder && !o.Marked)
	})
}

// keyOfMark returns the key that a mark names, or "".
func keyOfMark(mark string) string {
	_, id, _ := strings.Cut(mark, ":")
	return id
}

// mark adds a mark, and returns all that the place then has.
func (r *accessKey) mark(ctx context.Context, p place, mark string) ([]string, error) {
	client, err := r.secretsOf(ctx, awsclient.RegionOf(p.SecretARN))
	if err != nil {
		return nil, err
	}
	secret, err := client.AddLabel(inSecret(ctx, p.SecretARN), p.SecretARN, p.Prefix+mark)
	return p.marksIn(secret), err
}

// unmark removes a mark, and returns those that are left.
func (r *accessKey) unmark(ctx context.Context, p place, mark string) ([]string, error) {
	client, err := r.secretsOf(ctx, awsclient.RegionOf(p.SecretARN))
	if err != nil {
		return nil, err
	}
	secret, err := client.RemoveLabel(inSecret(ctx, p.SecretARN), p.SecretARN, p.Prefix+mark)
	return p.marksIn(secret), err
}

// leave gives a mark up, and returns the marks that are left. A read can lag
// another resource's adoption, but one that shows the mark come and go cannot.
// A caller that may not move labels has only the first read to go by.
func (r *accessKey) leave(ctx context.Context, p place, mark string) ([]string, error) {
	marks, err := r.mark(ctx, p, mark)
	if err == nil {
		marks, err = r.unmark(ctx, p, mark)
	}
	switch {
	case hasGone(err):
		return nil, nil
	case fault.Is(err, fault.Denied), fault.HasCode(err, secrets.CodeLabelsFull):
		// Removing a mark that nobody has only describes the secret.
		return r.unmark(ctx, p, "")
	}
	return marks, err
}

// leaveCopies gives up the copies of a key, and reports whether another resource has one of them.
func (r *accessKey) leaveCopies(ctx context.Context, own ownership, id string) (adopted bool, err error) {
	for _, left := range own.Copies {
		if left.KeyID != id {
			continue
		}
		marks, err := r.leave(ctx, left.place, own.Owner+":"+id)
		if fault.Is(err, fault.Denied) {
			// The right to a secret usually ends with its use.
			adopted = adopted || left.Shared
		} else if err != nil {
			return false, err
		}
		adopted = adopted || len(own.others(marks)) > 0
	}
	return adopted, nil
}

// markKey records that the resource has the key that is now stored.
func (c *change) markKey(ctx context.Context) error {
	own, here := &c.private.ownership, c.store.place
	marks, err := c.mark(ctx, here, own.Owner)
	switch {
	case err != nil:
	case c.adopts && len(marks) == 1:
		_, err = c.mark(ctx, here, unmarkedHolder)
	case c.prior == nil && !c.adopts:
		// The members held no key, so the marks that they had were left by a destroy that could not remove them.
		for _, stale := range here.marksIn(c.store.secret) {
			if !c.keys.has(keyOfMark(stale)) {
				_, _ = c.unmark(ctx, here, stale)
			}
		}
	case !own.Marked && c.prior != nil && !c.prior.isJustImported() && c.old.place == here && slices.Contains(marks, unmarkedHolder):
		_, err = c.unmark(ctx, here, unmarkedHolder)
	}
	switch {
	case err == nil:
		own.Marked = true
	case c.adopts:
		// Without its mark, the key could be deleted from under it. No state is saved that could remove one later.
		_, _ = c.unmark(ctx, here, own.Owner)
		return err
	default:
		c.diags.AddWarning("The access key is stored, but the secret was not marked", fault.From(err).Error()+
			"\n\nThe mark tells other resources not to delete the key. The next update tries again.")
	}
	return nil
}

// leaveOldPlace follows a move. A mark that it fails to remove only keeps a key from being deleted.
func (c *change) leaveOldPlace(ctx context.Context) {
	own, old := &c.private.ownership, c.old.place
	if old == c.store.place || old == (place{}) {
		return
	}
	if c.moving.id != "" && c.obsolete == nil {
		own.Copies = append(own.Copies, keyCopy{old, c.moving.id, c.sharesOldPlace()})
		_, _ = c.mark(ctx, old, own.Owner+":"+c.moving.id)
	}
	_, _ = c.unmark(ctx, old, own.Owner)
	if !own.Marked {
		_, _ = c.unmark(ctx, old, unmarkedHolder)
	}
}

func (c *change) sharesOldPlace() bool {
	return len(c.private.others(c.old.place.marksIn(c.old.secret))) > 0
}
