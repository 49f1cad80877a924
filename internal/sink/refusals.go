package sink

import (
	"fmt"

	"terraform-provider-mayfly/internal/fault"
)

// These are the reasons for which the life cycle refuses a plan or an apply. Each leaves the object untouched.

const planWithRefresh = "Plan again, without -refresh=false."

func (k Kind) valueIsNull(label string) *fault.Error {
	return &fault.Error{Cause: "`" + k.Value + "` of " + label + " is null, or not set.", Fix: whyNull}
}

func (k Kind) keysChangedUnderPin(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "Its keys have changed, but it is pinned and its pin has not: " + ListKeys(keys) + ".",
		Fix: fmt.Sprintf("Change `%s`, which writes every value anew. To leave the values alone, give a new key a resource of its own, "+
			"and name a dropped one in `release_keys`.", k.Pin),
	}
}

func (k Kind) immutableAndUnreadable() *fault.Error {
	return &fault.Error{
		Cause: "It is immutable, and this plan may not read it, so whether to replace it cannot be decided.",
		Fix:   fmt.Sprintf("Let the planning identity read it, or pin it with `%s`.", k.Pin),
	}
}

func guestCannotReplace() *fault.Error {
	return &fault.Error{
		Cause: "This change needs a replacement, but this resource is only a guest: it kept the value of another Mayfly resource, " +
			"whose mark the object carries, and only that one may delete it.",
		Fix: "Make the change where the other resource is. If its state was lost, remove this one from state and `import` the object.",
	}
}

func keysWouldGo(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "Replacing it deletes " + ListKeys(keys) + ", which other resources keep there. " +
			"They write their keys again afterwards, and a generated value is then made anew.",
		Fix: "Store any such value elsewhere first. Then set `overwrite = true` for this apply.",
	}
}

// heldByAnother is added to the cause of a create that could not take over a marked object.
func (k Kind) heldByAnother() string {
	if k.Unmarked {
		return " It cannot carry another Mayfly resource's mark, so it may be one's, and a guest's replacement does not delete it."
	}
	return " It carries another Mayfly resource's mark. Only that resource deletes it, so a guest's replacement cannot."
}

func needsReplacement() *fault.Error {
	return &fault.Error{
		Cause: "An argument that cannot change in place has changed, which needs a replacement, and the plan showed only an update. It was left untouched.",
		Fix:   planWithRefresh + " That plan shows the replacement. `replace_triggered_by` can show it from the start.",
	}
}

func changedSincePlan() *fault.Error {
	return &fault.Error{Cause: "It was deleted, or replaced by another, after the plan was made. Nothing was written.", Fix: planWithRefresh}
}

func (k Kind) objectIsTaken(name string) *fault.Error {
	return &fault.Error{
		Cause: "It already exists, with other content or from another writer, and was left untouched.",
		Fix: fmt.Sprintf("To manage it as it is, `import` it with the ID %q, or set `keep_existing = true` and `%s`. To write over it, set `overwrite = true`. "+
			"If it is this resource's own predecessor, use a `moved` block, drop `create_before_destroy`, or give the new one another name.", name, k.Pin),
	}
}

func (k Kind) valueIsTaken() *fault.Error {
	return &fault.Error{
		Cause: "It already holds another value, and `overwrite` is false. It was left untouched.",
		Fix:   fmt.Sprintf("To keep that value, set `keep_existing = true` and `%s`. To replace it, set `overwrite = true`.", k.Pin),
	}
}

func (k Kind) keysAreTaken(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "It already has " + ListKeys(keys) + " with another value, from another writer or resource. It was left untouched.",
		Fix: fmt.Sprintf("To keep what is there, set `keep_existing = true` and `%s`. To replace it, set `overwrite = true`. "+
			"If another resource declares the key, declare it in one only.", k.Pin),
	}
}

func keysAreContested(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "Another resource in this run declares " + ListKeys(keys) + " with another value. Nothing was written.",
		Fix:   "Declare each key in one resource only.",
	}
}

func keysAreMixed(present, lacking []string) *fault.Error {
	return &fault.Error{
		Cause: fmt.Sprintf("`keep_existing` is set, and it has only some of the declared keys: it has %s and lacks %s. "+
			"Values that belong together could end up mismatched, so it was left untouched.", ListKeys(present), ListKeys(lacking)),
		Fix: "Give the keys that it lacks a resource of their own, or add them by hand.",
	}
}
