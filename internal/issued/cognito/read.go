package cognito

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

func (r *poolClient) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var prior model
	diags := &resp.Diagnostics
	if diags.Append(req.State.Get(ctx, &prior)...); diags.HasError() {
		return
	}
	// The framework wants an identity from every read, even one that finds nothing or may not look.
	diags.Append(resp.Identity.Set(ctx, prior.identity)...)

	ctx = task(ctx, "read", &prior)
	c, err := r.connect(ctx, &prior)
	var live *idptypes.UserPoolClientType
	if err == nil {
		live, err = c.describe(ctx)
	}
	private, importing := loadPrivate(ctx, req.Private, &prior, diags), prior.Name.IsNull()
	if private.Move == moveSeen {
		private.Move = ""
	}
	switch {
	case fault.Is(err, fault.NotFound) && private.Move != "":
		report.Error(diags, c.Fail(ctx, &fault.Error{
			Cause: "The old state had it in user pool " + c.poolID + ". The account that this provider signs in to has no such client, " +
				"and a move never creates one.",
			Fix: "Give the mayfly provider the same account and role as the aws provider. " +
				"If the client is gone for good, remove the resource with `state rm`, and the next apply creates it.",
		}))
	case fault.Is(err, fault.NotFound):
		resp.State.RemoveResource(ctx)
	case fault.Is(err, fault.Unconfigured) && importing:
		report.Error(diags, withFix(err, "Import it once that value is known."))
	case fault.Is(err, fault.Unconfigured):
	case fault.Is(err, fault.Denied) && !importing:
		warn(diags, err, "Its recorded state is kept.")
	case err != nil:
		report.Error(diags, err)
	default:
		now := c.observed(&prior, live)
		switch private.Origin {
		case unchecked:
			if private.Origin = c.findOrigin(ctx, live, diags); private.Origin == found && importing {
				now.Generate = types.BoolValue(true)
			}
		case supplied:
			c.refreshSecrets(ctx, live, now, diags)
		default:
		}
		if now.Exposed.ValueBool() {
			now.Exposed = types.BoolValue(c.hasExposedSecret(ctx, live, &private))
		}
		if private.Move == moveUnseen {
			private.Move = moveSeen
		}
		private.save(ctx, resp.Private, diags)
		diags.Append(resp.State.Set(ctx, now)...)
	}
}

// hasExposedSecret reports whether the secret in the old state may still work. That is the one that
// the client was created with, which Cognito shows for as long as it exists, unless it publishes another.
func (c *remote) hasExposedSecret(ctx context.Context, live *idptypes.UserPoolClientType, private *privateState) bool {
	if live.ClientSecretArn == nil && private.ExposedID == "" {
		return live.ClientSecret != nil
	}
	ids, err := c.secretIDs(ctx)
	if err != nil || len(ids) == 0 {
		return true
	}
	private.ExposedID = cmp.Or(private.ExposedID, ids[0])
	return slices.Contains(ids, private.ExposedID)
}

// observed returns a copy of the model with all that a description of the client tells.
func (c *remote) observed(m *model, live *idptypes.UserPoolClientType) *model {
	now := *m
	now.settings = m.refreshed(live)
	now.ID, now.Region = types.StringValue(c.id), types.StringValue(c.Region())
	now.Publish, now.SecretARN = types.BoolValue(live.ClientSecretArn != nil), types.StringPointerValue(live.ClientSecretArn)
	return &now
}

// findOrigin tells whether an imported or moved client has a secret.
func (c *remote) findOrigin(ctx context.Context, live *idptypes.UserPoolClientType, diags *diag.Diagnostics) origin {
	if live.ClientSecret != nil || live.ClientSecretArn != nil {
		return found
	}
	switch ids, err := c.secretIDs(ctx); {
	case err != nil:
		warn(diags, err, "Until a refresh can tell whether the client has a secret, no change of `generate_secret` or "+
			"`client_secret_wo` replaces it.")
		return unchecked
	case len(ids) > 0:
		return found
	}
	return public
}

// refreshSecrets records which of our secrets still exist. If the current one
// does not, it forgets the pin, so that the plan shows a new one and adds it.
func (c *remote) refreshSecrets(ctx context.Context, live *idptypes.UserPoolClientType, m *model, diags *diag.Diagnostics) {
	if live.ClientSecretArn != nil {
		// Cognito rotates the secrets now, and none of them is the supplied one for long.
		return
	}
	ring, err := c.keyring(ctx, live, m)
	if fault.Is(err, fault.Denied) {
		warn(diags, err, "The record of its secrets is kept.")
		return
	} else if err != nil {
		report.Error(diags, err)
		return
	}
	if ring.current == "" && !m.CurrentID.IsNull() {
		m.Pin = types.StringNull()
		diags.AddWarning("The app client's secret was deleted", fmt.Sprintf(
			"App client %s no longer has the secret %s. The next apply adds `client_secret_wo` again.", c.id, m.CurrentID.ValueString()))
	}
	ring.recordIn(m)
	c.warnOfForeign(ring, diags)
}

func (c *remote) warnOfForeign(ring keyring, diags *diag.Diagnostics) {
	if len(ring.foreign) > 0 {
		diags.AddWarning("The app client has a secret that this resource does not manage", fmt.Sprintf(
			"App client %s also accepts the secret %s. This resource cannot prove that it added it, so it will never delete it. "+
				"It may be someone else's, or left by an interrupted apply.\n\nIf nothing uses it, delete it:\n\n%s",
			c.id, strings.Join(ring.foreign, " and "), c.removals(ring.foreign)))
	}
}
