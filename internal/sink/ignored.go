package sink

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Terraform hides from a plan what ignore_changes lists, and does not say that it has.
// An update is given the whole configuration, so it knows, and never writes or removes what is hidden.
// A plan can only compare with the configurations that were validated. If those
// leave a doubt, it takes nothing for hidden, which at worst shows a needless update.

// visibleTo returns what a plan with these notes saw of a configuration.
func (d declaration) visibleTo(notes planNotes, plannedPins Pins) declaration {
	hiddenPin := d.Pins.Set() && !plannedPins.Set()
	if d.Pins = plannedPins; hiddenPin {
		return d.withoutContent()
	}
	d.ignored = notes.Null != d.Null || !slices.Equal(notes.Keys, d.keys())
	d.Values = maps.Clone(d.Values)
	maps.DeleteFunc(d.Values, func(key string, _ []byte) bool { return !slices.Contains(notes.Keys, key) })
	return d
}

// withoutContent is for a pin under ignore_changes, which stays null after an import or a move.
// The sink would then seem to track, and would rotate its value, so the value is ignored too.
func (d declaration) withoutContent() declaration {
	d.ignored, d.Content = true, Content{Null: true}
	return d
}

// validated holds the outline of each configuration as it was written. The zero value is ready for use.
type validated struct {
	outlines sync.Map
}

// outline is the part of a configuration that ignore_changes can hide. With no object, it stands for any.
type outline struct {
	object, keys string
	null, pinned bool
}

func outlineOf(d declaration) outline {
	return outline{d.Name + "\n" + d.Address, strings.Join(d.keys(), "\n"), d.Null, d.Pins.Set()}
}

func (v *validated) add(d declaration) {
	o := outlineOf(d)
	v.outlines.Store(o.object, true)
	v.outlines.Store(o, true)
	o.object = ""
	v.outlines.Store(o, true)
}

// reveal marks a plan's declaration as ignored if no configuration was written like it.
func (v *validated) reveal(d declaration, keyed bool) declaration {
	o := outlineOf(d)
	if _, named := v.outlines.Load(o.object); !named {
		o.object = "" // ignore_changes has put the state's name or region in place of the configured one.
	}
	_, asWritten := v.outlines.Load(o)
	o.pinned = !o.pinned
	_, butForPin := v.outlines.Load(o)
	switch {
	case asWritten:
	case butForPin && o.pinned:
		return d.withoutContent()
	case !butForPin:
		d.ignored = d.Null || (keyed && !d.KeysUnknown)
	}
	return d
}
