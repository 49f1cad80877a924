package cognito

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
)

const maxSecrets = 2

// keyring sorts the IDs of a client's secrets by whose they are. A secret is
// ours if Cognito's reply to our own request named it, or if the client was
// created with it. Any other is foreign, even one whose reply we may have lost.
type keyring struct {
	current, previous string // "" if there is none
	foreign           []string
	// original is the secret that the client was created with, or "" once that is gone.
	original string
}

// sortSecrets takes the live IDs, oldest first. Cognito shows a client's
// original secret for as long as it exists, and never another.
func sortSecrets(live []string, originalShown bool, recorded *model) keyring {
	var ring keyring
	if originalShown && len(live) > 0 {
		ring.original = live[0]
	}
	for _, id := range live {
		switch {
		case id == recorded.CurrentID.ValueString():
			ring.current = id
		case id == recorded.PreviousID.ValueString():
			ring.previous = id
		case id == ring.original && recorded.CurrentID.IsNull():
			ring.current = id
		default:
			ring.foreign = append(ring.foreign, id)
		}
	}
	return ring
}

func (k keyring) all() []string {
	return slices.DeleteFunc(append([]string{k.previous, k.current}, k.foreign...), func(id string) bool { return id == "" })
}

func (k keyring) full() bool {
	return len(k.all()) >= maxSecrets
}

func (k keyring) recordIn(m *model) {
	m.CurrentID, m.PreviousID = managed.StringOrNull(k.current), managed.StringOrNull(k.previous)
}

// keyring lists the secrets of a confidential client. It waits for the recorded
// one to show, so that a list that lags does not pass for a deletion.
func (c *remote) keyring(ctx context.Context, live *idptypes.UserPoolClientType, recorded *model) (keyring, error) {
	ids, err := call.Until(ctx, call.Lag, func() ([]string, error) { return c.secretIDs(ctx) }, func(ids []string, err error) bool {
		if err != nil {
			return !fault.Is(err, fault.NotFound)
		}
		return len(ids) > 0 && (recorded.CurrentID.IsNull() || slices.Contains(ids, recorded.CurrentID.ValueString()))
	})
	if err == nil && len(ids) == 0 {
		err = c.Fail(ctx, &fault.Error{
			Cause: "Cognito lists no secret for it.",
			Fix:   "If it is a public client, it cannot be given one: apply with -replace. Otherwise, try again.",
		})
	}
	return sortSecrets(ids, live.ClientSecret != nil, recorded), err
}

// removals returns the commands that delete the secrets, one a line.
func (c *remote) removals(secretIDs []string) string {
	var lines []string
	for _, id := range secretIDs {
		lines = append(lines, c.command("delete-user-pool-client-secret", c.id)+" --client-secret-id "+id)
	}
	return strings.Join(lines, "\n")
}

// checkRoom refuses a rotation that could be made only by deleting a foreign
// secret or the current one.
func (c *remote) checkRoom(ctx context.Context, ring keyring) error {
	if !ring.full() || ring.previous != "" {
		return nil
	}
	return c.Fail(ctx, &fault.Error{
		Cause: fmt.Sprintf("It has no room for a new secret: Cognito allows two, and it has %s. "+
			"This resource cannot prove that it added %s, "+
			"which may be someone else's or left by an interrupted apply. Nothing was changed.",
			strings.Join(ring.all(), " and "), strings.Join(ring.foreign, " or ")),
		Fix: "Delete a secret that nothing uses, and apply again:\n\n" + c.removals(ring.foreign),
	})
}

// checkNoOverlap refuses to publish while that would delete a secret that may be in use.
func (c *remote) checkNoOverlap(ctx context.Context, ring keyring) error {
	if !ring.full() {
		return nil
	}
	return c.Fail(ctx, &fault.Error{
		Cause: "It has two secrets, and `publish_secret = true` would make Cognito delete the older one at once. Nothing was changed.",
		Fix:   "End the overlap first. Delete the one that nothing uses:\n\n" + c.removals(ring.all()),
	})
}

// rotate adds the value as the current secret, and keeps the ring true at each step.
func (c *remote) rotate(ctx context.Context, ring *keyring, value string) error {
	if ring.full() {
		if err := c.dropPrevious(ctx, ring); err != nil {
			return err
		}
	}
	added, err := c.addSecret(ctx, value, ring.all())
	if err == nil {
		ring.promote(added)
	}
	return err
}

// promote makes a secret the current one, and the current one the previous.
func (k *keyring) promote(id string) {
	if k.current != id && (k.current != "" || k.previous == id) {
		k.previous = k.current
	}
	k.current = id
	k.foreign = slices.DeleteFunc(k.foreign, func(other string) bool { return other == id })
}

func (c *remote) dropPrevious(ctx context.Context, ring *keyring) error {
	if ring.previous == "" {
		return nil
	}
	err := c.deleteSecret(ctx, ring.previous)
	if err == nil {
		ring.previous = ""
	}
	return err
}

// addSecret returns the new secret's ID. before are the IDs that the client has now.
func (c *remote) addSecret(ctx context.Context, value string, before []string) (id string, err error) {
	err = c.atMostOnce(ctx, func(ctx context.Context) error {
		out, err := c.api().AddUserPoolClientSecret(ctx, &idp.AddUserPoolClientSecretInput{
			UserPoolId: &c.poolID, ClientId: &c.id, ClientSecret: &value,
		})
		if err != nil {
			return err
		}
		if out.ClientSecretDescriptor == nil || out.ClientSecretDescriptor.ClientSecretId == nil {
			return c.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
		}
		id = aws.ToString(out.ClientSecretDescriptor.ClientSecretId)
		return nil
	}, func(failure error) (bool, error) {
		now, err := c.secretIDs(ctx)
		if err != nil {
			return false, c.inDoubt(ctx, failure, "Cognito may have added the new secret, and the list of secrets cannot be read "+
				"either. The secret in use still works.",
				"Apply again. That finishes the rotation, or names the secret that was left behind.")
		}
		if appeared := without(now, before); len(appeared) > 0 {
			return true, c.inDoubt(ctx, failure,
				fmt.Sprintf("The client now has the secret %s, which is probably the new one, but Cognito shows no value to prove it. "+
					"The secret in use still works.", strings.Join(appeared, " and ")),
				"Unless someone else has just added it, delete it and apply again:\n\n"+c.removals(appeared))
		}
		return false, nil
	})
	if fault.HasCode(err, "LimitExceededException") {
		err = withFix(err, "A client holds two secrets at most. Apply again, to finish the rotation or to see which one is in the way.")
	}
	return id, err
}

func without(ids, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(unwanted, id) })
}
