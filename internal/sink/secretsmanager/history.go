package secretsmanager

import (
	"context"
	"time"

	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// current is the ID of the version that has AWSCURRENT.
func (s *secret) current(ctx context.Context) (string, error) {
	live, err := s.describe(ctx)
	return live.CurrentID, err
}

// version reads a version once. It waits for one that is known to exist, since its read can lag.
func (s *secret) version(ctx context.Context, arn, id string, exists bool) (secrets.Version, error) {
	if known, read := s.versions[id]; read {
		return known, nil
	}
	version, err := call.Until(ctx, call.Lag, func() (secrets.Version, error) { return s.GetSecret(ctx, arn, id, "") },
		func(version secrets.Version, err error) bool { return !exists || call.Found(version, err) })
	if err == nil {
		s.versions[id] = version
	}
	return version, err
}

// versionOf reads any version of the secret as it is described.
func (s *secret) versionOf(ctx context.Context, id string) (secrets.Version, error) {
	live, err := s.describe(ctx)
	if err == nil && id == "" {
		err = s.Fail(ctx, &fault.Error{Kind: fault.NotFound, Cause: "The secret had no value."})
	}
	if err != nil {
		return secrets.Version{}, err
	}
	return s.version(ctx, live.ARN, id, id == live.CurrentID || id == s.awaited)
}

// followsAwaited reports whether the current version is newer than the awaited one, which has lost its labels.
func (s *secret) followsAwaited(ctx context.Context, live secrets.Description) bool {
	if live.CurrentID == "" {
		return false
	}
	current, err := s.version(ctx, live.ARN, live.CurrentID, false)
	if err != nil {
		return false
	}
	awaited, err := s.version(ctx, live.ARN, s.awaited, false)
	return err == nil && current.Created.After(awaited.Created)
}

// Date lists the versions for a pinned sink, which should not need the value. Either right is enough.
func (s *secret) Date(ctx context.Context, id string) (time.Time, error) {
	var unlisted error
	if _, read := s.versions[id]; !read && s.pinned && id != "" {
		made, err := s.VersionDate(ctx, s.id, id)
		if unlisted = err; err == nil {
			return made, nil
		}
	}
	version, err := s.versionOf(ctx, id)
	switch {
	case err == nil:
		return version.Created, nil
	case s.writtenAt != 0 && id == s.prior.VersionID.ValueString():
		return time.Unix(s.writtenAt, 0), nil
	case unlisted != nil:
		return time.Time{}, unlisted
	}
	return time.Time{}, err
}
