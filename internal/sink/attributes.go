package sink

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
)

// PinAttribute is a pin. of names what it pins.
func PinAttribute(of string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true,
		MarkdownDescription: "Pins " + of + ": it is written on create, when this changes and when `rotate_after` is due, " +
			"and is never compared. " +
			"Any string or number. Use it for a value that differs on every run, such as a generated password.",
	}
}

// KeepExistingAttribute is `keep_existing`. more is what the store has to add.
func KeepExistingAttribute(more string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Where a create or the first pin finds a value already there, keep it and only record the pin. " +
			"Lost state, a killed run or a migration then never rotates a generated value. It needs a pin." + more,
	}
}

// AsGuest is what `keep_existing` means for a sink that deletes its object.
const AsGuest = " If another Mayfly resource has marked the object, this one is its guest until it writes a value, and its destroy leaves the object. " +
	"Otherwise the object becomes this resource's, so destroy deletes it."

// AllOrNone is what `keep_existing` means for several keys.
const AllOrNone = " If only some of the declared keys are there, the apply fails and changes nothing."

// ReleaseKeysAttribute is `release_keys`.
func ReleaseKeysAttribute() schema.SetAttribute {
	return schema.SetAttribute{
		Optional: true, ElementType: types.StringType, Validators: check.FullSet,
		MarkdownDescription: "Keys that this resource no longer declares and gives up without removing them, so that another resource can take them over. " +
			"It needs no new pin, and can be dropped after the apply.",
	}
}

// OwnerAttribute is `owner`.
func OwnerAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		Computed:            true,
		MarkdownDescription: "An opaque mark by which destroy tells this resource's object from another of the same name. It says nothing of the value.",
	}
}

// Entries returns a map's elements. One that is unknown is "".
func Entries(m types.Map) map[string]string {
	all := map[string]string{}
	for key, element := range m.Elements() {
		if text, ok := element.(types.String); ok {
			all[key] = text.ValueString()
		}
	}
	return all
}

// Elements returns the known elements of a set, and whether those are all.
func Elements(set types.Set) (known []string, settled bool) {
	elements := set.Elements()
	for _, element := range elements {
		if text, ok := element.(types.String); ok && !text.IsUnknown() {
			known = append(known, text.ValueString())
		}
	}
	return known, !set.IsUnknown() && len(known) == len(elements)
}

// MapOrNull gives null for no entries, as an omitted argument would be.
func MapOrNull(all map[string]string) types.Map {
	if len(all) == 0 {
		return types.MapNull(types.StringType)
	}
	return MapOf(all)
}

// IsKnown reports whether a map and all its elements are known.
func IsKnown(m types.Map) bool {
	for _, element := range m.Elements() {
		if element.IsUnknown() {
			return false
		}
	}
	return !m.IsUnknown()
}

// MapOf gives an empty map for no entries.
func MapOf(all map[string]string) types.Map {
	elements := map[string]attr.Value{}
	for key, value := range all {
		elements[key] = types.StringValue(value)
	}
	return types.MapValueMust(types.StringType, elements)
}

// RefreshDeclared reads back only the labels, annotations or tags that state
// has. The rest are other writers', and must cause no diff.
func RefreshDeclared(declared types.Map, live map[string]string) types.Map {
	if declared.IsNull() {
		return declared
	}
	found := map[string]string{}
	for key := range declared.Elements() {
		if value, ok := live[key]; ok {
			found[key] = value
		}
	}
	return MapOf(found)
}

// Edits returns what to set, and as nil what to remove, so that live has the
// planned labels or tags and none that was dropped from the prior ones.
func Edits(live, prior, planned map[string]string) map[string]*string {
	all := map[string]*string{}
	for key := range prior {
		if _, present := live[key]; present {
			all[key] = nil
		}
	}
	for key, value := range planned {
		if have, present := live[key]; present && have == value {
			delete(all, key)
		} else {
			all[key] = &value
		}
	}
	return all
}

// Edits returns what to set, and as nil what to remove, so that live tags or annotations carry the holder and the guest under the given names.
func (m Marks) Edits(live map[string]string, holderName, guestName string) map[string]*string {
	wanted := map[string]string{holderName: m.Holder, guestName: m.Guest}
	maps.DeleteFunc(wanted, func(_, mark string) bool { return mark == "" })
	return Edits(live, map[string]string{guestName: ""}, wanted)
}
