package identityprovider

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
)

// description holds secrets: never format it.
type description = idptypes.IdentityProviderType

// provider is a live identity provider. One call describes all of it.
type provider struct {
	*awsclient.Client

	poolID, name string
	// private is the record of the resource that opened it. inState says that it describes a provider.
	private sink.Private
	inState bool
	// justMade says that an attempt of this resource's create made it, though the reply was lost.
	justMade bool

	described sink.Once[*description]
}

var _ sink.Whole[model, struct{}] = &provider{}

func open(ctx context.Context, in *instance) (*provider, error) {
	p := &provider{poolID: in.Model.PoolID.ValueString(), name: in.Model.Name.ValueString(), private: in.Private, inState: in.Prior != nil}
	var err error
	p.Client, err = in.AWS(ctx, awsclient.Target{Region: cmp.Or(in.Model.Region.ValueString(), awsclient.RegionOfPool(p.poolID))})
	return p, err
}

func (p *provider) api() *idp.Client {
	return idp.NewFromConfig(p.Config)
}

// describe waits out "not found" for a provider that should be there, since a read can lag its creation.
func (p *provider) describe(ctx context.Context) (*description, error) {
	return p.described.Get(func() (*description, error) {
		var patience time.Duration
		if p.inState || p.justMade {
			patience = call.Lag
		}
		out, err := call.Until(ctx, patience, func() (*idp.DescribeIdentityProviderOutput, error) {
			return p.api().DescribeIdentityProvider(ctx, &idp.DescribeIdentityProviderInput{UserPoolId: &p.poolID, ProviderName: &p.name})
		}, call.Found)
		switch {
		case err != nil:
			return nil, err
		case !isWhole(out.IdentityProvider):
			return nil, p.Fail(ctx, fault.Malformed())
		}
		return out.IdentityProvider, nil
	})
}

func isWhole(live *description) bool {
	return live != nil && live.ProviderType != "" && live.ProviderDetails != nil
}

// objectID is the time of creation, which tells a provider from a later one of the same name.
func objectID(live *description) string {
	if live.CreationDate == nil {
		return ""
	}
	return strconv.FormatInt(live.CreationDate.Round(time.Millisecond).UnixMilli(), 10)
}

// guestPrefix starts a guest's ObjectID. That is all that the delete of a tainted resource is told, besides its mark.
const guestPrefix = "guest:"

// IsSame takes the provider that it first finds for a moved one, whose state has no date.
func (p *provider) IsSame(ctx context.Context, in *instance) (bool, error) {
	live, err := p.describe(ctx)
	if err != nil {
		return false, err
	}
	sameDate := in.Private.ObjectID == "" || strings.TrimPrefix(in.Private.ObjectID, guestPrefix) == objectID(live)
	return sameDate && string(live.ProviderType) == in.Prior.Type.ValueString(), nil
}

// Marks stands in for the marks that Cognito has no place for. A provider that
// this resource's state does not hold may be another's, so it counts as that.
func (p *provider) Marks(ctx context.Context) (sink.Marks, error) {
	const someone = "unknown"
	switch _, err := p.describe(ctx); {
	case err != nil:
		return sink.Marks{}, err
	case p.inState && strings.HasPrefix(p.private.ObjectID, guestPrefix):
		return sink.Marks{Holder: someone, Guest: p.private.Mark}, nil
	case p.inState, p.justMade:
		return sink.Marks{Holder: p.private.Mark}, nil
	}
	return sink.Marks{Holder: someone}, nil
}

func (p *provider) Refresh(ctx context.Context, in *instance) (bool, error) {
	if same, err := p.IsSame(ctx, in); !same {
		return false, err
	}
	live, _ := p.describe(ctx)
	state := in.Model
	// Only the details that state already has are read, so no secret can enter it.
	state.Details = sink.RefreshDeclared(state.Details, live.ProviderDetails)
	state.Mapping = sink.MapOf(withoutAdded(live.AttributeMapping, sink.Entries(state.Mapping), isAddedClaim))
	state.setIdentifiers(live.IdpIdentifiers)
	p.record(in, live)
	noteHolder(in)
	return true, nil
}

// record sets what is computed.
func (p *provider) record(in *instance, live *description) {
	if in.Private.ObjectID = objectID(live); in.Private.Guest {
		in.Private.ObjectID = guestPrefix + in.Private.ObjectID
	}
	in.Model.ID, in.Model.Region = in.Model.id(), types.StringValue(p.Region())
	if in.Model.Mapping.IsUnknown() {
		in.Model.Mapping = sink.MapOf(live.AttributeMapping)
	}
}

// setIdentifiers keeps the recorded order, since Cognito promises none.
func (m *model) setIdentifiers(live []string) {
	if sameMembers(m.identifiers(), live) {
		return
	}
	elements := []attr.Value{}
	for _, identifier := range live {
		elements = append(elements, types.StringValue(identifier))
	}
	m.Identifiers = types.ListValueMust(types.StringType, elements)
}

func sameMembers(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// Values gives Apple's key as a text that no configuration can hold: it is there, and equals nothing.
func (p *provider) Values(ctx context.Context) (sink.Values, error) {
	live, err := p.describe(ctx)
	if err != nil {
		return nil, err
	}
	values := sink.Values{}
	if live.ProviderType == apple {
		values[privateKey] = []byte("\xff")
	}
	for key, value := range live.ProviderDetails {
		values[key] = append([]byte{}, value...)
	}
	return values, nil
}

// Version is always "". The date of the last change moves with any setting, so it says nothing of the secret.
func (*provider) Version(context.Context, *instance) (string, error) {
	return "", nil
}

func (p *provider) Date(ctx context.Context, _ string) (time.Time, error) {
	live, err := p.describe(ctx)
	if err != nil {
		return time.Time{}, err
	}
	if live.CreationDate == nil {
		return time.Time{}, p.Fail(ctx, fault.Malformed())
	}
	return aws.ToTime(live.CreationDate), nil
}

// Adoptable is always false. A provider with the same details may be this resource's predecessor,
// which no mark would stop from deleting it in a later run.
func (*provider) Adoptable(context.Context, *instance, sink.Values) (bool, error) {
	return false, nil
}
