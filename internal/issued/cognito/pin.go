package cognito

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
)

// A new pin usually adds client_secret_wo as a secret. Cognito accepts a value
// that it already has, and then holds it twice, so this file has the exceptions.

// suppliesOriginal reports whether the value is the secret that the client was created with, and still has.
func (u *update) suppliesOriginal() bool {
	return u.ring.original != "" && u.secret.Equal(types.StringPointerValue(u.live.ClientSecret))
}

// findAdoptable returns the newest secret that an imported client was given after
// its creation. As on a sink, the first pin after an import stands for what is there.
func (u *update) findAdoptable() string {
	// Of the clients that came with a secret, only an imported one has generate_secret in state.
	imported := u.private.Origin == found && u.prior.Generate.ValueBool()
	if !imported || !rotates(u.plan, u.prior) || u.live.ClientSecretArn != nil || u.suppliesOriginal() || len(u.ring.foreign) == 0 {
		return ""
	}
	return u.ring.foreign[len(u.ring.foreign)-1]
}

func (u *update) warnOfAdoption(diags *diag.Diagnostics) {
	diags.AddAttributeWarning(path.Root("client_secret_wo"), "The first pin after an import adds no secret", fmt.Sprintf(
		"App client %s already has the secret %s, whose value Cognito does not show. It is taken to be `client_secret_wo`.\n\n"+
			"If `client_secret_wo` is another value, it will not work until you change the pin once more and apply again.", u.id, u.adoptable))
}

// mayEvictNeedlessly reports whether the previous secret would make room for a value that may be the current one.
// Any other pin changes because someone asks for a rotation. A `number` can rise by itself, so its value must be known to be new.
func (u *update) mayEvictNeedlessly() bool {
	evicts := u.ring.previous != "" && u.ring.current != "" && u.plan.KeepPrevious.ValueBool()
	pin, now := u.plan.Pin.ValueString(), time.Now()
	mayBeKnownNew := u.secret.IsUnknown() || pin == u.private.NewPin
	return evicts && isNumber(u.prior.Pin.ValueString(), now) && isNumber(pin, now) && !mayBeKnownNew
}

// isNumber reports whether a pin is a `number`, which is a recent Unix time. A counter or a date that is kept by hand is not.
func isNumber(pin string, now time.Time) bool {
	const firstNumber = 1_500_000_000
	number, err := strconv.ParseInt(pin, 10, 64)
	return err == nil && firstNumber < number && number < now.Add(day).Unix()
}

// writeSecret makes the supplied value the current secret.
func (u *update) writeSecret(ctx context.Context, diags *diag.Diagnostics) error {
	switch {
	case u.adoptable != "":
		u.ring.promote(u.adoptable)
		if u.ring.previous != "" && u.endsOverlap() {
			// Nothing has shown that the value works, so the secret in use is not deleted for it.
			u.ring.foreign, u.ring.previous = append(u.ring.foreign, u.ring.previous), ""
		}
		u.warnOfAdoption(diags)
	case u.suppliesOriginal():
		u.ring.promote(u.ring.original)
		diags.AddAttributeWarning(path.Root("client_secret_wo"), "No secret was added",
			"`client_secret_wo` is the secret that the client was created with, which still works. The new pin was recorded for it. "+
				"To retire that secret, give another value and another pin.")
	default:
		// Only Cognito's reply proves the new secret to be ours, so an interrupt must wait for it.
		return u.rotate(call.Uninterrupted(ctx), &u.ring, u.secret.ValueString())
	}
	return nil
}
