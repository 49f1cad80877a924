package cognito

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

func (r *poolClient) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config, plan := managed.Decode[model](ctx, req.Config, diags), managed.Decode[model](ctx, req.Plan, diags)
	prior := managed.Decode[model](ctx, req.State, diags)
	if diags.HasError() || plan == nil {
		return
	}
	if region := awsclient.RegionOfPool(plan.PoolID.ValueString()); config.Region.IsNull() && region != "" {
		plan.Region = types.StringValue(region)
	}

	if prior == nil {
		planCreate(config, plan, diags)
	} else {
		private := loadPrivate(ctx, req.Private, prior, diags)
		if resp.RequiresReplace = replacedBy(plan, prior, private.Origin); len(resp.RequiresReplace) == 0 {
			r.planUpdate(ctx, &update{plan: plan, prior: prior, private: private, secret: config.Secret}, config, diags)
		} else {
			// Terraform goes on to ask for the plan of a create.
			warnOfReplacement(plan, prior, resp.RequiresReplace[0], diags)
		}
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

func warnOfReplacement(plan, prior *model, argument path.Path, diags *diag.Diagnostics) {
	why := fmt.Sprintf("This change of `%s` needs a new client.", argument)
	if plan.PoolID.IsUnknown() || plan.Generate.IsUnknown() {
		why = "`user_pool_id` or `generate_secret` is not known until apply, so the client is replaced even if it turns out unchanged. " +
			"To avoid that, first apply what makes that value, for instance with -target."
	}
	diags.AddAttributeWarning(argument, "The app client will be replaced", fmt.Sprintf(
		"App client %s will be deleted with its secrets, and its successor gets another ID. "+
			"Whatever signs in through it must be given the new ID, and any new secret.\n\n%s", prior.ID.ValueString(), why))
}

// replacedBy returns the arguments that need a new client. An unknown pool or
// generate_secret counts, since an apply cannot turn an update into a
// replacement. The region never does: a pool's ID names one pool.
func replacedBy(plan, prior *model, has origin) (arguments path.Paths) {
	if !plan.PoolID.Equal(prior.PoolID) {
		arguments.Append(path.Root("user_pool_id"))
	}
	if secretNeedsNewClient(plan, has) {
		if !plan.Generate.Equal(prior.Generate) {
			arguments.Append(path.Root("generate_secret"))
		}
		if !plan.Pin.Equal(prior.Pin) {
			arguments.Append(path.Root("client_secret_wo_version"))
		}
	}
	return arguments
}

// secretNeedsNewClient holds Cognito's rules: a public client cannot gain a
// secret, a confidential one cannot lose its last, and a secret that Cognito
// generates later is one that nobody could read back.
func secretNeedsNewClient(plan *model, has origin) bool {
	wants := plan.asksFor()
	switch {
	case has == unchecked:
		return false
	case plan.Generate.IsUnknown() && !isSet(plan.Pin):
		return true
	case has == found:
		// hashicorp/aws makes users leave generate_secret out of an imported client.
		return wants == public && !plan.Generate.IsNull()
	case wants == supplied:
		return has == public
	}
	return wants != has
}

func planCreate(config, plan *model, diags *diag.Diagnostics) {
	checkLifetimes(&config.settings, &plan.settings, diags)
	checkValue(config, diags)
	if !config.Secret.IsNull() && config.Pin.IsNull() {
		refuse(diags, "client_secret_wo_version", needsPin)
	}
	if config.Publish.IsNull() {
		plan.Publish = types.BoolValue(false)
	}
	if plan.Publish.Equal(types.BoolValue(false)) {
		plan.SecretARN = types.StringNull()
	}
	if plan.Pin.IsNull() {
		plan.CurrentID = types.StringNull()
	}
	plan.PreviousID, plan.Exposed = types.StringNull(), types.BoolValue(false)
}

// rotates reports whether the plan has a new pin, or one that may turn out new.
func rotates(plan, prior *model) bool {
	return !plan.Pin.IsNull() && !plan.Pin.Equal(prior.Pin)
}

// togglesPublishing reports whether the plan changes publish_secret, or may.
func togglesPublishing(plan, prior *model) bool {
	return plan.Publish.IsUnknown() || plan.Publish.ValueBool() != prior.Publish.ValueBool()
}

func (r *poolClient) planUpdate(ctx context.Context, u *update, config *model, diags *diag.Diagnostics) {
	plan, prior := u.plan, u.prior
	checkLifetimes(&config.settings, &plan.settings, diags)
	planLifetimes(&config.settings, &plan.settings, &prior.settings, diags)
	plan.Analytics = plannedAnalytics(plan.Analytics, config.Analytics, prior.Analytics)

	switch {
	case rotates(plan, prior):
		checkValue(config, diags)
		plan.CurrentID, plan.PreviousID = types.StringUnknown(), types.StringUnknown()
		if plan.KeepPrevious.Equal(types.BoolValue(false)) {
			plan.PreviousID = types.StringNull()
		}
		if plan.KeepPrevious.IsUnknown() || plan.PreviousID.IsNull() {
			diags.AddAttributeWarning(path.Root("keep_previous"), "This rotation has no overlap",
				"Unless `keep_previous` is true at apply, the secret in use stops working as soon as the new one is added. "+
					"For an overlap, set it to true now and to false in a later apply.")
		}
	case prior.CurrentID.IsNull() || prior.PreviousID.IsNull():
		// Either there is no previous secret, or it is the only one of ours that works.
	case plan.KeepPrevious.IsUnknown():
		plan.PreviousID = types.StringUnknown()
	case !plan.KeepPrevious.ValueBool():
		plan.PreviousID = types.StringNull()
	}
	mayDeleteSecret := rotates(plan, prior) || !plan.PreviousID.Equal(prior.PreviousID)
	if plan.Exposed = prior.Exposed; mayDeleteSecret && prior.Exposed.ValueBool() {
		plan.Exposed = types.BoolUnknown()
	}
	if togglesPublishing(plan, prior) {
		planPublishing(plan, diags)
	}

	if !diags.HasError() {
		// An apply checks again before it changes anything, so a plan that cannot look may go on.
		if err := r.lookAhead(task(ctx, "update", prior), u, diags); fault.Is(err, fault.Denied) {
			warn(diags, err, "Its secrets will be checked during apply.")
		} else if !fault.Is(err, fault.Unconfigured) {
			report.Error(diags, err)
		}
	}
}

func planPublishing(plan *model, diags *diag.Diagnostics) {
	argument := path.Root("publish_secret")
	plan.SecretARN = types.StringUnknown()
	switch {
	case plan.Publish.IsUnknown():
		diags.AddAttributeWarning(argument, "A client secret may be destroyed",
			"`publish_secret` is not known until apply. A change to true makes Cognito rotate the secret at once, and a change to "+
				"false deletes the Secrets Manager secret for good.")
	case plan.Publish.ValueBool():
		diags.AddAttributeWarning(argument, "Cognito will rotate the client's secret",
			"With `publish_secret = true`, Cognito rotates the secret at once and then weekly, and each rotation deletes the older of two. "+
				"Whatever holds a copy of today's secret must read it from `client_secret_arn` instead.")
	default:
		plan.SecretARN = types.StringNull()
		diags.AddAttributeWarning(argument, "Cognito will delete the published secret",
			"With `publish_secret = false`, Cognito deletes the Secrets Manager secret at once, with no recovery window. "+
				"Whatever reads it from there will fail.")
	}
}

// lookAhead raises at plan what the apply would refuse. It makes a call only
// for a rotation or a publication that is certain.
func (r *poolClient) lookAhead(ctx context.Context, u *update, diags *diag.Diagnostics) error {
	plan, prior := u.plan, u.prior
	rotation := isSet(plan.Pin) && rotates(plan, prior)
	publication := plan.Publish.ValueBool() && togglesPublishing(plan, prior)
	if (!rotation && !publication) || plan.Publish.IsUnknown() || plan.Region.IsUnknown() {
		return nil
	}
	if err := r.prepare(ctx, u); err != nil {
		return err
	}
	if u.adoptable != "" {
		u.warnOfAdoption(diags)
	}
	return u.check(ctx)
}
