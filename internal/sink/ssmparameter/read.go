package ssmparameter

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
)

// parameter is a live parameter. SSM gives its value, its settings and its tags
// in three calls, and rations descriptions, so each is read only when needed.
type parameter struct {
	*parameters.Client

	name string
	// since is the version in state. Reads can lag, so they wait for it.
	since int64

	plain       sink.Once[parameters.Parameter]
	sealed      sink.Once[parameters.Parameter] // read without the right to decrypt
	description sink.Once[parameters.Description]
	tagList     sink.Once[map[string]string]
}

var _ sink.Whole[model, private] = &parameter{}

func open(ctx context.Context, in *instance, m *model) (*parameter, error) {
	client, err := in.InRegion(ctx, m.Region)
	p := &parameter{Client: parameters.New(client), name: m.Name.ValueString()}
	if in.Prior != nil {
		p.since = in.Prior.Version.ValueInt64()
	}
	return p, err
}

// patience is how long to wait out "not found". A parameter that nothing has told of is simply not there.
func (p *parameter) patience(ctx context.Context) time.Duration {
	if p.since > 0 || call.IsAfterWrites(ctx) {
		return call.Lag
	}
	return 0
}

func (p *parameter) getSince(ctx context.Context, version int64, decrypt bool) (parameters.Parameter, error) {
	return call.Until(ctx, p.patience(ctx), func() (parameters.Parameter, error) { return p.GetParameter(ctx, p.name, decrypt) },
		func(live parameters.Parameter, err error) bool { return sink.CaughtUp(live.Version >= version, err) })
}

func (p *parameter) get(ctx context.Context) (parameters.Parameter, error) {
	return p.plain.Get(func() (parameters.Parameter, error) { return p.getSince(ctx, p.since, true) })
}

func (p *parameter) describe(ctx context.Context) (parameters.Description, error) {
	return p.description.Get(func() (parameters.Description, error) {
		return call.Until(ctx, p.patience(ctx), func() (parameters.Description, error) { return p.DescribeParameter(ctx, p.name) },
			func(live parameters.Description, err error) bool {
				return sink.CaughtUp(live.Version >= p.since, err)
			})
	})
}

func (p *parameter) tags(ctx context.Context) (map[string]string, error) {
	return p.tagList.Get(func() (map[string]string, error) {
		return call.Until(ctx, p.patience(ctx), func() (map[string]string, error) { return p.ParameterTags(ctx, p.name) }, call.Found)
	})
}

// latest says which version is the latest, and needs no right to read or decrypt a value.
func (p *parameter) latest(ctx context.Context) (parameters.Parameter, error) {
	return p.sealed.Get(func() (parameters.Parameter, error) {
		if p.plain.Done() {
			if live, err := p.get(ctx); !fault.Is(err, fault.Denied) {
				return live, err
			}
		} else if live, err := p.getSince(ctx, p.since, false); !fault.Is(err, fault.Denied) {
			return live, err
		}
		described, err := p.describe(ctx)
		return parameters.Parameter{ARN: described.ARN, Type: described.Type, Version: described.Version, Modified: described.Modified}, err
	})
}

func (p *parameter) Values(ctx context.Context) (sink.Values, error) {
	live, err := p.get(ctx)
	return sink.Values{sink.OnlyKey: []byte(live.Value)}, err
}

// stamp is a parameter's origin: one of its versions, and when that was written.
// A parameter that is made anew has other dates, whatever its version numbers.
type stamp struct{ version, milliseconds int64 }

func stampOf(version int64, modified time.Time) stamp {
	return stamp{version, modified.UnixMilli()}
}

func (s stamp) String() string { return fmt.Sprintf("%d@%d", s.version, s.milliseconds) }

// parseStamp gives the zero stamp for "".
func parseStamp(origin string) (s stamp) {
	_, _ = fmt.Sscanf(origin, "%d@%d", &s.version, &s.milliseconds)
	return s
}

func (p *parameter) HasMark(ctx context.Context, mark string) (bool, error) {
	tags, err := p.tags(ctx)
	return err == nil && tags[ownerTag] == mark, err
}

// IsOurs goes by the mark, and for a parameter that has none by the origin.
func (p *parameter) IsOurs(ctx context.Context, in *instance) (bool, error) {
	tags, err := p.tags(ctx)
	if err != nil || (tags[ownerTag] == in.Private.Mark && in.Private.Mark != "") {
		return err == nil, err
	}
	if tags[ownerTag] == "" {
		if same, err := p.hasOrigin(ctx, in); same || err != nil {
			return same, err
		}
	}
	// The tags may lag the write of our mark.
	tags, err = call.Until(ctx, call.Lag, func() (map[string]string, error) { return p.ParameterTags(ctx, p.name) },
		func(tags map[string]string, err error) bool { return err != nil || tags[ownerTag] == in.Private.Mark })
	return err == nil && in.Private.Mark != "" && tags[ownerTag] == in.Private.Mark, err
}

func (p *parameter) hasOrigin(ctx context.Context, in *instance) (bool, error) {
	live, err := p.latest(ctx)
	origin := parseStamp(in.Private.Origin)
	switch {
	case err != nil, !in.Prior.hasARN(live.ARN), live.Version < origin.version:
		return false, err
	case origin == stamp{}:
		// Another provider's state, or an earlier release's, gives only the version.
		return in.Private.Mark == "" && live.Version >= in.Prior.Version.ValueInt64(), nil
	case live.Version > origin.version:
		if live, err = p.GetParameter(ctx, fmt.Sprintf("%s:%d", p.name, origin.version), false); fault.Is(err, fault.NotFound) {
			return false, nil
		}
	}
	return err == nil && stampOf(live.Version, live.Modified) == origin, err
}

func (m *model) hasARN(arn string) bool {
	return arn == "" || m.ARN.IsNull() || m.ARN.ValueString() == arn
}

// looksUnchanged reports whether nothing in a read shows a write since state was recorded.
func looksUnchanged(in *instance, live parameters.Parameter) bool {
	origin := parseStamp(in.Private.Origin)
	return live.Version == in.Prior.Version.ValueInt64() && live.Type == in.Prior.Type.ValueString() && in.Prior.hasARN(live.ARN) &&
		(origin.version != live.Version || origin == stampOf(live.Version, live.Modified))
}

// Refresh costs one read while nothing has changed and no tags are declared.
func (p *parameter) Refresh(ctx context.Context, in *instance) (bool, error) {
	state := in.Model
	if state.Pin.IsNull() {
		// The plan will want the value, so one read serves both.
		if _, err := p.get(ctx); err != nil {
			return false, err
		}
	}
	live, err := p.latest(ctx)
	if err != nil {
		return false, err
	}
	unchanged := looksUnchanged(in, live)
	checked := !unchanged || in.Private.Stale || len(state.Tags.Elements()) > 0
	if checked {
		// A "not found" now is a lag, since the parameter has just been read.
		if ours, err := p.IsOurs(ctx, in); fault.Is(err, fault.NotFound) {
			return true, nil
		} else if !ours {
			return false, err
		}
		tags, _ := p.tags(ctx)
		state.Tags = sink.RefreshDeclared(state.Tags, tags)
	}
	if in.Private.Mark == "" || (checked && (!unchanged || in.Private.Origin == "")) {
		in.Private.Origin = stampOf(live.Version, live.Modified).String()
	}
	state.ARN = sink.StringOrNull(cmp.Or(live.ARN, state.ARN.ValueString()))

	// Every change of a setting makes a version, so an unchanged parameter needs no description.
	if !unchanged || in.Own.Undescribed || in.Private.Stale || p.description.Done() {
		p.since = live.Version
		described, err := p.describe(ctx)
		if err != nil {
			return true, ignoreNotFound(err)
		}
		state.setSettings(described.Settings)
		state.Version, in.Own.Undescribed = types.Int64Value(described.Version), false
	}
	return true, nil
}

func ignoreNotFound(err error) error {
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func (p *parameter) Adoptable(ctx context.Context, in *instance, _ sink.Values) (bool, error) {
	live, err := p.get(ctx)
	return live.Type == in.Model.Type.ValueString(), err
}
