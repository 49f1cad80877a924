// Package secretsmanager holds the two stores that write to a Secrets Manager
// secret: one owns its current value, and the other some keys of that value.
// Neither creates or deletes the secret.
package secretsmanager

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// target is in both stores' models.
type target struct {
	sink.Common
	ID           types.String `tfsdk:"id"`
	ARN          types.String `tfsdk:"arn"`
	VersionID    types.String `tfsdk:"version_id"`
	Receipt      types.String `tfsdk:"receipt"`
	Region       types.String `tfsdk:"region"`
	SecretID     types.String `tfsdk:"secret_id"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	KeepExisting types.Bool   `tfsdk:"keep_existing"`
}

// private is both stores' own private state.
type private struct {
	// WrittenAt is when the resource last wrote, in Unix seconds.
	WrittenAt int64 `json:"written_at,omitempty"`
}

// mayLag reports whether the last write is so recent that a read may not show it yet.
func (p private) mayLag() bool {
	return time.Since(time.Unix(p.WrittenAt, 0)) < time.Minute
}

func withTarget(own map[string]schema.Attribute) map[string]schema.Attribute {
	own["secret_id"] = schema.StringAttribute{
		Required: true, Validators: check.NotEmpty,
		MarkdownDescription: "Name or ARN of the secret, which must exist by apply. Another spelling of the same secret writes nothing, and another secret is treated as on a create.",
	}
	own["region"] = awsstore.RegionAttribute("that of `secret_id` if it is an ARN, and otherwise to the provider's")
	own["arn"] = schema.StringAttribute{Computed: true, MarkdownDescription: "ARN of the secret."}
	own["receipt"] = schema.StringAttribute{
		Computed: true, MarkdownDescription: "An opaque string for the `of` of a `mayfly_receipt`. It says nothing of the value.",
	}
	return own
}

func identityAttributes() []sink.IdentityAttribute {
	return awsstore.Identity("secret_id", "Name or ARN of the secret.")
}

// identity names the secret "" while a move is carrying its value, since the framework refuses an identity that is all null.
func (t *target) identity() []types.String {
	return []types.String{types.StringValue(t.SecretID.ValueString()), t.Region}
}

func (t *target) arguments(pins ...types.String) sink.Arguments {
	return sink.Arguments{
		Name: t.SecretID.ValueString(), Address: awsstore.Address("secretsmanager", t.Region, t.SecretID),
		Version: t.VersionID.ValueString(), Pins: pins, Overwrite: t.Overwrite, KeepExisting: t.KeepExisting, Common: &t.Common,
		Receipt: &t.Receipt, ARN: t.ARN.ValueString(),
	}
}

// plan never asks for a replacement: destroy leaves the value, so naming another secret is an update.
func plan[M any](ctx context.Context, p *sink.Planning[M, private], targetOf func(*M) *target) {
	planned, configured, prior := targetOf(p.Model), targetOf(p.Config), &target{}
	if p.Prior != nil {
		prior = targetOf(p.Prior)
		planned.ARN, planned.VersionID, planned.Receipt = prior.ARN, prior.VersionID, prior.Receipt
	}
	if configured.Region.IsNull() && planned.SecretID.IsUnknown() {
		planned.Region = types.StringUnknown()
	} else {
		planned.Region = awsstore.PlanRegion(ctx, p, configured.Region, awsclient.RegionOf(planned.SecretID.ValueString()), prior.Region)
	}
}

func markUnknown[M any](p *sink.Planning[M, private], planned *target, mayChange sink.MayChange) {
	if mayChange >= sink.Version {
		planned.VersionID = types.StringUnknown()
	}
	if mayChange >= sink.Identity {
		planned.ARN = types.StringUnknown()
	}
	awsstore.MarkRegionUnknown(p.Outlook, &planned.Region, mayChange)
}

// secret is what both stores do with a live secret.
type secret struct {
	*secrets.Client

	id     string
	pinned bool
	prior  target // zero if there is no state
	// expected says that the secret was there, or may just have been made, so "not found" may be a lag.
	expected bool
	// awaited is a version that was written so recently that a description may lack it.
	awaited string
	// trustedARN is set if a refresh has checked the ARN in state, so that a write can do without a description.
	trustedARN string
	writtenAt  int64

	versions    map[string]secrets.Version
	description sink.Once[secrets.Description]
}

func open[M any](ctx context.Context, in *sink.Instance[M, private], targetOf func(*M) *target, pinned bool) (secret, error) {
	t := targetOf(in.Model)
	client, err := awsstore.Client(ctx, in.Clients, t.Region)
	if err != nil {
		return secret{}, err
	}
	s := secret{Client: secrets.New(client), id: t.SecretID.ValueString(), pinned: pinned, expected: call.IsAfterWrites(ctx)}
	s.versions = map[string]secrets.Version{}
	if in.Prior != nil {
		s.prior = *targetOf(in.Prior)
	}
	if in.Prior == nil || !t.SecretID.Equal(s.prior.SecretID) || !t.Region.Equal(s.prior.Region) {
		return s, nil
	}
	s.expected, s.writtenAt = true, in.Own.WrittenAt
	if in.Own.mayLag() {
		s.awaited = cmp.Or(in.Private.Seen, s.prior.VersionID.ValueString())
	}
	if pinned && in.Config != nil && !in.Private.Stale {
		s.trustedARN = s.prior.ARN.ValueString()
	}
	return s, nil
}

// describe asks by the ID as it is configured. Only AWS can say which secret that names.
func (s *secret) describe(ctx context.Context) (secrets.Description, error) {
	return s.description.Get(func() (secrets.Description, error) {
		live, err := call.Until(ctx, call.Lag, func() (secrets.Description, error) { return s.DescribeSecret(ctx, s.id) },
			func(live secrets.Description, err error) bool {
				return !s.expected || awsstore.CaughtUp(err == nil && s.showsAwaited(ctx, live), err)
			})
		if fault.Is(err, fault.NotFound) {
			failure := fault.From(err)
			failure.Fix = "This resource only writes to a secret. Check the name, the region and the account, and refer to the resource that makes the secret, so that it comes first."
			return live, failure
		}
		return live, err
	})
}

func (s *secret) showsAwaited(ctx context.Context, live secrets.Description) bool {
	return s.awaited == "" || live.ARN != s.prior.ARN.ValueString() || slices.Contains(live.Labelled, s.awaited) || s.followsAwaited(ctx, live)
}

func (s *secret) resolve(ctx context.Context) (arn string, err error) {
	live, err := s.describe(ctx)
	if fault.Is(err, fault.Denied) && s.trustedARN != "" {
		return s.trustedARN, nil // A call by ARN can reach no other secret.
	}
	return live.ARN, err
}

func (s *secret) isSame(ctx context.Context) (bool, error) {
	arn, err := s.resolve(ctx)
	return err == nil && arn == s.prior.ARN.ValueString(), err
}

func (s *secret) Permits(ctx context.Context, use sink.Use) error {
	if !use.Writing {
		return nil
	}
	live, err := s.describe(ctx)
	if err != nil {
		return err
	}
	return refused(s.CheckWritable(ctx, live))
}

func refused(err error) error {
	if err == nil {
		return nil
	}
	failure := fault.From(err)
	failure.Code = sink.CodeRefused
	return failure
}

// write calls put if there is anything to write, and records the version that holds the content.
func (s *secret) write(ctx context.Context, t *target, own *private, change sink.Change, put func(arn string) (versionID string, err error)) error {
	arn, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	versionID := s.prior.VersionID.ValueString()
	if len(change.Values) > 0 {
		if versionID, err = put(arn); err != nil {
			return err
		}
		own.WrittenAt = time.Now().Unix()
	} else if s.description.Done() && (change.TakeOver || !s.pinned) {
		live, _ := s.describe(ctx)
		versionID = live.CurrentID
	}
	t.ARN, t.Region, t.VersionID = types.StringValue(arn), types.StringValue(s.Region()), types.StringValue(versionID)
	return nil
}

// lookUp finds the secret of an import ID. Whichever version the ID names, the resource takes over the current one.
func lookUp[M any](ctx context.Context, in *sink.Instance[M, private], importID string) (target, error) {
	id, region := awsstore.SplitImportID(importID)
	secretID, _, _ := strings.Cut(id, "|")
	client, err := awsstore.Client(ctx, in.Clients, region)
	if err != nil {
		return target{}, err
	}
	live, err := call.Until(ctx, call.Lag, func() (secrets.Description, error) { return secrets.New(client).DescribeSecret(ctx, secretID) },
		func(live secrets.Description, err error) bool {
			return awsstore.CaughtUp(live.CurrentID != "", err)
		})
	if err == nil && live.CurrentID == "" {
		err = client.Fail(ctx, &fault.Error{Cause: "The secret has no value yet.", Fix: "Drop the import: creating the resource writes the first value."})
	}
	return target{
		SecretID: types.StringValue(secretID), Region: types.StringValue(client.Region()),
		ARN: types.StringValue(live.ARN), VersionID: types.StringValue(live.CurrentID),
	}, err
}
