package ssmparameter

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

func (p *parameter) Create(ctx context.Context, in *instance, values sink.Values) (bool, error) {
	value, want := string(values[sink.OnlyKey]), in.Model.settings()
	tags := tagPolicy(in).WithDefaults(sink.Entries(in.Model.Tags))
	tags[ownerTag] = in.Private.Mark
	written, err := p.CreateParameter(ctx, p.name, value, forPut(in, value, want), tags)
	if fault.HasCode(err, "ParameterAlreadyExists") {
		// Whether to take it over must be decided on its latest value.
		described, err := p.describe(ctx)
		p.since = described.Version
		return false, err
	}
	if err == nil {
		err = p.confirm(ctx, in, want, written)
	}
	if err != nil {
		return false, err
	}
	p.record(in, want, written)

	// An error now would taint the parameter, and replacing it would rotate a pinned value.
	p.since = written.Version
	live, err := p.latest(ctx)
	if in.Model.ARN = managed.StringOrNull(live.ARN); err != nil {
		in.Diags.AddWarning(fmt.Sprintf("Parameter %q was written, but its ARN is null until a refresh can read it", p.name), fault.From(err).Detail())
	} else {
		in.Private.ObjectID = stampOf(live.Version, live.Modified).String()
	}
	return true, nil
}

// forPut leaves the tier to the account's default where the configuration does, and the standard one would not do.
func forPut(in *instance, value string, want settings) settings {
	if in.Config.Tier.IsNull() && want.Tier == standardTier && (tooLongForStandard(value) || needsAdvancedTier(want.DataType)) {
		want.Tier, in.Own.Undescribed = "", true
	}
	return want
}

func (p *parameter) record(in *instance, sent settings, written parameters.Written) {
	sent.Tier = cmp.Or(written.Tier, sent.Tier)
	in.Model.setSettings(sent)
	in.Model.Region, in.Model.Version = types.StringValue(p.Region()), types.Int64Value(written.Version)
	in.Own.ChoseKey = !in.Config.KeyID.IsNull()
}

// confirm waits for an image's ID to be stored. SSM checks that only after it has answered, and then drops a bad one silently.
func (p *parameter) confirm(ctx context.Context, in *instance, sent settings, written parameters.Written) error {
	if sent.DataType != parameters.ImageDataType {
		return nil
	}
	stored := func(live parameters.Description, err error) bool {
		return awsstore.CaughtUp(live.Version >= written.Version, err)
	}
	live, err := call.Until(ctx, in.Policy().Timeout, func() (parameters.Description, error) { return p.DescribeParameter(ctx, p.name) }, stored)
	if !stored(live, err) {
		return p.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "SSM accepted the value but had not stored it by the timeout. It does that when the value is not the ID of an available image.",
			Fix:   "Check that the image exists in this account and region, and that this identity may call ec2:DescribeImages.",
		})
	}
	return err
}

// Write sets the tags first in an update, since they are harmless to repeat. When the parameter
// changes hands they go last, so that a sink whose put has failed does not become its holder.
func (p *parameter) Write(ctx context.Context, in *instance, change sink.Change) error {
	retag := func() error {
		live, err := p.tags(ctx)
		if err != nil {
			return err
		}
		edits := tagEdits(in, live, change.TakeOver)
		maps.Copy(edits, change.Marks.Edits(live, ownerTag, guestTag))
		return p.TagParameter(ctx, p.name, edits)
	}
	put := func() error { return p.putIfNeeded(ctx, in, change) }

	first, second := retag, put
	if change.TakeOver || p.changesHands(ctx, change) {
		first, second = put, retag
	}
	if err := first(); err != nil {
		return err
	}
	return second()
}

func (p *parameter) changesHands(ctx context.Context, change sink.Change) bool {
	live, _ := p.Marks(ctx) // Setting the tags reports a failure to read them.
	return live.Holder != "" && live.Holder != change.Marks.Holder
}

func (p *parameter) putIfNeeded(ctx context.Context, in *instance, change sink.Change) error {
	if !change.TakeOver && !in.Model.Version.IsUnknown() {
		in.Own.ChoseKey = !in.Config.KeyID.IsNull()
		return nil // The plan showed no new version.
	}
	value, hasValue := change.Values[sink.OnlyKey]
	have, version, err := p.liveSettings(ctx, in, change)
	if err != nil {
		return err
	}
	want, written := wanted(in, have), parameters.Written{Version: version, Tier: have.Tier}
	switch {
	case change.TakeOver && have.Tier == advancedTier && want.Tier == standardTier:
		return p.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "It already exists in the advanced tier, which SSM cannot change to the standard one. It was left untouched.",
			Fix:   "Remove `tier`, or delete the parameter first.",
		})
	case hasValue:
		written, err = p.OverwriteParameter(ctx, p.name, string(value), forPut(in, string(value), want))
	case !satisfies(have, want):
		written, err = p.putSettings(ctx, want)
		if err == nil && in.Private.Seen == formatVersion(written.Version-1) {
			in.Private.Seen = formatVersion(written.Version) // It has the same value, so no refresh needs to compare the two.
		}
	}
	if err == nil && written.Version != version {
		err = p.confirm(ctx, in, want, written)
	}
	if err == nil {
		p.record(in, want, written)
	}
	return err
}

// liveSettings takes state's word for them unless a read has shown a later version.
func (p *parameter) liveSettings(ctx context.Context, in *instance, change sink.Change) (settings, int64, error) {
	if !change.TakeOver {
		in.Model.ARN = in.Prior.ARN
		if len(change.Values) > 0 {
			if _, unread := p.get(ctx); unread != nil && !fault.Is(unread, fault.NotFound) {
				return in.Prior.settings(), p.since, nil // A new pin can replace a value that may not be read, or cannot be decrypted.
			}
		}
		if !in.Model.sameSettings(in.Prior) {
			_, _ = p.get(ctx) // The put will need the value, so one read serves both.
		}
		live, err := p.latest(ctx)
		if err != nil || looksUnchanged(in, live) {
			return in.Prior.settings(), live.Version, err
		}
		// Terraform will not take settings that the plan did not show, so the next refresh must.
		p.since, in.Own.Undescribed = max(p.since, live.Version), true
	}
	described, err := p.describe(ctx)
	if err == nil && change.TakeOver {
		in.Model.ARN, in.Private.ObjectID = managed.StringOrNull(described.ARN), stampOf(described.Version, described.Modified).String()
	}
	return described.Settings, described.Version, err
}

// putSettings changes the settings alone. SSM needs a value with every put and
// has no conditional one, so this sends back the value that it has just read.
func (p *parameter) putSettings(ctx context.Context, want settings) (parameters.Written, error) {
	live, err := p.get(ctx)
	if err != nil {
		return parameters.Written{}, err
	}
	if live.Version < p.since {
		return parameters.Written{}, p.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "SSM still gives an older version than the one last written, and sending its value back would undo that write.",
			Fix:   "Plan and apply again.",
		})
	}
	// A second try starts from a new read, since the value may have been rotated meanwhile.
	written, again, err := p.OverwriteParameterOnce(ctx, p.name, live.Value, want)
	if again {
		failure := fault.From(err)
		failure.Code = sink.CodeRaced
		return written, failure
	}

	// A gap in the version numbers shows a write between our read and our put. Its value goes back on top.
	for read := live.Version; err == nil && written.Version > read+1; {
		sent, overtaken := live.Value, fmt.Sprintf("%s:%d", p.name, written.Version-1)
		live, err = call.Until(ctx, call.Lag, func() (parameters.Parameter, error) { return p.GetParameter(ctx, overtaken, true) }, call.Found)
		if err != nil {
			failure := fault.Beneath(err)
			failure.Cause = "Another writer changed the value during this update, which put the older value back. " + failure.Cause
			failure.Fix = "Put the value of " + overtaken + " again."
			return written, p.Fail(ctx, failure)
		}
		if read = written.Version; live.Value != sent {
			written, err = p.OverwriteParameter(ctx, p.name, live.Value, want)
		}
	}
	return written, err
}

func (p *parameter) Leave(ctx context.Context, _ *instance, marks sink.Marks, _ []string) error {
	live, err := p.tags(ctx)
	if err != nil {
		return err
	}
	return p.TagParameter(ctx, p.name, marks.Edits(live, ownerTag, guestTag))
}

func (p *parameter) Delete(ctx context.Context) error {
	return p.DeleteParameter(ctx, p.name)
}
