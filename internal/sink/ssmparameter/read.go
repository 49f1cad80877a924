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
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// parameter is a live parameter. SSM gives its value, its settings and its tags
// in three calls, and rations descriptions, so each is read only when needed.
type parameter struct {
	*parameters.Client

	name string
	// since is the version in state. Reads can lag, so they wait for it.
	since int64

	decrypted   sink.Once[parameters.Parameter]
	newest      sink.Once[parameters.Parameter] // needs no right to decrypt, but may hold the value all the same
	description sink.Once[parameters.Description]
	tagList     sink.Once[map[string]string]
}

var _ interface {
	sink.Whole[model, private]
	sink.Versioned
} = &parameter{}

func open(ctx context.Context, in *instance, m *model) (*parameter, error) {
	client, err := awsstore.Client(ctx, in.Clients, m.Region)
	if err != nil {
		return nil, err
	}
	p := &parameter{Client: parameters.New(client), name: m.Name.ValueString()}
	if in.Prior != nil {
		p.since = in.Prior.Version.ValueInt64()
	}
	return p, nil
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
		func(live parameters.Parameter, err error) bool {
			return awsstore.CaughtUp(live.Version >= version, err)
		})
}

func (p *parameter) get(ctx context.Context) (parameters.Parameter, error) {
	return p.decrypted.Get(func() (parameters.Parameter, error) { return p.getSince(ctx, p.since, true) })
}

func (p *parameter) describe(ctx context.Context) (parameters.Description, error) {
	return p.description.Get(func() (parameters.Description, error) {
		return call.Until(ctx, p.patience(ctx), func() (parameters.Description, error) { return p.DescribeParameter(ctx, p.name) },
			func(live parameters.Description, err error) bool {
				return awsstore.CaughtUp(live.Version >= p.since, err)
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
	return p.newest.Get(func() (parameters.Parameter, error) {
		if p.decrypted.Done() {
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

// stamp is a parameter's sink.Private.ObjectID: one of its versions, and when that was written.
// A parameter that is made anew has other dates, whatever its version numbers.
type stamp struct{ version, milliseconds int64 }

func stampOf(version int64, modified time.Time) stamp {
	return stamp{version, modified.UnixMilli()}
}

func (s stamp) String() string { return fmt.Sprintf("%d@%d", s.version, s.milliseconds) }

// parseStamp gives the zero stamp for "".
func parseStamp(recorded string) (s stamp) {
	_, _ = fmt.Sscanf(recorded, "%d@%d", &s.version, &s.milliseconds)
	return s
}

func (p *parameter) Marks(ctx context.Context) (sink.Marks, error) {
	tags, err := p.tags(ctx)
	return sink.Marks{Holder: tags[ownerTag], Guest: tags[guestTag]}, err
}

// IsSame goes by the marks. For a guest, and for a parameter that has none, it goes by the stamp.
func (p *parameter) IsSame(ctx context.Context, in *instance) (bool, error) {
	marked := func(tags map[string]string) bool {
		return in.Private.Mark != "" && (tags[ownerTag] == in.Private.Mark || tags[guestTag] == in.Private.Mark)
	}
	tags, err := p.tags(ctx)
	if err != nil || marked(tags) {
		return err == nil, err
	}
	if tags[ownerTag] == "" || in.Private.Guest || isMovedWithoutMark(in) {
		if same, err := p.hasStamp(ctx, in); same || err != nil {
			return same, err
		}
	}
	// The tags may lag the write of our mark.
	tags, err = call.Until(ctx, call.Lag, func() (map[string]string, error) { return p.ParameterTags(ctx, p.name) },
		func(tags map[string]string, err error) bool { return err != nil || marked(tags) })
	if err == nil {
		p.tagList = sink.Known(tags)
	}
	return err == nil && marked(tags), err
}

// isMovedWithoutMark says that a mark on the parameter may be this resource's own, from a run of the same move that was killed.
func isMovedWithoutMark(in *instance) bool {
	return in.Private.Mark == "" && in.Private.Move.UnderWay()
}

func (p *parameter) hasStamp(ctx context.Context, in *instance) (bool, error) {
	live, err := p.latest(ctx)
	recorded := parseStamp(in.Private.ObjectID)
	switch {
	case err != nil, !in.Prior.hasARN(live.ARN), live.Version < recorded.version:
		return false, err
	case recorded == stamp{}:
		// The state of a move gives only the version.
		return in.Private.Mark == "" && live.Version >= in.Prior.Version.ValueInt64(), nil
	case live.Version > recorded.version:
		if live, err = p.GetParameter(ctx, fmt.Sprintf("%s:%d", p.name, recorded.version), false); fault.Is(err, fault.NotFound) {
			return false, nil
		}
	}
	return err == nil && stampOf(live.Version, live.Modified) == recorded, err
}

func (m *model) hasARN(arn string) bool {
	return arn == "" || m.ARN.IsNull() || m.ARN.ValueString() == arn
}

// looksUnchanged reports whether nothing in a read shows a write since state was recorded.
func looksUnchanged(in *instance, live parameters.Parameter) bool {
	recorded := parseStamp(in.Private.ObjectID)
	return live.Version == in.Prior.Version.ValueInt64() && live.Type == in.Prior.Type.ValueString() && in.Prior.hasARN(live.ARN) &&
		(recorded.version != live.Version || recorded == stampOf(live.Version, live.Modified))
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
	checked := !unchanged || in.Private.Stale || hasTags(in) || isMovedWithoutMark(in)
	if checked {
		// A "not found" now is a lag, since the parameter has just been read.
		if same, err := p.IsSame(ctx, in); fault.Is(err, fault.NotFound) {
			return true, nil
		} else if !same {
			return false, err
		}
		tags, _ := p.tags(ctx)
		if refreshTags(in, tags); isMovedWithoutMark(in) {
			in.Private.Mark = tags[ownerTag]
		}
	} else {
		refreshTags(in, nil)
	}
	if in.Private.Mark == "" || (checked && (!unchanged || in.Private.ObjectID == "")) {
		in.Private.ObjectID = stampOf(live.Version, live.Modified).String()
	}
	in.Private.Move.Compare(formatVersion(live.Version))
	state.ARN = managed.StringOrNull(cmp.Or(live.ARN, state.ARN.ValueString()))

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
