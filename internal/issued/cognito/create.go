package cognito

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/report"
)

func (r *poolClient) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, plan := managed.Decode[model](ctx, req.Config, diags), managed.Decode[model](ctx, req.Plan, diags)
	if diags.HasError() {
		return
	}
	if checkValue(config, diags); diags.HasError() {
		return
	}
	ctx = redact.With(task(ctx, "create", plan), config.Secret.ValueString())
	c, err := r.connect(ctx, plan)
	var live *idptypes.UserPoolClientType
	if err == nil {
		live, err = r.create(ctx, c, plan, config.Secret, diags)
	}
	if err != nil {
		report.Error(diags, err)
		return
	}

	// From here on nothing may be an error: Terraform would taint the client, and replace it.
	c.id = *live.ClientId
	actual := c.observed(plan, live)
	actual.CurrentID = types.StringNull()
	if plan.asksFor() == supplied {
		if ring, err := c.keyring(task(call.Uninterrupted(ctx), "list the secrets of", actual), live, actual); err != nil {
			warn(diags, err, "The client was created, and its secret works.")
		} else {
			actual.CurrentID = types.StringValue(ring.all()[0])
		}
	}
	managed.FillUnknowns(ctx, req.Plan, actual, &resp.State, diags)
	diags.Append(resp.Identity.Set(ctx, actual.identity)...)
	privateState{Origin: plan.asksFor()}.save(ctx, resp.Private, diags)
}

func createInput(plan *model, secret types.String) (*idp.CreateUserPoolClientInput, error) {
	asUpdate := &idp.UpdateUserPoolClientInput{UserPoolId: plan.PoolID.ValueStringPointer()}
	plan.writeChanges(asUpdate, &settings{})
	in, err := carryOver[idp.CreateUserPoolClientInput](asUpdate)
	if err != nil {
		return nil, err
	}
	in.AccessTokenValidity = unlessZero(plan.AccessTokenValidity.ValueInt32())
	in.IdTokenValidity = unlessZero(plan.IDTokenValidity.ValueInt32())
	in.RefreshTokenValidity, in.TokenValidityUnits = plan.RefreshTokenValidity.ValueInt32(), unitsOf(plan.Units)
	in.GenerateSecret, in.ClientSecret = plan.Generate.ValueBool(), secret.ValueStringPointer()
	in.PublishSecretsInAWSSecretsManager = unlessZero(plan.Publish.ValueBool())
	return in, nil
}

// creates is what the creates of one run know of each other. Clients may share a
// name, so a create that looks for its own must not come upon a sibling's.
type creates struct {
	turns managed.Locks          // by pool and name
	made  managed.Claims[string] // the new clients' IDs, by pool and name; a listing can lag them
}

// create makes the client. A run that is killed in the middle leaves one that
// no state knows, so every create names the clients that share its name.
func (r *poolClient) create(
	ctx context.Context, c *remote, plan *model, secret types.String, diags *diag.Diagnostics,
) (created *idptypes.UserPoolClientType, err error) {
	in, err := createInput(plan, secret)
	if err != nil {
		return nil, err
	}
	run, name := clients.Shared[creates](r.clients), plan.Name.ValueString()
	address := c.poolID + "/" + name
	unlock, err := run.turns.Lock(ctx, r.clients.Policy(), address)
	if err != nil {
		return nil, err
	}
	defer unlock()
	siblings := run.made.OfOthers(address, "")
	before, listErr := c.namesakes(ctx, name)
	if listErr != nil && !fault.Is(listErr, fault.Denied) {
		return nil, explainCreate(listErr)
	}

	// Stopping after this would leave a client that no state knows.
	ctx = call.Uninterrupted(ctx)
	doubted := false
	err = c.atMostOnce(ctx, func(ctx context.Context) error {
		out, err := c.api().CreateUserPoolClient(ctx, in)
		if err == nil {
			created, err = c.written(ctx, out.UserPoolClient)
		}
		return err
	}, func(failure error) (happened bool, err error) {
		if doubted = true; listErr != nil {
			return false, c.cannotLook(ctx, name, failure)
		}
		created, err = c.findCreated(ctx, in, append(siblings, before...), failure)
		return created != nil, err
	})
	if err != nil {
		return nil, explainCreate(err)
	}
	id := *created.ClientId
	run.made.Add(address, id, id)

	if doubted {
		// A request that seemed lost may have arrived late.
		before, listErr = c.namesakes(ctx, name)
	}
	if others := without(before, append(siblings, id)); listErr != nil {
		diags.AddWarning("Cannot look for app clients left behind", fault.From(listErr).Detail()+fmt.Sprintf(
			"\n\nThe client %q was created. If an earlier apply was killed, the pool may have another of that name.", name))
	} else if len(others) > 0 {
		diags.AddWarning("Another app client has the same name", fmt.Sprintf(
			"The client %q was created as %s. User pool %s also has %s under that name, which was left untouched. "+
				"That is expected under `create_before_destroy`, or if another resource uses the name.\n\n"+
				"Only if no state holds it, and a killed apply left it behind, delete it:\n\n%s",
			name, id, c.poolID, strings.Join(others, " and "), c.clientRemovals(others)))
	}
	return created, nil
}

func (c *remote) cannotLook(ctx context.Context, name string, failure error) error {
	return c.inDoubt(ctx, failure, "Cognito may have created the client, and the pool's clients cannot be listed to find out.", fmt.Sprintf(
		"Look for a client named %q that no state holds, with\n\n  aws cognito-idp list-user-pool-clients --region %s --user-pool-id %s\n\n"+
			"and import it, or delete it with\n\n%s", name, c.Region(), c.poolID, c.clientRemovals([]string{"ID"})))
}

// findCreated looks for the client that a failed request may have made, and
// returns nil if there is none. Only a supplied secret can prove one to be ours.
func (c *remote) findCreated(
	ctx context.Context, in *idp.CreateUserPoolClientInput, before []string, failure error,
) (*idptypes.UserPoolClientType, error) {
	now, err := c.namesakes(ctx, *in.ClientName)
	if err != nil {
		return nil, c.cannotLook(ctx, *in.ClientName, failure)
	}
	appeared := without(now, before)
	if len(appeared) == 0 {
		return nil, nil
	}
	if len(appeared) == 1 && in.ClientSecret != nil {
		candidate := *c
		candidate.id = appeared[0]
		if live, err := candidate.describe(ctx); err == nil && aws.ToString(live.ClientSecret) == *in.ClientSecret {
			return live, nil
		}
	}
	return nil, c.inDoubt(ctx, failure,
		fmt.Sprintf("The pool now has %s under this name, which this request probably made, but nothing proves it. "+
			"It was left untouched.", strings.Join(appeared, " and ")),
		fmt.Sprintf("Unless something else has just created it, import it with the ID \"%s/%s\", or delete it and apply "+
			"again:\n\n%s", c.poolID, appeared[0], c.clientRemovals(appeared)))
}

func (c *remote) clientRemovals(clientIDs []string) string {
	var lines []string
	for _, id := range clientIDs {
		lines = append(lines, c.command("delete-user-pool-client", id))
	}
	return strings.Join(lines, "\n")
}

func explainCreate(err error) error {
	switch {
	case fault.Is(err, fault.NotFound):
		return withFix(err, "Check `user_pool_id`, the region and the account.")
	case fault.HasCode(err, "LimitExceededException"):
		return withFix(err, "Delete a client that the pool no longer needs, or ask AWS for a higher quota.")
	}
	return err
}
