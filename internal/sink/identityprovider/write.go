package identityprovider

import (
	"context"
	"maps"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/sink"
)

// declared merges the plain details and the values to write, and lists the keys that the values remove.
func declared(in *instance, values sink.Values) (set map[string]string, removed []string) {
	set = withoutAdded(sink.Entries(in.Model.Details), sink.Entries(in.Config.Details), addedTo(in.Model.Type))
	for key, value := range values {
		if value == nil {
			removed = append(removed, key)
		} else {
			set[key] = string(value)
		}
	}
	return set, removed
}

// withholding keeps out of errors each detail that is not a plain one, the live ones that are sent back included.
func withholding(ctx context.Context, in *instance, details map[string]string) context.Context {
	plain := in.Model.Details.Elements()
	for key, value := range details {
		if plain[key] == nil {
			ctx = redact.With(ctx, value)
		}
	}
	return ctx
}

// Create looks first, because only that tells a provider that was already there from one that a resent request has made.
func (p *provider) Create(ctx context.Context, in *instance, values sink.Values) (bool, error) {
	_, unread := p.describe(ctx)
	if unread == nil {
		return false, nil
	} else if !fault.Is(unread, fault.NotFound) && !fault.Is(unread, fault.Denied) {
		return false, unread
	}
	set, _ := declared(in, values)
	request := &idp.CreateIdentityProviderInput{
		UserPoolId: &p.poolID, ProviderName: &p.name, ProviderType: idptypes.IdentityProviderTypeType(in.Model.Type.ValueString()),
	}
	request.ProviderDetails, _ = nextDetails(in.Model.Type.ValueString(), nil, set, nil)
	if len(in.Model.Mapping.Elements()) > 0 {
		request.AttributeMapping = sink.Entries(in.Model.Mapping)
	}
	if len(in.Model.identifiers()) > 0 {
		request.IdpIdentifiers = in.Model.identifiers()
	}

	out, err := p.api().CreateIdentityProvider(withholding(ctx, in, set), request)
	if err == nil && !isWhole(out.IdentityProvider) {
		err = p.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	p.justMade, p.described = fault.MayHaveLanded(err) && fault.Is(unread, fault.NotFound), sink.Once[*description]{}
	switch {
	case fault.HasCode(err, "DuplicateProviderException"):
		return false, nil
	case p.justMade:
		// A later run could not tell this provider from another resource's, so this one has to find it.
		if _, unread := p.describe(ctx); unread == nil {
			return false, nil
		}
		return false, err
	case fault.Is(err, fault.NotFound):
		failure := fault.From(err)
		failure.Kind, failure.Fix = fault.Other, "Check `user_pool_id`, the region and the account."
		return false, failure
	case err != nil:
		return false, err
	}
	p.record(in, out.IdentityProvider)
	return true, nil
}

// Write sends each of the details, the mapping and the identifiers only if it differs. Cognito keeps what is left out.
func (p *provider) Write(ctx context.Context, in *instance, change sink.Change) error {
	live, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if string(live.ProviderType) != in.Model.Type.ValueString() {
		return p.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "It already exists with another type, which Cognito cannot change. It was left untouched.",
			Fix:   "Correct `provider_type`, or choose another `provider_name`.",
		})
	}
	set, removed := declared(in, change.Values)
	if !change.TakeOver {
		removed = append(removed, dropped(in.Prior, in.Model, in.Config)...)
	}

	request := &idp.UpdateIdentityProviderInput{}
	if details, changed := nextDetails(string(live.ProviderType), live.ProviderDetails, set, removed); changed {
		request.ProviderDetails = details
	}
	mapping := sink.Entries(in.Model.Mapping)
	if !in.Config.Mapping.IsNull() && !maps.Equal(mapping, withoutAdded(live.AttributeMapping, mapping, isAddedClaim)) {
		request.AttributeMapping = mapping
	}
	if !sameMembers(in.Model.identifiers(), live.IdpIdentifiers) {
		request.IdpIdentifiers = in.Model.identifiers()
	}
	if request.ProviderDetails != nil || request.AttributeMapping != nil || request.IdpIdentifiers != nil {
		if live, err = p.update(withholding(ctx, in, request.ProviderDetails), live, request); err != nil {
			return err
		}
	}
	p.record(in, live)
	return nil
}

func (p *provider) update(ctx context.Context, live *description, request *idp.UpdateIdentityProviderInput) (*description, error) {
	if details := request.ProviderDetails; live.ProviderType == apple && details != nil && details[privateKey] == "" {
		return nil, p.Fail(ctx, needsApplesKey())
	}
	request.UserPoolId, request.ProviderName = &p.poolID, &p.name
	out, err := p.api().UpdateIdentityProvider(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case !isWhole(out.IdentityProvider):
		return nil, p.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	return out.IdentityProvider, nil
}

// Leave has no marks to take off, so it only removes the details.
func (p *provider) Leave(ctx context.Context, in *instance, _ sink.Marks, remove []string) error {
	live, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if details, changed := nextDetails(string(live.ProviderType), live.ProviderDetails, nil, remove); changed {
		_, err = p.update(withholding(ctx, in, details), live, &idp.UpdateIdentityProviderInput{ProviderDetails: details})
	}
	return err
}

func (p *provider) Delete(ctx context.Context) error {
	_, err := p.api().DeleteIdentityProvider(ctx, &idp.DeleteIdentityProviderInput{UserPoolId: &p.poolID, ProviderName: &p.name})
	return err
}
