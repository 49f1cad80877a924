package awsfront

import (
	"cmp"
	"slices"
	"time"
)

// keptIfOmitted are the settings of an app client that an update does not reset.
var keptIfOmitted = []string{"ClientName", "TokenValidityUnits", "RefreshTokenRotation"}

// settingsIn returns a request's settings. Each that it leaves out gets its default, or is kept from before.
func settingsIn(input, before object) object {
	settings := object{
		"AllowedOAuthFlowsUserPoolClient": encode(false), "EnablePropagateAdditionalUserContextData": encode(false),
		"EnableTokenRevocation": encode(true), "AuthSessionValidity": encode(3), "TokenValidityUnits": encode(object{}),
	}
	for _, name := range keptIfOmitted {
		if before[name] != nil {
			settings[name] = before[name]
		}
	}
	for name, value := range input {
		isEmpty := string(value) == "[]" || string(value) == "0"
		if !isEmpty && !slices.Contains([]string{"GenerateSecret", "ClientSecret", publishField}, name) {
			settings[name] = value
		}
	}
	if settings["RefreshTokenValidity"] == nil {
		settings["RefreshTokenValidity"] = encode(30 * day / unitOf(settings, "RefreshToken", "days"))
	}
	if analytics := decode[object](settings["AnalyticsConfiguration"]); analytics["ApplicationArn"] != nil && analytics["RoleArn"] == nil {
		analytics["RoleArn"] = encode(
			"arn:aws:iam::000000000000:role/aws-service-role/cognito-idp.amazonaws.com/AWSServiceRoleForAmazonCognitoIdp")
		settings["AnalyticsConfiguration"] = encode(analytics)
	}
	return settings
}

const day = 24 * time.Hour

func unitOf(settings object, token, fallback string) time.Duration {
	unit := cmp.Or(decode[object](settings["TokenValidityUnits"]).text(token), fallback)
	return cmp.Or(map[string]time.Duration{"minutes": time.Minute, "hours": time.Hour, "days": day}[unit], time.Second)
}

// lifetimesAreValid reads each validity in the unit that the client would then have.
func lifetimesAreValid(settings object) bool {
	within := func(token, unit string, shortest, longest time.Duration) bool {
		length := time.Duration(decode[int32](settings[token+"Validity"])) * unitOf(settings, token, unit)
		return length == 0 || (shortest <= length && length <= longest)
	}
	return within("AccessToken", "hours", 5*time.Minute, day) && within("IdToken", "hours", 5*time.Minute, day) &&
		within("RefreshToken", "days", time.Hour, 3650*day)
}
