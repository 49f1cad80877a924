package cognito

import (
	"cmp"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
)

// settings are the arguments that Cognito stores as they are given.
type settings struct {
	Name                 types.String `tfsdk:"name"`
	AccessTokenValidity  types.Int32  `tfsdk:"access_token_validity"`
	IDTokenValidity      types.Int32  `tfsdk:"id_token_validity"`
	RefreshTokenValidity types.Int32  `tfsdk:"refresh_token_validity"`
	AuthSessionValidity  types.Int32  `tfsdk:"auth_session_validity"`
	OAuth                types.Bool   `tfsdk:"allowed_oauth_flows_user_pool_client"`
	OAuthFlows           types.Set    `tfsdk:"allowed_oauth_flows"`
	OAuthScopes          types.Set    `tfsdk:"allowed_oauth_scopes"`
	CallbackURLs         types.Set    `tfsdk:"callback_urls"`
	LogoutURLs           types.Set    `tfsdk:"logout_urls"`
	DefaultRedirectURI   types.String `tfsdk:"default_redirect_uri"`
	IdentityProviders    types.Set    `tfsdk:"supported_identity_providers"`
	AuthFlows            types.Set    `tfsdk:"explicit_auth_flows"`
	ReadAttributes       types.Set    `tfsdk:"read_attributes"`
	WriteAttributes      types.Set    `tfsdk:"write_attributes"`
	ExistenceErrors      types.String `tfsdk:"prevent_user_existence_errors"`
	TokenRevocation      types.Bool   `tfsdk:"enable_token_revocation"`
	PropagateContext     types.Bool   `tfsdk:"enable_propagate_additional_user_context_data"`
	Analytics            types.List   `tfsdk:"analytics_configuration"`
	Rotation             types.List   `tfsdk:"refresh_token_rotation"`
	Units                types.List   `tfsdk:"token_validity_units"`
}

// carryOver copies every field that two of the SDK's types have in common.
// Cognito resets whatever an update leaves out, so a list of fields here would
// clear each setting that the SDK learned of before this file did.
func carryOver[To, From any](from *From) (*To, error) {
	encoded, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	var to To
	return &to, json.Unmarshal(encoded, &to)
}

// writeChanges sets in the request each known setting that differs from the
// prior one, and reports whether there was any. The lifetimes are left to writeLifetimes.
func (s *settings) writeChanges(in *idp.UpdateUserPoolClientInput, prior *settings) (changed bool) {
	on := func(planned, recorded attr.Value, write func()) {
		if !planned.IsUnknown() && !planned.Equal(recorded) && (!planned.IsNull() || !recorded.IsNull()) {
			changed = true
			write()
		}
	}
	on(s.Name, prior.Name, func() { in.ClientName = s.Name.ValueStringPointer() })
	on(s.AuthSessionValidity, prior.AuthSessionValidity, func() { in.AuthSessionValidity = s.AuthSessionValidity.ValueInt32Pointer() })
	on(s.OAuth, prior.OAuth, func() { in.AllowedOAuthFlowsUserPoolClient = s.OAuth.ValueBool() })
	on(s.OAuthFlows, prior.OAuthFlows, func() { in.AllowedOAuthFlows = convert[idptypes.OAuthFlowType](elements(s.OAuthFlows)) })
	on(s.OAuthScopes, prior.OAuthScopes, func() { in.AllowedOAuthScopes = elements(s.OAuthScopes) })
	on(s.CallbackURLs, prior.CallbackURLs, func() { in.CallbackURLs = elements(s.CallbackURLs) })
	on(s.LogoutURLs, prior.LogoutURLs, func() { in.LogoutURLs = elements(s.LogoutURLs) })
	on(s.DefaultRedirectURI, prior.DefaultRedirectURI, func() { in.DefaultRedirectURI = unlessZero(s.DefaultRedirectURI.ValueString()) })
	on(s.IdentityProviders, prior.IdentityProviders, func() { in.SupportedIdentityProviders = elements(s.IdentityProviders) })
	on(s.AuthFlows, prior.AuthFlows, func() { in.ExplicitAuthFlows = convert[idptypes.ExplicitAuthFlowsType](elements(s.AuthFlows)) })
	on(s.ReadAttributes, prior.ReadAttributes, func() { in.ReadAttributes = elements(s.ReadAttributes) })
	on(s.WriteAttributes, prior.WriteAttributes, func() { in.WriteAttributes = elements(s.WriteAttributes) })
	on(s.ExistenceErrors, prior.ExistenceErrors, func() {
		in.PreventUserExistenceErrors = idptypes.PreventUserExistenceErrorTypes(s.ExistenceErrors.ValueString())
	})
	on(s.TokenRevocation, prior.TokenRevocation, func() { in.EnableTokenRevocation = s.TokenRevocation.ValueBoolPointer() })
	on(s.PropagateContext, prior.PropagateContext, func() {
		in.EnablePropagateAdditionalUserContextData = s.PropagateContext.ValueBoolPointer()
	})
	on(s.Analytics, prior.Analytics, func() { in.AnalyticsConfiguration = analyticsOf(s.Analytics) })
	on(s.Rotation, prior.Rotation, func() {
		// Cognito keeps this setting if an update leaves it out.
		in.RefreshTokenRotation = cmp.Or(rotationOf(s.Rotation), &idptypes.RefreshTokenRotationType{Feature: idptypes.FeatureTypeDisabled})
	})
	return changed
}

const defaultRefreshDays = 30

// refreshed returns the live settings. Where the recorded ones say the same in
// another way, such as by leaving out a block of defaults, they are kept.
func (s *settings) refreshed(live *idptypes.UserPoolClientType) settings {
	now := settings{
		Name:                 types.StringPointerValue(live.ClientName),
		AccessTokenValidity:  types.Int32Value(aws.ToInt32(live.AccessTokenValidity)),
		IDTokenValidity:      types.Int32Value(aws.ToInt32(live.IdTokenValidity)),
		RefreshTokenValidity: types.Int32Value(live.RefreshTokenValidity),
		AuthSessionValidity:  types.Int32PointerValue(live.AuthSessionValidity),
		OAuth:                types.BoolValue(aws.ToBool(live.AllowedOAuthFlowsUserPoolClient)),
		OAuthFlows:           setOf(live.AllowedOAuthFlows),
		OAuthScopes:          setOf(live.AllowedOAuthScopes),
		CallbackURLs:         setOf(live.CallbackURLs),
		LogoutURLs:           setOf(live.LogoutURLs),
		DefaultRedirectURI:   types.StringValue(aws.ToString(live.DefaultRedirectURI)),
		IdentityProviders:    setOf(live.SupportedIdentityProviders),
		AuthFlows:            setOf(live.ExplicitAuthFlows),
		ReadAttributes:       setOf(live.ReadAttributes),
		WriteAttributes:      setOf(live.WriteAttributes),
		ExistenceErrors:      managed.StringOrNull(string(live.PreventUserExistenceErrors)),
		TokenRevocation:      types.BoolValue(aws.ToBool(live.EnableTokenRevocation)),
		PropagateContext:     types.BoolValue(aws.ToBool(live.EnablePropagateAdditionalUserContextData)),
		Analytics:            refreshedAnalytics(s.Analytics, live.AnalyticsConfiguration),
		Rotation:             refreshedRotation(s.Rotation, live.RefreshTokenRotation),
		Units:                refreshedUnits(s.Units, live.TokenValidityUnits),
	}
	if importing := s.Name.IsNull(); !importing && !s.Units.IsUnknown() {
		now.recountIn(s.Units)
	}
	// Cognito answers a validity of 0 with its default.
	isDefault := live.RefreshTokenValidity == defaultRefreshDays || now.lifetime(refreshToken) == tokens[refreshToken].fallback
	if s.RefreshTokenValidity.Equal(types.Int32Value(0)) && isDefault {
		now.RefreshTokenValidity = s.RefreshTokenValidity
	}
	return now
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func convert[To, From ~string](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

func elements(set types.Set) []string {
	texts := []string{}
	for _, element := range set.Elements() {
		text, _ := element.(types.String)
		texts = append(texts, text.ValueString())
	}
	return texts
}

// setOf drops repeats, which Cognito's lists may hold and a set may not.
func setOf[Text ~string](texts []Text) types.Set {
	values, seen := []attr.Value{}, map[Text]bool{}
	for _, text := range texts {
		if !seen[text] {
			values, seen[text] = append(values, types.StringValue(string(text))), true
		}
	}
	return types.SetValueMust(types.StringType, values)
}
