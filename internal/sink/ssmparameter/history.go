package ssmparameter

import (
	"context"
	"strconv"
	"time"

	"terraform-provider-mayfly/internal/sink"
)

func formatVersion(version int64) string {
	return strconv.FormatInt(version, 10)
}

func (p *parameter) Version(ctx context.Context, _ *instance) (string, error) {
	live, err := p.latest(ctx)
	return formatVersion(live.Version), err
}

// Date takes a version above the latest that was read for this operation's own change of settings, which kept the value.
func (p *parameter) Date(ctx context.Context, version string) (time.Time, error) {
	found, err := p.latest(ctx)
	if number, _ := strconv.ParseInt(version, 10, 64); err == nil && number < found.Version {
		found, err = p.GetParameter(ctx, p.name+":"+version, false)
	}
	return found.Modified, err
}

func (p *parameter) ValuesAt(ctx context.Context, version string) (sink.Values, error) {
	if live, err := p.latest(ctx); err != nil || version == formatVersion(live.Version) {
		p.since = max(p.since, live.Version)
		return p.Values(ctx)
	}
	found, err := p.GetParameter(ctx, p.name+":"+version, true)
	return sink.Values{sink.OnlyKey: []byte(found.Value)}, err
}
