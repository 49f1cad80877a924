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

// Several resources can have one key, such as two workspaces that name the same secret, and only the last
// of them may delete it. Keys take no tags, so each resource leaves a "mark" on the secret instead: a staging
// label, which needs no right that storing the key does not. After its place's prefix, a mark is one of these:
//
//	OWNER        this resource uses whichever key is stored here
//	OWNER:KEY    this key is also used from another secret, to or from which this resource copied it
//	UNMARKED     the key was here before any mark, so a resource that made none may use it
const unmarkedHolder = "UNMARKED"

// ownership is what a resource remembers of its marks.
type ownership struct {
	// Owner tells this resource from any other. It is random text, unless the key was moved.
	Owner string `json:"owner,omitempty"`
	// Marked says that the resource has left its mark. Until then, it counts the mark UNMARKED as its own.
	Marked bool `json:"marked,omitempty"`
	// Copies are the resource's earlier places that still hold one of its keys. Another resource could adopt the key there.
	Copies []keyCopy `json:"copies,omitempty"`
}

type keyCopy struct {
	place
	KeyID string `json:"key_id"`
	// Shared says that another resource used the key there when this one left.
	Shared bool `json:"shared,omitempty"`
}

// place is where one user's key is stored: a secret, and some of its members.
type place struct {
	SecretARN string `json:"secret_arn"`
	// Prefix starts the label of each mark for this user and these members.
	Prefix string `json:"prefix"`
}

func placeOf(secretARN string, m *model) place {
	// A member's name can be too long for a label, so its checksum stands for it.
	member := crc32.ChecksumIEEE([]byte(m.memberNames()[fieldID]))
	return place{secretARN, fmt.Sprintf("MAYFLY_KEY:%s:%08x:", strings.ToLower(m.User.ValueString()), member)}
}

// marksIn lists the place's marks, without their prefix.
func (p place) marksIn(secret secrets.Description) (marks []string) {
	for label := range secret.Labels {
		if mark, ok := strings.CutPrefix(label, p.Prefix); ok {
			marks = append(marks, mark)
		}
	}
	return marks
}

// others returns those of the marks that other resources have left.
func (o ownership) others(marks []string) []string {
	return slices.DeleteFunc(marks, func(mark string) bool {
		owner, _, _ := strings.Cut(mark, ":")
		return owner == o.Owner || (owner == unmarkedHolder && !o.Marked)
	})
}

// keyOfMark returns the key that a mark names, or "" if it names none.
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

// unmark removes a mark, and returns those that are left. Most callers ignore
// a failure, since a mark that stays can only keep a key from being deleted.
func (r *accessKey) unmark(ctx context.Context, p place, mark string) ([]string, error) {
	client, err := r.secretsOf(ctx, awsclient.RegionOf(p.SecretARN))
	if err != nil {
		return nil, err
	}
	secret, err := client.RemoveLabel(inSecret(ctx, p.SecretARN), p.SecretARN, p.Prefix+mark)
	return p.marksIn(secret), err
}

// leave is unmark for a caller that will delete a key if no other mark is left. A read that lags could miss
// a recent mark. So leave first adds its own and waits to see it, which proves that the read is up to date.
func (r *accessKey) leave(ctx context.Context, p place, mark string) ([]string, error) {
	marks, err := r.mark(ctx, p, mark)
	if err == nil {
		marks, err = r.unmark(ctx, p, mark)
	}
	switch {
	case hasGone(err):
		return nil, nil
	case fault.Is(err, fault.Denied), fault.HasCode(err, secrets.CodeLabelsFull):
		// No label can be moved, so a plain read has to do. Removing a mark that nobody has is such a read.
		return r.unmark(ctx, p, "")
	}
	return marks, err
}

// leaveCopies takes the resource's marks off the copies of a key, and reports whether another resource uses one of them.
func (r *accessKey) leaveCopies(ctx context.Context, own ownership, id string) (adopted bool, err error) {
	for _, left := range own.Copies {
		if left.KeyID != id {
			continue
		}
		marks, err := r.leave(ctx, left.place, own.Owner+":"+id)
		if fault.Is(err, fault.Denied) {
			// A role often loses its rights to a secret that it no longer uses. What was true when it left has to do.
			adopted = adopted || left.Shared
		} else if err != nil {
			return false, err
		}
		adopted = adopted || len(own.others(marks)) > 0
	}
	return adopted, nil
}

// isInUse reports whether another resource has marked a copy. If the secret cannot be read, what was true earlier has to do.
func (r *accessKey) isInUse(ctx context.Context, left keyCopy, own ownership) bool {
	marks, err := r.unmark(ctx, left.place, "")
	return len(own.others(marks)) > 0 || (err != nil && !hasGone(err) && left.Shared)
}

// markKey leaves the resource's mark where its key is now stored.
func (c *change) markKey(ctx context.Context) error {
	own, here := &c.private.ownership, c.store.place
	wasHereUnmarked := !own.Marked && c.old.place == here
	marks, err := c.mark(ctx, here, own.Owner)
	switch {
	case err != nil:
	case c.adopts && len(marks) == 1:
		// Whoever stored the key left no mark, and may still use it.
		_, err = c.mark(ctx, here, unmarkedHolder)
	case c.prior == nil && !c.adopts:
		// The members held no key, so any older marks are left over from a destroy that could not remove them.
		for _, stale := range here.marksIn(c.store.secret) {
			if !c.keys.has(keyOfMark(stale)) {
				_, _ = c.unmark(ctx, here, stale)
			}
		}
	case wasHereUnmarked && slices.Contains(marks, unmarkedHolder):
		// That mark stood for this resource, which now has its own.
		_, err = c.unmark(ctx, here, unmarkedHolder)
	}
	switch {
	case err == nil:
		own.Marked = true
	case c.adopts:
		// Without this mark, the other resource could delete the key. So the adoption fails, and takes back what it can.
		_, _ = c.unmark(ctx, here, own.Owner)
		return err
	default:
		c.diags.AddWarning("The access key is stored, but the secret was not marked", fault.From(err).Error()+
			"\n\nThe mark tells other resources not to delete the key. The next update tries again.")
	}
	return nil
}

// leaveOldPlace is for a key that has been stored in a new place. If the old one keeps a copy, the mark there now names that key.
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

// sharesOldPlace reports whether another resource has marked the place that the prior state names.
func (c *change) sharesOldPlace() bool {
	return len(c.private.others(c.old.place.marksIn(c.old.secret))) > 0
}
