//go:build acceptance

package e2e

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/providertest"
)

// saveInConsole sets the lifetimes as the console does: in minutes, minutes and days.
func (w *poolWorld) saveInConsole(id string, access, identity int32) {
	must(w.cognito.UpdateUserPoolClient(w.Context(), &idp.UpdateUserPoolClientInput{
		UserPoolId: &w.pool, ClientId: &id, AccessTokenValidity: &access, IdTokenValidity: &identity, RefreshTokenValidity: 30,
		TokenValidityUnits: &idptypes.TokenValidityUnitsType{AccessToken: "minutes", IdToken: "minutes", RefreshToken: "days"},
	}))
}

// lifetimes gives how long the access, ID and refresh tokens really last.
func (w *poolWorld) lifetimes(id string) string {
	live := w.liveClient(id)
	length := func(count int32, unit idptypes.TimeUnitsType) time.Duration {
		each := map[idptypes.TimeUnitsType]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": 24 * time.Hour}
		return cmp.Or(time.Duration(count)*each[unit], time.Hour)
	}
	units := live.TokenValidityUnits
	return fmt.Sprintf("%gm %gm %gh",
		length(aws.ToInt32(live.AccessTokenValidity), cmp.Or(units.AccessToken, "hours")).Minutes(),
		length(aws.ToInt32(live.IdTokenValidity), cmp.Or(units.IdToken, "hours")).Minutes(),
		length(live.RefreshTokenValidity, cmp.Or(units.RefreshToken, "days")).Hours())
}

func TestAppClientLifetimesAreNeverReadInAnotherUnit(t *testing.T) {
	units := func(access, refresh string) string {
		return fmt.Sprintf(`"token_validity_units": [{"access_token": %q, "refresh_token": %q}]`, access, refresh)
	}
	access := func(count int) string { return fmt.Sprintf(`"access_token_validity": %d`, count) }
	type members = []string
	cases := map[string]func(*poolWorld){}
	for name, c := range map[string]struct {
		before    members
		console   int32 // minutes of the access token, if the client is then saved in the console
		after     members
		noRefresh bool
		action    providertest.Action
		want      string
		warning   string
	}{
		"saved in the console":          {console: 60, action: providertest.NoOp, want: "60m 60m 720h"},
		"saved with the same length":    {before: members{access(2)}, console: 120, after: members{access(2)}, action: providertest.NoOp, want: "120m 60m 720h"},
		"saved with another length":     {before: members{access(2)}, console: 90, after: members{access(2)}, want: "120m 60m 720h"},
		"saved with no whole hour":      {console: 15, want: "60m 60m 720h", warning: "15 minutes, is not a whole number of hours"},
		"a count after the console":     {console: 60, after: members{access(8)}, want: "480m 60m 720h"},
		"a count with no refresh":       {console: 15, after: members{access(8)}, noRefresh: true, want: "480m 60m 720h"},
		"one unit after the console":    {console: 60, after: members{access(20), units("minutes", "days")}, want: "20m 60m 720h"},
		"the block and numbers go":      {before: members{access(120), `"refresh_token_validity": 48`, units("minutes", "hours")}, want: "120m 60m 48h"},
		"they go, and are not whole":    {before: members{access(20), `"refresh_token_validity": 12`, units("minutes", "hours")}, want: "60m 60m 720h", warning: "12 hours"},
		"only the block goes":           {before: members{access(8), units("minutes", "days")}, after: members{access(8)}, want: "480m 60m 720h"},
		"a block comes with no numbers": {before: members{access(2)}, after: members{units("seconds", "minutes")}, want: "120m 60m 720h"},
		"a unit above the default":      {before: members{access(2)}, after: members{units("days", "days")}, want: "60m 60m 720h", warning: "2 hours"},
		"zero in another unit":          {after: members{`"refresh_token_validity": 0`, units("hours", "hours")}, want: "60m 60m 720h"},
	} {
		cases[name] = func(w *poolWorld) {
			client := w.managedClient()
			id := client.converge(c.before...).Get("id")
			if c.console != 0 {
				w.saveInConsole(id, c.console, 60)
			}
			plan := client.plan(providertest.Options{NoRefresh: c.noRefresh}, c.after...)
			equal(w.world, "the action", plan.Action, cmp.Or(c.action, providertest.Update))
			equal(w.world, "whether the plan warns", plan.Warnings != "", c.warning != "")
			w.output(plan.Warnings).has(c.warning)
			client.apply(plan, c.after...)
			equal(w.world, "the lifetimes", w.lifetimes(id), c.want)
			client.isSettled(c.after...)
		}
	}
	cases["a unit that is unknown at plan"] = func(w *poolWorld) {
		client := w.managedClient()
		id := client.converge(access(2)).Get("id")
		client.apply(client.plan(providertest.Options{}, units(providertest.Unknown, "days")), units("minutes", "days"))
		equal(w.world, "the lifetimes", w.lifetimes(id), "120m 60m 720h")
	}
	cases["an imported client"] = func(w *poolWorld) {
		id := w.put().Get("id")
		w.saveInConsole(id, 60, 120)
		client := w.importedClient(id)
		client.isSettled(access(60), `"token_validity_units": [{"access_token": "minutes", "id_token": "minutes"}]`)
		client.converge()
		equal(w.world, "the lifetimes", w.lifetimes(id), "60m 120m 720h")
	}
	cases["refresh token rotation ends with its block"] = func(w *poolWorld) {
		client := w.managedClient()
		id := client.converge(`"refresh_token_rotation": [{"feature": "ENABLED", "retry_grace_period_seconds": 10}]`).Get("id")
		client.converge()
		equal(w.world, "the feature", w.liveClient(id).RefreshTokenRotation.Feature, "DISABLED")
	}
	onPools(t, cases)
}
