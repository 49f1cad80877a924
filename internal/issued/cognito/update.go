package cognito

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/report"
)

// update is a planned change, beside the client as it is now.
type update struct {
	*remote

	plan, prior *model
	private     privateState
	secret      types.String // client_secret_wo, which only the configuration has

	live      *idptypes.UserPoolClientType
	ring      keyring // read only if the change touches the secrets
	adoptable string  // the ID of the secret that the first pin after an import stands for, if any
}

func (r *poolClient) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, plan := managed.Decode[model](ctx, req.Config, diags), managed.Decode[model](ctx, req.Plan, diags)
	prior := managed.Decode[model](ctx, req.State, diags)
	if !diags.HasError() && rotates(plan, prior) {
		checkValue(config, diags)
	}
	if diags.HasError() {
		return
	}
	ctx = redact.With(task(ctx, "update", prior), config.Secret.ValueString())
	u := &update{plan: plan, prior: prior, private: loadPrivate(ctx, req.Private, prior, diags), secret: config.Secret}
	defer func() {
		if !diags.HasError() {
			u.private.Move, u.private.NewPin = "", ""
		} else if u.private.Move != "" {
			u.private.Move = moveUpdating
		}
		u.private.save(ctx, resp.Private, diags)
	}()
	err := r.prepare(ctx, u)
	if err == nil {
		err = u.check(ctx)
	}
	if err == nil {
		err = u.writeSettings(ctx)
	}
	if err != nil {
		report.Error(diags, err)
		return
	}

	// State follows each step, so that the next apply goes on from where this one fails.
	managed.FillUnknowns(ctx, req.Plan, u.observed(prior, u.live), &resp.State, diags)
	state := managed.Decode[model](ctx, resp.State, diags)
	state.Generate, state.Pin, state.CurrentID, state.PreviousID = prior.Generate, prior.Pin, prior.CurrentID, prior.PreviousID
	if rotates(plan, prior) {
		if err = u.writeSecret(ctx, diags); err == nil {
			u.ring.recordIn(state)
			u.warnOfForeign(u.ring, diags)
		}
	}
	if err == nil {
		state.Generate, state.Pin = plan.Generate, plan.Pin
		if rotates(plan, prior) || (u.private.Origin == found && plan.Generate.ValueBool()) {
			u.private.Origin = plan.asksFor()
		}
	}
	if err == nil && u.endsOverlap() {
		err = u.dropPrevious(ctx, &u.ring)
		u.ring.recordIn(state)
	}
	if plan.Exposed.IsUnknown() && u.ring.original != "" {
		state.Exposed = types.BoolValue(slices.Contains(u.ring.all(), u.ring.original))
	}
	report.Error(diags, err)
	state.save(ctx, &resp.State, resp.Identity, diags)
}

// prepare reads all that the change depends on, and changes nothing.
func (r *poolClient) prepare(ctx context.Context, u *update) (err error) {
	if isSet(u.secret) && clients.Shared[managed.Changes](r.clients).Brought([]byte(u.secret.ValueString())) {
		u.private.NewPin = u.plan.Pin.ValueString()
	}
	if u.remote, err = r.connect(ctx, u.plan); err != nil {
		return err
	}
	if u.live, err = u.describe(ctx); fault.Is(err, fault.NotFound) {
		return withFix(err, "Check `region`. If the client has been deleted, plan again to create it anew.")
	}
	if err == nil && (rotates(u.plan, u.prior) || u.endsOverlap() || aws.ToBool(u.publishing())) {
		u.ring, err = u.keyring(ctx, u.live, u.prior)
		u.adoptable = u.findAdoptable()
	}
	return err
}

func (u *update) endsOverlap() bool {
	return u.plan.PreviousID.IsNull() && (rotates(u.plan, u.prior) || !u.prior.PreviousID.IsNull())
}

// publishing returns what to send as PublishSecretsInAWSSecretsManager. Either
// value destroys a secret, so it is nil unless both the plan and Cognito need it.
func (u *update) publishing() *bool {
	if wanted := u.plan.Publish.ValueBool(); togglesPublishing(u.plan, u.prior) && wanted != (u.live.ClientSecretArn != nil) {
		return &wanted
	}
	return nil
}

// check refuses a change that would fail halfway, or delete a secret that may be in use.
func (u *update) check(ctx context.Context) error {
	switch rotation := rotates(u.plan, u.prior); {
	case aws.ToBool(u.publishing()):
		return u.checkNoOverlap(ctx, u.ring)
	case rotation && u.live.ClientSecretArn != nil && u.publishing() == nil:
		return u.Fail(ctx, &fault.Error{
			Cause: "Cognito publishes and rotates its secret, and would soon delete one given by `client_secret_wo`. Nothing was changed.",
			Fix:   "Set `publish_secret = false`, once nothing reads the secret from Secrets Manager.",
		})
	case rotation && (u.suppliesOriginal() || u.adoptable != ""):
	case rotation && u.mayEvictNeedlessly():
		return u.Fail(ctx, &fault.Error{
			Cause: "Its pin is a `number`, which can rise while the value stays, and no sink has written a new value in this run. " +
				"Cognito shows no value to compare, and adding it again would delete the previous secret to make room. Nothing was changed.",
			Fix: "If the value is the same, subtract from `client_secret_wo_version` so that it stays " + u.prior.Pin.ValueString() + ". " +
				"If the value is new, or nothing uses the previous secret, delete that secret and apply again:\n\n" +
				u.removals([]string{u.ring.previous}),
		})
	case rotation:
		return u.checkRoom(ctx, u.ring)
	case !rotation && u.endsOverlap() && u.ring.current == "":
		return u.Fail(ctx, &fault.Error{
			Cause: "Its current secret has been deleted since the plan was made, so the previous one was kept. Nothing was changed.",
			Fix:   "Plan again, to add `client_secret_wo` anew.",
		})
	}
	return nil
}

// writeSettings sends the live settings back with the planned changes on top,
// because Cognito resets whatever an update leaves out.
func (u *update) writeSettings(ctx context.Context) error {
	in, err := carryOver[idp.UpdateUserPoolClientInput](u.live)
	if err != nil {
		return err
	}
	in.UserPoolId, in.PublishSecretsInAWSSecretsManager = &u.poolID, u.publishing()
	changed := u.plan.writeChanges(in, &u.prior.settings)
	if changed = u.plan.writeLifetimes(in, &u.prior.settings) || changed; !changed && u.publishing() == nil {
		return nil
	}
	send := func(ctx context.Context) error {
		out, err := u.api().UpdateUserPoolClient(ctx, in)
		if err == nil {
			u.live, err = u.written(ctx, out.UserPoolClient)
		}
		return err
	}
	if !aws.ToBool(in.PublishSecretsInAWSSecretsManager) {
		return send(ctx)
	}
	// Each request to publish rotates, so a second one would delete the secret in use.
	// No read can prove that the first did not arrive, and it is never sent again.
	failure := send(call.AtMostOnce(ctx))
	if !fault.MayHaveLanded(failure) {
		return failure
	}
	call.Sleep(ctx, settlingTime)
	if u.live, err = u.describe(ctx); err == nil && u.live.ClientSecretArn != nil {
		return nil
	}
	return u.inDoubt(ctx, failure, "Cognito may yet publish the secret. The request was not sent again, since each one "+
		"rotates it.", "Plan and apply again.")
}

func (r *poolClient) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var prior model
	if resp.Diagnostics.Append(req.State.Get(ctx, &prior)...); resp.Diagnostics.HasError() {
		return
	}
	ctx = task(ctx, "delete", &prior)
	c, err := r.connect(ctx, &prior)
	if err == nil {
		_, err = c.api().DeleteUserPoolClient(ctx, &idp.DeleteUserPoolClientInput{UserPoolId: &c.poolID, ClientId: &c.id})
	}
	if !fault.Is(err, fault.NotFound) {
		report.Error(&resp.Diagnostics, err)
	}
}
