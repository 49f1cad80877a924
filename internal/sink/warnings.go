package sink

import (
	"fmt"
)

// These are the warnings of a plan. Terraform folds warnings that share a summary,
// so a routine one has a fixed summary, and one that announces a loss names its object there.

func (p *decider) warn(summary, detail string) {
	p.warnings = append(p.warnings, warning{summary, detail})
}

// stateLabel names the object in state, if there is one.
func (s situation) stateLabel() string {
	if s.prior == nil {
		return s.label
	}
	return s.prior.label
}

func (k Kind) describe(keys []string) string {
	if k.Keyed {
		return ListKeys(keys)
	}
	return "the value"
}

func (p *decider) warnOfGenerator() {
	p.warn("A sink with no pin is fed by a generator", fmt.Sprintf(
		"The value of %s is generated anew in every run, so every plan will show an update and every apply will rotate it.\n\n"+
			"Set `%s`, so that it is written once.", p.label, p.kind.Pin))
}

func (p *decider) warnOfNoValueYet() {
	p.warn("An imported sink has no value yet", fmt.Sprintf(
		"The %s is imported and left as it is. Fill in `%s` before the next plan.", p.label, p.kind.Value))
}

func (p *decider) warnOfDrift(keys []string) {
	p.warn("A live value differs from its configuration", fmt.Sprintf(
		"What differs: %s, in %s. Either the source was rotated or the live object was edited.", p.kind.describe(keys), p.prior.label))
}

func (p *decider) warnOfAge() {
	d := p.declared
	detail := p.prior.age.WhyDue() + " The apply writes the configured value, as a new pin would."
	if d.known() && !d.ignored && p.live.unread == nil && len(p.differingKeys()) == 0 {
		detail += "\n\nThe configured value now equals the live one. " + staysDue
	}
	p.warn("The value of "+p.prior.label+" is due for rotation", detail)
}

const staysDue = "Writing the same value rotates nothing, so it stays due. Feed the sink from a generator, or change the value at its source."

func (p *decider) warnOfNoReceipt() {
	p.warn("The value of "+p.prior.label+" has no receipt",
		"Its latest value may not have reached the resources that use it: an update failed, or the value was changed elsewhere. "+
			"`number` rises, so the apply sends them the stored value. Nothing is rotated for that.\n\n"+
			"If the `mayfly_receipt` was removed with `state rm`, this never ends. Declare it again, apply, and then destroy it.")
}

func (p *decider) warnOfMissingKeys() {
	if missing := without(p.prior.Missing, p.declared.released()); len(missing) > 0 {
		p.warn("A pinned key has gone from "+p.prior.label, fmt.Sprintf(
			"It lacks %s. A pinned value is not written again, so the apply leaves that as it is.\n\n"+
				"To get the same value back, roll back to a version or a backup that has it. To make a new one, change `%s`.", ListKeys(missing), p.kind.Pin))
	}
}

func (p *decider) warnOfNothingToKeep(live reading) {
	d := p.declared
	if !p.kind.Keyed || d.KeysUnknown || len(d.Values) == 0 || len(live.values) == 0 || len(live.values.among(d.keys())) > 0 {
		return
	}
	p.warn("`keep_existing` finds nothing to keep in "+p.label, fmt.Sprintf(
		"It lacks %s, so the apply writes a new value. The keys that it has are %s.\n\nIf one of those holds the value to keep, declare it under that name.",
		ListKeys(d.keys()), ListKeys(live.values.keys())))
}

func (p *decider) warnOfAnothersMark() {
	if p.kind.Unmarked {
		p.warn("The "+p.label+" already exists", "It cannot carry another Mayfly resource's mark, so nothing tells lost state from a second workspace. "+
			"If the apply takes it over, this resource's destroy deletes it. With `keep_existing`, this resource is a guest until it writes a value, "+
			"and its destroy leaves the object.\n\nAfter lost state, `import` the object to make it this resource's again.")
		return
	}
	outcome := "If the apply takes it over, this resource's destroy deletes it, and the other's no longer does."
	if p.declared.KeepExisting.ValueBool() {
		outcome = "`keep_existing` keeps its value and leaves that mark. This resource is then a guest until it writes a value, and its destroy leaves the object."
	}
	p.warn("The "+p.label+" carries another Mayfly resource's mark",
		"Unless this plan renames or replaces that resource, this is either lost state or a second workspace that manages the same object. "+outcome+
			"\n\nAfter lost state, `import` the object to make it this resource's again. In a second workspace, give it another name.")
}

func (p *decider) warnOfOverwrite(live reading) {
	d := p.declared
	replaced := live.values.among(d.Values.differingFrom(live.values).keys())
	var detail string
	switch {
	case live.unread != nil:
		detail = "The plan could not read it. If it holds another value, the apply replaces that."
	case len(replaced) > 0 && d.known():
		detail = fmt.Sprintf("It already holds other content, and the apply replaces %s.", p.kind.describe(replaced))
	case len(replaced) > 0, d.KeysUnknown && len(live.values) > 0:
		detail = "It already has content, and the configured value is not known yet. If the two differ, the apply replaces the live one."
	case d.ignored && len(live.values) > 0:
		detail = "It already has content, which `ignore_changes` does not protect, since it is not the object in state. " +
			"If the configured value differs, the apply replaces the live one."
	default:
		return
	}
	advice := fmt.Sprintf("To keep the live value, set `keep_existing = true` and `%s`.", p.kind.Pin)
	if p.kind.Scope == CurrentValue && p.prior == nil {
		advice += " To replace it without this warning, set `overwrite = true`."
	}
	p.warn("This plan replaces a live value in "+p.label, detail+"\n\n"+advice)
}

func (p *decider) warnOfRemovals() {
	if removed := p.removedKeys(); len(removed) > 0 {
		p.warn("This plan removes "+ListKeys(removed), fmt.Sprintf(
			"The apply removes them from %s, since they are no longer declared.\n\n"+
				"To give a key up and leave its value there, name it in `release_keys`.", p.prior.label))
	}
}

// warnOfDroppedMembers is for a sink that writes one value, inside which other resources may own keys.
func (p *decider) warnOfDroppedMembers(live reading) {
	configured, current := p.declared.Values[OnlyKey], live.values[OnlyKey]
	if p.kind.KeysIn == nil || configured == nil || current == nil {
		return
	}
	if dropped := without(p.kind.KeysIn(current), p.kind.KeysIn(configured)); len(dropped) > 0 {
		p.warn("This plan removes "+ListKeys(dropped), fmt.Sprintf(
			"This resource writes the whole value of %s, and its configuration lacks those keys.\n\n"+
				"If another resource or writer owns them, write this one's keys with a `_data` resource instead.", p.label))
	}
}

func (p *decider) warnOfNewValue(why string) {
	p.warn("The pinned value of "+p.stateLabel()+" may be made anew", why+
		" The value is then made anew from the configuration, so a generated one changes. "+
		"`keep_existing` can only keep a value that is already in the new place.")
}

func (p *decider) warnOfUnknownReplacement() {
	p.warn("The pinned value of "+p.prior.label+" may be made anew",
		"An argument that cannot change in place is not known yet, so the plan shows an update. If the argument turns out unchanged, the value is kept. "+
			"If the object has gone by then, as it does with its namespace, it is made anew and a generated value changes. "+
			"Otherwise the apply fails and changes nothing, and the next plan shows the replacement.\n\n"+
			"To have the replacement in one apply, name the argument's source in `replace_triggered_by`.")
}

func (p *decider) warnOfUnshownReplacement() {
	p.warn("The "+p.prior.label+" needs a replacement that this plan cannot show",
		"An argument that cannot change in place has changed, and there was no refresh. The apply fails and changes nothing, "+
			"unless the object has already gone. Then its value is made anew.\n\n"+planWithRefresh)
}
