package accesskey

import (
	"fmt"

	"terraform-provider-mayfly/internal/redact"
)

// warning is something that a plan says.
type warning int

const (
	userUnknown warning = iota
	userChangedUnrefreshed
	keyUnstored
	secretChanges
	alreadyRotated
	rotationDue
	noOverlap
	overlapOver
	writesOverKey
	sharesKey
	siblingsKey
)

func (w warning) text(s situation) (summary, detail string) {
	secret := redact.Name(s.planned.SecretID.ValueString())
	switch w {
	case writesOverKey:
		return "This plan replaces another access key in secret " + secret, fmt.Sprintf(
			"The secret holds key %s, which user %s does not have, and the apply writes over it. "+
				"That is harmless if the key has been deleted.\n\n"+
				"If it is another user's, give this resource other members with `keys`, "+
				"or another secret.", s.seen.heldID, s.planned.User)
	case sharesKey:
		return "Secret " + secret + " already has an access key of this user", fmt.Sprintf(
			"This is either lost state or a second workspace or resource. The apply adopts the key of user %s and issues none. "+
				"While another resource may have that key too, a destroy leaves it.\n\n"+
				"For a key of its own, give this resource other members with `keys`, or another secret.", s.planned.User)
	case siblingsKey:
		return "Secret " + secret + " holds the user's other access key", fmt.Sprintf(
			"It holds key %s, and this resource has key %s. Neither may take the other's place, "+
				"so the apply fails if both still exist.\n\n%s",
			s.seen.heldID, s.prior.ID.ValueString(), chooseOneKey)
	default:
		return w.aboutOwnKey(s.prior)
	}
}

const (
	chooseOneKey = "Give this resource other members with `keys`, or another secret. " +
		"To have it adopt that key instead, remove it from state and apply."
	unlessUserHasGone = "If the old user's keys have gone by apply, a new key is made. " +
		"Otherwise the apply fails and changes nothing, and the next plan with a refresh shows the replacement."
)

func (w warning) aboutOwnKey(prior *model) (summary, detail string) {
	inUse := fmt.Sprintf("key %s of user %s", prior.ID.ValueString(), prior.User)
	repair := "The old key is not deleted by this apply: it keeps working as `previous_id`."
	if !prior.PreviousID.IsNull() {
		repair += " If the user has no room for a new key, key " + prior.PreviousID.ValueString() + " is deleted first."
	}
	switch w {
	case userUnknown:
		return "The access key may be replaced", "`user` is not known yet. If it turns out unchanged, " + inUse + " is kept. " +
			unlessUserHasGone + "\n\n`replace_triggered_by` gets that replacement in one apply."
	case userChangedUnrefreshed:
		return "The access key needs a replacement", "`user` has changed, and only a plan with a refresh can replace " + inUse + ". " +
			unlessUserHasGone
	case keyUnstored:
		return "A new access key will be issued", "The secret was not found to hold " + inUse + ", or the user no longer has it. " +
			"That is so after an import or a move with no secret, and when a key or its members have been deleted.\n\n" +
			"Apply looks again, and issues a key only if there is still none. " + repair
	case secretChanges:
		return "A new access key may be issued", "The key's secret may change, and the apply copies " + inUse + " from the old one. " +
			"If that has gone by then, as when it is renamed, the key cannot be read and a new one is issued. " + repair +
			"\n\nTo keep the key, give the old secret `create_before_destroy`, or delete it in a later apply."
	case alreadyRotated:
		return "The access key has already been rotated", "The secret holds " + inUse + ", which no apply of this resource " +
			"has recorded, " +
			"as happens when a run is cut short.\n\nThis apply records that key, and issues no other. To rotate again, " +
			"change `rotation` afterwards."
	case rotationDue:
		return "The access key is due for rotation", "The apply issues a key to follow " + inUse + ". " + prior.WhyDue()
	case noOverlap:
		return "This rotation has no overlap", "Unless `keep_previous` is true at apply, " + inUse +
			" stops working as soon as a new one is stored. For an overlap, use `overlap` instead."
	default:
		return "The previous access key will be deleted", fmt.Sprintf("Key %s of user %s was rotated out at %s, and `overlap` is %s.",
			prior.PreviousID.ValueString(), prior.User, prior.ChangedAt.ValueString(), prior.Overlap)
	}
}
