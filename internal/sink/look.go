package sink

import (
	"context"
	"fmt"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// These read the live object for a plan, and warn of what the apply will do to it.
// Terraform folds warnings that share a summary, so a routine one has a fixed
// summary, and one that announces a loss names its object there.

// look reads the object in state, unless the refresh has done so.
func (p *planner[M, P]) look(ctx context.Context) (Values, error) {
	if p.reading.err != nil {
		return nil, p.reading.err
	}
	ctx = p.doing(ctx, "read", p.Prior)
	var (
		live Values
		err  error
	)
	if p.reading.object == nil {
		p.reading.object, err = p.store.Open(ctx, p.atPrior())
	}
	if err == nil {
		live, err = p.reading.object.Values(ctx)
	}
	return live, err
}

func (p *planner[M, P]) lookForDrift(ctx context.Context) (differs bool, err error) {
	live, err := p.look(ctx)
	if p.reading.object != nil && p.reading.err == nil {
		// This holds whether or not the value could be read.
		p.checkPermitted(ctx, p.reading.object, Use{Tracking: true})
	}
	var others []string
	if err == nil {
		others, err = othersKeys(ctx, p.reading.object, p.Instance)
	}
	switch {
	case fault.Is(err, fault.NotFound):
		return true, nil
	case err != nil:
		if p.reading.err == nil {
			reportUnread(err, p.Diags)
		}
		return false, err
	}

	keys := union(p.declared.Values.differingFrom(live).keys(), without(live.among(p.declared.dropped(p.Private)), others))
	if len(keys) > 0 {
		p.checkPermitted(ctx, p.reading.object, Use{Writing: true})
		p.Diags.AddWarning("A live value differs from its configuration", fmt.Sprintf(
			"What differs: %s, in %s. Either the source was rotated or the live object was edited. If the value is generated, it will differ in every plan: pin it with `%s`.",
			p.describe(keys), p.label(ctx, p.Prior), p.kind.Pin))
	}
	return len(keys) > 0, nil
}

func (p *planner[M, P]) describe(keys []string) string {
	if p.kind.Keyed {
		return ListKeys(keys)
	}
	return "the value"
}

// checkPermitted fails the plan only for a refusal. The apply reports any failure to read.
func (p *planner[M, P]) checkPermitted(ctx context.Context, object Object[M, P], use Use) {
	if err := permits(ctx, object, use); fault.HasCode(err, CodeRefused) {
		report.Error(p.Diags, err)
	}
}

// mayReplaceUnasked reports whether create's rules could replace a live value
// that the user may not know of.
func (p *planner[M, P]) mayReplaceUnasked() bool {
	d := p.declared
	if p.kind.Scope == CurrentValue {
		return (d.Overwrite.IsNull() || d.Overwrite.IsUnknown()) && !d.KeepExisting.ValueBool()
	}
	return (d.Overwrite.ValueBool() || d.Overwrite.IsUnknown()) && !d.KeepExisting.ValueBool()
}

// lookBeforeTakeOver never fails for want of a read, since the same apply may
// make the object, its cluster, or the right to read it.
func (p *planner[M, P]) lookBeforeTakeOver(ctx context.Context, object Object[M, P]) {
	ctx = p.Briefly(ctx)
	refusal := permits(ctx, object, Use{Writing: true})
	refused := fault.HasCode(refusal, CodeRefused)
	if !refused && !p.mayReplaceUnasked() {
		return
	}
	live, err := object.Values(ctx)
	keeps := p.declared.KeepExisting.ValueBool() && len(live.among(p.declared.keys())) > 0
	switch {
	case fault.Is(err, fault.NotFound), fault.Is(err, fault.Unconfigured):
	case !refused:
		p.warnOfOverwrite(ctx, live, err)
	case err == nil && !keeps && len(p.declared.Values.differingFrom(live)) > 0:
		report.Error(p.Diags, refusal)
	}
}

// lookBeforeFirstPin reports whether the write may change anything.
func (p *planner[M, P]) lookBeforeFirstPin(ctx context.Context) (changes bool) {
	live, err := p.look(ctx)
	if fault.Is(err, fault.NotFound) {
		return true
	}
	p.warnOfOverwrite(ctx, live, err)
	d := p.declared
	return err != nil || d.KeysUnknown || len(d.Values.differingFrom(live)) > 0 || len(d.dropped(p.Private)) > 0
}

func (p *planner[M, P]) warnOfOverwrite(ctx context.Context, live Values, unread error) {
	d := p.declared
	replaced := live.among(d.Values.differingFrom(live).keys())
	var detail string
	switch {
	case unread != nil:
		detail = "The plan could not read it. If it holds another value, the apply replaces that."
	case len(replaced) > 0 && d.known():
		detail = fmt.Sprintf("It already holds other content, and the apply replaces %s.", p.describe(replaced))
	case len(replaced) > 0, d.KeysUnknown && len(live) > 0:
		detail = "It already has content, and the configured value is not known yet. If the two differ, the apply replaces the live one."
	case d.ignored && len(live) > 0:
		detail = "It already has content, which `ignore_changes` does not protect, since it is not the object in state. If the configured value differs, the apply replaces the live one."
	default:
		return
	}
	advice := fmt.Sprintf("To keep the live value, set `keep_existing = true` and `%s`.", p.kind.Pin)
	if p.kind.Scope == CurrentValue && p.Prior == nil {
		advice += " To replace it without this warning, set `overwrite = true`."
	}
	p.Diags.AddWarning("This plan replaces a live value in "+p.label(ctx, p.Model), detail+"\n\n"+advice)
}

func (p *planner[M, P]) warnOfRemovals(ctx context.Context) {
	dropped := p.declared.dropped(p.Private)
	if len(dropped) == 0 {
		return
	}
	if live, err := p.look(ctx); err == nil {
		others, _ := othersKeys(ctx, p.reading.object, p.Instance)
		dropped = without(live.among(dropped), others)
	}
	if len(dropped) > 0 {
		p.Diags.AddWarning("This plan removes "+ListKeys(dropped), fmt.Sprintf(
			"The apply removes them from %s, since they are no longer declared.\n\nTo give a key up and leave its value there, name it in `release_keys`.", p.label(ctx, p.Prior)))
	}
}

func (p *planner[M, P]) warnOfNewValue(ctx context.Context, why string) {
	model := p.Prior
	if model == nil {
		model = p.Model
	}
	p.Diags.AddWarning("The pinned value of "+p.label(ctx, model)+" may be made anew", why+
		" The value is then made anew from the configuration, so a generated one changes. "+
		"`keep_existing` can only keep a value that is already in the new place.")
}
