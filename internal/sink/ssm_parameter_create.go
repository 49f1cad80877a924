package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// created holds the parameters that this process has created or taken over.
// A read of the owner tag can lag; this cannot.
var created sync.Map

func (r *parameter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, plan := get[parameterModel](ctx, req.Config, diags), get[parameterModel](ctx, req.Plan, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(call.AfterWrites(ctx), "create parameter", plan.Name.ValueString())
	client, err := r.inRegion(ctx, plan.Region)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	plan.Region = types.StringValue(client.Region())
	mem := memory{Owner: rand.Text(), ChoseKey: !config.KeyID.IsNull()}
	if err := r.create(ctx, client, plan, config.Value.ValueString(), mem.Owner); err != nil {
		clients.Report(diags, err)
		return
	}
	created.Store(handoffKey{r.clients, plan.readingID()}, true)

	// An error now would taint the parameter, and replacing it would rotate a pinned value.
	arn, err := arnOf(ctx, client, plan)
	plan.ARN = stringOrNull(arn)
	if err != nil {
		diags.AddWarning(fmt.Sprintf("Parameter %s was written, but its ARN is null until a refresh can read it", plan.Name), fault.From(err).Detail())
	}
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

// arnOf also waits until the new version can be read.
func arnOf(ctx context.Context, client *awsclient.Client, m *parameterModel) (string, error) {
	live, err := readSince(ctx, client, m.Name.ValueString(), m.Version.ValueInt64(), false)
	if fault.Is(err, fault.Denied) {
		described, err := describeSince(ctx, client, m.Name.ValueString(), m.Version.ValueInt64())
		return described.ARN, err
	}
	return live.ARN, err
}

// create makes the parameter, or takes over the one in its way if that is
// allowed. It fills in whatever the plan left unknown, but for the ARN.
func (r *parameter) create(ctx context.Context, client *awsclient.Client, plan *parameterModel, value, owner string) error {
	tags := entries(plan.Tags)
	tags[ownerTag] = owner
	settings := plan.settings()
	// A name stays taken for a while after a delete, with nothing there to read.
	written, err := call.Until(ctx, r.clients.Policy().Timeout, func() (awsclient.Written, error) {
		written, err := client.CreateParameter(ctx, plan.Name.ValueString(), value, settings, tags)
		if fault.HasCode(err, "ParameterAlreadyExists") {
			return takeOverParameter(ctx, client, plan, value, &settings, tags)
		}
		return written, err
	}, call.Found)
	if err != nil {
		return err
	}
	if plan.KeyID.IsUnknown() {
		plan.KeyID = stringOrNull(keyFor(settings.Type, settings.KeyID))
	}
	if plan.Tier.IsUnknown() {
		plan.Tier = types.StringValue(cmp.Or(written.Tier, standardTier))
	}
	plan.Version = types.Int64Value(written.Version)
	return nil
}

// takeOverParameter adopts a parameter that already has the value, or any if
// overwrite is set. A key or tier that settings lacks becomes the live one.
func takeOverParameter(ctx context.Context, client *awsclient.Client, plan *parameterModel, value string, settings *awsclient.ParameterSettings, tags map[string]string) (awsclient.Written, error) {
	name := plan.Name.ValueString()
	liveTags, err := client.ParameterTags(ctx, name)
	if err != nil {
		return awsclient.Written{}, err
	}
	described, err := client.DescribeParameter(ctx, name)
	if err != nil {
		return awsclient.Written{}, err
	}
	// Our own mark means that our own request was resent.
	mayOverwrite := plan.Overwrite.ValueBool() || liveTags[ownerTag] == tags[ownerTag]
	live, err := readSince(ctx, client, name, described.Version, true)
	if err != nil && (!mayOverwrite || !fault.Is(err, fault.Denied)) {
		return awsclient.Written{}, err
	}
	identical := err == nil && live.Value == value && live.Type == settings.Type
	if !identical && !mayOverwrite {
		return awsclient.Written{}, client.Fail(ctx, refuseTakeOver(name))
	}

	settings.KeyID = keyFor(settings.Type, cmp.Or(settings.KeyID, described.KeyID))
	settings.Tier = cmp.Or(settings.Tier, described.Tier)
	written := awsclient.Written{Version: described.Version, Tier: described.Tier}
	if !identical || !satisfies(described.ParameterSettings, *settings) {
		if written, err = client.OverwriteParameter(ctx, name, value, *settings); err != nil {
			return written, err
		}
	}
	return written, retag(ctx, client, name, changes(liveTags, nil, tags))
}
