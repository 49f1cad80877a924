package cognito

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// members are the attributes of a block that may appear once. They are nil if
// it does not appear, or is not known yet.
type members map[string]attr.Value

func membersOf(block types.List) members {
	if len(block.Elements()) == 0 {
		return nil
	}
	object, _ := block.Elements()[0].(types.Object)
	return object.Attributes()
}

// text returns "" for a member that is null or unknown.
func (m members) text(name string) string {
	text, _ := m[name].(types.String)
	return text.ValueString()
}

// as returns the members as a block of the same type as the given one.
func (m members) as(like types.List) types.List {
	objectType, _ := like.ElementType(context.Background()).(types.ObjectType)
	if m == nil {
		return types.ListNull(objectType)
	}
	return types.ListValueMust(objectType, []attr.Value{types.ObjectValueMust(objectType.AttrTypes, m)})
}

func analyticsOf(block types.List) *idptypes.AnalyticsConfigurationType {
	m := membersOf(block)
	if m == nil {
		return nil
	}
	return &idptypes.AnalyticsConfigurationType{
		ApplicationArn: unlessZero(m.text("application_arn")),
		ApplicationId:  unlessZero(m.text("application_id")),
		ExternalId:     unlessZero(m.text("external_id")),
		RoleArn:        unlessZero(m.text("role_arn")),
		UserDataShared: m["user_data_shared"].Equal(types.BoolValue(true)),
	}
}

func refreshedAnalytics(recorded types.List, live *idptypes.AnalyticsConfigurationType) types.List {
	if live == nil {
		return members(nil).as(recorded)
	}
	return members{
		"application_arn":  types.StringPointerValue(live.ApplicationArn),
		"application_id":   types.StringPointerValue(live.ApplicationId),
		"external_id":      types.StringPointerValue(live.ExternalId),
		"role_arn":         types.StringPointerValue(live.RoleArn),
		"user_data_shared": types.BoolValue(live.UserDataShared),
	}.as(recorded)
}

// plannedAnalytics keeps the recorded value of each member that is not
// configured, but not the role of another project.
func plannedAnalytics(planned, configured, recorded types.List) types.List {
	plan, config, prior := membersOf(planned), membersOf(configured), membersOf(recorded)
	if len(plan) == 0 || len(config) == 0 || prior == nil {
		return planned
	}
	if config["user_data_shared"].IsNull() {
		plan["user_data_shared"] = prior["user_data_shared"]
	}
	if config["role_arn"].IsNull() && config["application_arn"].Equal(prior["application_arn"]) {
		plan["role_arn"] = prior["role_arn"]
	}
	return plan.as(planned)
}

func rotationOf(block types.List) *idptypes.RefreshTokenRotationType {
	m := membersOf(block)
	if m == nil {
		return nil
	}
	grace, _ := m["retry_grace_period_seconds"].(types.Int32)
	return &idptypes.RefreshTokenRotationType{
		Feature: idptypes.FeatureType(m.text("feature")), RetryGracePeriodSeconds: grace.ValueInt32Pointer(),
	}
}

func refreshedRotation(recorded types.List, live *idptypes.RefreshTokenRotationType) types.List {
	feature, grace := rotationInEffect(live)
	if recordedFeature, recordedGrace := rotationInEffect(rotationOf(recorded)); feature == recordedFeature && grace == recordedGrace {
		return recorded
	}
	if live == nil {
		return members(nil).as(recorded)
	}
	return members{
		"feature":                    types.StringValue(string(feature)),
		"retry_grace_period_seconds": types.Int32PointerValue(live.RetryGracePeriodSeconds),
	}.as(recorded)
}

func rotationInEffect(rotation *idptypes.RefreshTokenRotationType) (feature idptypes.FeatureType, graceSeconds int32) {
	if rotation == nil {
		return idptypes.FeatureTypeDisabled, 0
	}
	return cmp.Or(rotation.Feature, idptypes.FeatureTypeDisabled), aws.ToInt32(rotation.RetryGracePeriodSeconds)
}

func unitsOf(block types.List) *idptypes.TokenValidityUnitsType {
	m := membersOf(block)
	if m == nil {
		return nil
	}
	return &idptypes.TokenValidityUnitsType{
		AccessToken:  idptypes.TimeUnitsType(m.text("access_token")),
		IdToken:      idptypes.TimeUnitsType(m.text("id_token")),
		RefreshToken: idptypes.TimeUnitsType(m.text("refresh_token")),
	}
}

func refreshedUnits(recorded types.List, live *idptypes.TokenValidityUnitsType) types.List {
	now := unitsInEffect(live)
	if now == unitsInEffect(unitsOf(recorded)) {
		return recorded
	}
	return members{
		"access_token":  types.StringValue(string(now.AccessToken)),
		"id_token":      types.StringValue(string(now.IdToken)),
		"refresh_token": types.StringValue(string(now.RefreshToken)),
	}.as(recorded)
}

func unitsInEffect(units *idptypes.TokenValidityUnitsType) idptypes.TokenValidityUnitsType {
	units = cmp.Or(units, &idptypes.TokenValidityUnitsType{})
	return idptypes.TokenValidityUnitsType{
		AccessToken: cmp.Or(units.AccessToken, hours), IdToken: cmp.Or(units.IdToken, hours), RefreshToken: cmp.Or(units.RefreshToken, days),
	}
}
