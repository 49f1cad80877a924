// Package ssmparameter is the store that writes to an SSM parameter.
package ssmparameter

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// Parameter is the resource mayfly_ssm_parameter.
func Parameter() resource.Resource {
	return sink.New(store{})
}

type (
	store    struct{}
	instance = sink.Instance[model, private]
	planning = sink.Planning[model, private]
)

var _ sink.Mover[model] = store{}

func (store) Kind() sink.Kind {
	return sink.Kind{
		Name: "ssm_parameter", Noun: "parameter", Value: "value_wo", Pin: "value_wo_version", Scope: sink.WholeObject,
		MovedFrom: []string{"aws_ssm_parameter"}, Identity: awsstore.Identity("name", "Name of the parameter."), ImportID: awsstore.ImportID,
	}
}

func (store) Arguments(m *model) sink.Arguments {
	return sink.Arguments{
		Name: m.Name.ValueString(), Address: awsstore.Address("ssm", m.Region, m.Name),
		Pins: sink.Pins{m.Pin}, Overwrite: m.Overwrite, KeepExisting: m.KeepExisting,
		Version: formatVersion(m.Version.ValueInt64()), Common: &m.Common, Owner: &m.Owner,
	}
}

func (store) Identity(m *model) []types.String { return []types.String{m.Name, m.Region} }

func (store) Content(config *model, _ *diag.Diagnostics) sink.Content {
	return sink.Single(config.Value)
}

const invalidValue = "Invalid parameter value"

var reference = regexp.MustCompile(`(?s)\{\{.*\}\}`)

// Validate catches what SSM would refuse with an error that quotes the value.
func (store) Validate(config *model, content sink.Content, diags *diag.Diagnostics) {
	if config.KeyID.ValueString() != "" && cmp.Or(config.Type.ValueString(), secureString) != secureString {
		diags.AddAttributeError(path.Root("key_id"), "Invalid argument", "Only a SecureString has a key.\n\nRemove `key_id` or `type`.")
	}
	switch value := content.Values[sink.OnlyKey]; {
	case value == nil:
	case len(value) == 0:
		diags.AddError(invalidValue, "`value_wo` is empty, which SSM does not allow.\n\nCheck what it is read from.")
	case reference.Match(value):
		diags.AddError(invalidValue, "`value_wo` holds {{...}}, which SSM refuses as a reference to another parameter.\n\n"+
			"Store it as base64, or in Secrets Manager. For a generated password, exclude the braces.")
	case utf8.RuneCount(value) > maxAdvancedLength:
		diags.AddError(invalidValue, "`value_wo` exceeds SSM's limit of 8,192 characters.\n\nStore it in Secrets Manager.")
	}
}

func (store) Plan(ctx context.Context, p *planning) {
	plan, config, prior := p.Model, p.Config, p.Prior
	plan.ID = plan.Name
	planTags(p)
	if prior == nil {
		plan.Region = awsstore.PlanRegion(ctx, p, config.Region, "", types.StringNull())
		checkTier(ctx, p)
		return
	}
	plan.Region, plan.ARN, plan.Version = awsstore.PlanRegion(ctx, p, config.Region, "", prior.Region), prior.ARN, prior.Version
	if config.Tier.IsNull() {
		plan.Tier = prior.Tier
	}
	if config.DataType.IsNull() {
		plan.DataType = prior.DataType
	}
	if kept := prior.KeyID.ValueString(); config.KeyID.IsNull() && !plan.Type.IsUnknown() {
		if p.Own.ChoseKey {
			kept = ""
		}
		plan.KeyID = managed.StringOrNull(keyFor(plan.Type.ValueString(), kept))
	}
	p.NewVersion = !plan.sameSettings(prior)
	p.Updates = p.Updates || p.NewVersion

	p.ReplaceIfChanged(path.Root("name"), plan.Name, prior.Name)
	p.ReplaceIfChanged(path.Root("region"), plan.Region, prior.Region)
	// An unknown data type may turn out to be a fixed one.
	if isFixed(prior.DataType) || isFixed(plan.DataType) || plan.DataType.IsUnknown() {
		p.ReplaceIfChanged(path.Root("data_type"), plan.DataType, prior.DataType)
	}
	if (plan.Tier.IsUnknown() || plan.Tier.ValueString() == standardTier) && isAdvanced(ctx, p) {
		p.Replace(path.Root("tier"), !plan.Tier.IsUnknown())
	}
	checkTier(ctx, p)
}

// isAdvanced has to ask SSM what Intelligent-Tiering has resolved to. If it may
// not, the plan shows an update, which SSM refuses if it would be a downgrade.
func isAdvanced(ctx context.Context, p *planning) bool {
	if p.Prior.Tier.ValueString() != intelligentTier {
		return p.Prior.Tier.ValueString() == advancedTier
	}
	live, err := open(ctx, p.Instance, p.Prior)
	if err != nil {
		return false
	}
	described, _ := live.describe(ctx)
	return described.Tier == advancedTier
}

func tooLongForStandard(value string) bool {
	return utf8.RuneCountInString(value) > maxStandardLength
}

// checkTier refuses what needs the advanced tier only if the tier is sure to be the standard one.
func checkTier(ctx context.Context, p *planning) {
	if cmp.Or(p.Model.Tier.ValueString(), standardTier) != standardTier || p.Config.Tier.IsUnknown() {
		return
	}
	const fix = "\n\nSet `tier = \"Advanced\"`, which AWS charges for."
	if dataType := p.Model.DataType; needsAdvancedTier(dataType.ValueString()) && (p.Prior == nil || p.NewVersion) {
		problem := "The data type " + dataType.String() + " needs the advanced tier."
		if p.Config.Tier.IsNull() {
			p.Diags.AddWarning("A parameter may need the advanced tier", problem+" The apply fails if the account's default tier is the standard one."+fix)
		} else {
			p.Diags.AddAttributeError(path.Root("tier"), "Invalid argument", problem+fix)
		}
	}
	if !tooLongForStandard(p.Config.Value.ValueString()) {
		return
	}
	const problem = "`value_wo` exceeds the standard tier's limit of 4,096 characters."
	tier := standardTier
	if p.Config.Tier.IsNull() {
		client, err := awsstore.Client(ctx, p.Clients, p.Model.Region)
		if err == nil {
			tier, err = parameters.New(client).DefaultParameterTier(p.Policy().WithShortDeadline(ctx))
		}
		if err != nil {
			p.Diags.AddWarning("A parameter may be too long for its tier",
				problem+" The account's default tier could not be read, and the apply fails if that is the standard one."+fix)
			return
		}
	}
	if tier == standardTier {
		p.Diags.AddError(invalidValue, problem+fix)
	}
}

func (store) MarkUnknown(p *planning, mayChange sink.MayChange) {
	if mayChange >= sink.Version {
		p.Model.Version = types.Int64Unknown()
	}
	if mayChange >= sink.Identity {
		p.Model.ARN = types.StringUnknown()
	}
	awsstore.MarkRegionUnknown(p.Outlook, &p.Model.Region, mayChange)
}

func (store) Open(ctx context.Context, in *instance) (sink.Object[model, private], error) {
	live, err := open(ctx, in, in.Model)
	if err != nil {
		return nil, err
	}
	return live, nil
}

func adopted(name, region string) *model {
	return &model{
		ID: types.StringValue(name), Name: types.StringValue(name), Region: types.StringValue(region),
		Tags: types.MapNull(types.StringType), TagsAll: types.MapNull(types.StringType),
	}
}

func (store) Import(ctx context.Context, in *instance, id string) error {
	name, region := awsstore.SplitImportID(id)
	if !validName(name) {
		return call.Fail(ctx, "", &fault.Error{Cause: "That is not a parameter's name.", Fix: "Give it as /the/name or /the/name@region, not as an ARN."})
	}
	client, err := awsstore.Client(ctx, in.Clients, region)
	if err != nil {
		return err
	}
	described, err := parameters.New(client).DescribeParameter(ctx, name)
	if err != nil {
		return err
	}
	tags, err := parameters.New(client).ParameterTags(ctx, name)
	in.Model = adopted(name, client.Region())
	in.Model.setSettings(described.Settings)
	in.Model.ARN, in.Model.Version = managed.StringOrNull(described.ARN), types.Int64Value(described.Version)
	in.Private.Mark, in.Private.ObjectID = tags[ownerTag], stampOf(described.Version, described.Modified).String()
	return err
}

func (store) Move(peerState []byte) (*model, sink.Private, bool) {
	// This is hashicorp/aws' state. It holds secrets: never format it.
	var peer struct {
		Name           string            `json:"name"`
		ARN            string            `json:"arn"`
		Value          string            `json:"value"`
		Version        int64             `json:"version"`
		Type           string            `json:"type"`
		DataType       string            `json:"data_type"`
		Description    string            `json:"description"`
		AllowedPattern string            `json:"allowed_pattern"`
		KeyID          string            `json:"key_id"`
		Tier           string            `json:"tier"`
		Tags           map[string]string `json:"tags"`
		Overwrite      *bool             `json:"overwrite"`
	}
	err := json.Unmarshal(peerState, &peer)
	region, mark := awsclient.RegionOf(peer.ARN), peer.Tags[ownerTag]
	delete(peer.Tags, ownerTag)
	delete(peer.Tags, guestTag)
	state := adopted(peer.Name, region)
	state.setSettings(settings{
		Type: peer.Type, DataType: peer.DataType, Description: peer.Description, AllowedPattern: peer.AllowedPattern, KeyID: peer.KeyID, Tier: peer.Tier,
	})
	state.ARN, state.Version = types.StringValue(peer.ARN), types.Int64Value(peer.Version)
	state.Tags, state.Overwrite = sink.MapOrNull(peer.Tags), types.BoolPointerValue(peer.Overwrite)
	state.Exposed = types.BoolValue(peer.Value != "")
	private := sink.Private{Mark: mark, Move: awsstore.MoveFrom(peer.ARN, formatVersion(peer.Version))}
	return state, private, err == nil && peer.Name != "" && region != ""
}
