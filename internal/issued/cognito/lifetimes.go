package cognito

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// A token's lifetime is a count in one argument and a unit in another. Cognito
// stores the two apart, so this file never lets one change without the other.

// The default units.
const (
	hours = "hours"
	days  = "days"
)

const day = 24 * time.Hour

// token is one of the three kinds that a client issues.
type token struct {
	name, defaultUnit           string
	fallback, shortest, longest time.Duration
	span                        string
}

var tokens = [...]token{
	{"access_token", hours, time.Hour, 5 * time.Minute, day, "5 minutes to 1 day"},
	{"id_token", hours, time.Hour, 5 * time.Minute, day, "5 minutes to 1 day"},
	{"refresh_token", days, 30 * day, time.Hour, 3650 * day, "1 hour to 10 years"},
}

const refreshToken = 2 // its place in tokens

// validities are in the order of tokens.
func (s *settings) validities() [len(tokens)]*types.Int32 {
	return [...]*types.Int32{&s.AccessTokenValidity, &s.IDTokenValidity, &s.RefreshTokenValidity}
}

// unit returns "" while the unit is not known.
func (s *settings) unit(t token) string {
	if units := membersOf(s.Units); units != nil || s.Units.IsUnknown() {
		return units.text(t.name)
	}
	return t.defaultUnit
}

func lengthOf(unit string) time.Duration {
	return map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, hours: time.Hour, days: day}[unit]
}

// countOf gives a length in a unit, or 0 if it is not a whole number of them.
// To Cognito, 0 means the default.
func countOf(length time.Duration, unit string) int32 {
	if each := lengthOf(unit); each != 0 && length%each == 0 {
		return int32(length / each) //nolint:gosec // Ten years of seconds fit.
	}
	return 0
}

func (s *settings) lifetime(i int) time.Duration {
	return time.Duration(s.validities()[i].ValueInt32()) * lengthOf(s.unit(tokens[i]))
}

// planLifetimes recounts each lifetime that is not configured in its planned
// unit. One that is no whole number of that unit returns to its default.
func planLifetimes(config, plan, prior *settings, diags *diag.Diagnostics) {
	for i, t := range tokens {
		planned, unit, length := plan.validities()[i], plan.unit(t), prior.lifetime(i)
		switch {
		case !config.validities()[i].IsNull() || unit == prior.unit(t) || length == 0:
		case unit == "":
			*planned = types.Int32Unknown()
		case countOf(length, unit) != 0:
			*planned = types.Int32Value(countOf(length, unit))
		default:
			*planned = types.Int32Value(countOf(t.fallback, unit))
			diags.AddAttributeWarning(path.Root(t.name+"_validity"), "A token's lifetime returns to its default", fmt.Sprintf(
				"`%s_validity` is not set. Its live value, %d %s, is not a whole number of %s, which is now its unit. "+
					"To keep that length, set it, and its unit in `token_validity_units`.",
				t.name, prior.validities()[i].ValueInt32(), prior.unit(t), unit))
		}
	}
}

// checkLifetimes refuses a configured lifetime that Cognito would.
func checkLifetimes(config, plan *settings, diags *diag.Diagnostics) {
	for i, t := range tokens {
		count, each := int64(config.validities()[i].ValueInt32()), lengthOf(plan.unit(t))
		if count != 0 && each != 0 && (count > int64(t.longest/each) || time.Duration(count)*each < t.shortest) {
			refuse(diags, t.name+"_validity", fmt.Sprintf(
				"`%s_validity` would be %d %s, and must be from %s. Correct it, or its unit in `token_validity_units`.",
				t.name, count, plan.unit(t), t.span))
		}
	}
}

// writeLifetimes sets the count and the unit of each lifetime that differs from
// the prior one. An update must name the default unit too, or Cognito keeps the live one.
func (s *settings) writeLifetimes(in *idp.UpdateUserPoolClientInput, prior *settings) (changed bool) {
	units := unitsInEffect(in.TokenValidityUnits)
	unitOf := [...]*idptypes.TimeUnitsType{&units.AccessToken, &units.IdToken, &units.RefreshToken}
	counts := [...]int32{aws.ToInt32(in.AccessTokenValidity), aws.ToInt32(in.IdTokenValidity), in.RefreshTokenValidity}
	for i, t := range tokens {
		if count := s.validities()[i]; !count.Equal(*prior.validities()[i]) || s.unit(t) != prior.unit(t) {
			counts[i], *unitOf[i], changed = count.ValueInt32(), idptypes.TimeUnitsType(s.unit(t)), true
		}
	}
	if changed {
		in.AccessTokenValidity, in.IdTokenValidity, in.RefreshTokenValidity = unlessZero(counts[0]), unlessZero(counts[1]), counts[2]
		in.TokenValidityUnits = &units
	}
	return changed
}

// recountIn restates the lifetimes in other units, if each is a whole number of
// them. The console saves one hour as 60 minutes, which is then no drift.
func (s *settings) recountIn(units types.List) {
	restated := *s
	restated.Units = units
	for i, t := range tokens {
		*restated.validities()[i] = types.Int32Value(countOf(s.lifetime(i), restated.unit(t)))
		if restated.lifetime(i) != s.lifetime(i) {
			return
		}
	}
	*s = restated
}
