// Package identityprovider is the store that writes to an identity provider of a
// Cognito user pool. Its values are the secret ones among the provider's details.
package identityprovider

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// Resource is mayfly_cognito_identity_provider.
func Resource() resource.Resource {
	return sink.New(store{})
}

type (
	store    struct{}
	instance = sink.Instance[model, struct{}]
	planning = sink.Planning[model, struct{}]
)

var _ sink.Mover[model] = store{}

func (store) Kind() sink.Kind {
	return sink.Kind{
		Name: "cognito_identity_provider", Noun: "identity provider", Value: "provider_details_wo", Pin: "provider_details_wo_version",
		Scope: sink.WholeObject, Keyed: true, Unmarked: true, MovedFrom: []string{"aws_cognito_identity_provider"},
		Identity: []sink.IdentityAttribute{
			{Name: "user_pool_id", Description: "ID of the user pool."},
			{Name: "provider_name", Description: "Name of the identity provider."},
		},
		ImportID: func(identity []string) string { return strings.Join(identity, ":") },
	}
}

func (store) Identity(m *model) []types.String { return []types.String{m.PoolID, m.Name} }

func (store) Arguments(m *model) sink.Arguments {
	arguments := sink.Arguments{
		Name: cmp.Or(m.id().ValueString(), m.Name.ValueString()), Pins: sink.Pins{m.Pin},
		Overwrite: m.Overwrite, KeepExisting: m.KeepExisting, ReleaseKeys: m.released(), Common: &m.Common, Owner: &m.Owner,
	}
	if !m.id().IsUnknown() {
		arguments.Address = "cognito-idp " + arguments.Name // A pool's ID names one pool, in any region.
	}
	return arguments
}

// released counts the plain details too, since one that moves there from the write-only map is not to be removed.
func (m *model) released() types.Set {
	if m.ReleaseKeys.IsUnknown() {
		return m.ReleaseKeys
	}
	keys := m.ReleaseKeys.Elements()
	for key := range m.Details.Elements() {
		keys = append(keys, types.StringValue(key))
	}
	return types.SetValueMust(types.StringType, keys)
}

const invalidDetails = "Invalid provider details"

// Content gives its errors no attribute path, since Terraform would quote the source line.
func (store) Content(config *model, diags *diag.Diagnostics) sink.Content {
	secrets := config.Secrets.Elements()
	for _, key := range slices.Sorted(maps.Keys(config.Details.Elements())) {
		if isSecret(key) {
			diags.AddError(invalidDetails, "`provider_details` has "+sink.ListKeys([]string{key})+", which would be saved in state "+
				"and in plans.\n\n"+
				"Move it to `provider_details_wo`.")
		} else if secrets[key] != nil {
			diags.AddError(invalidDetails,
				"Both `provider_details` and `provider_details_wo` have "+sink.ListKeys([]string{key})+".\n\nKeep it in one.")
		}
	}
	content := sink.Keyed(keyProblem, diags, sink.Map{Name: "provider_details_wo", Entries: config.Secrets})
	// A SAML provider has no secret, so nothing is left to fill in.
	content.Null = content.Null && config.Type.ValueString() != saml
	return content
}

func keyProblem(key string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
	if key == "" || strings.Trim(key, alphabet) != "" {
		return "is not the name of a detail, such as client_secret"
	}
	if key == certificate {
		return "is set by Cognito, and is no secret"
	}
	return ""
}

func (store) Validate(config *model, content sink.Content, diags *diag.Diagnostics) {
	if _, hasKey := content.Values[privateKey]; hasKey && config.Pin.IsNull() {
		diags.AddAttributeError(path.Root("provider_details_wo_version"), "`private_key` needs a pin",
			"Cognito never shows Apple's key, so a plan cannot compare it.\n\nSet `provider_details_wo_version = 1`, and change it "+
				"with the key.")
	}
	for _, key := range []string{clientSecret, privateKey} {
		if value := content.Values[key]; value != nil && len(value) == 0 {
			diags.AddError(invalidDetails, "`"+key+"` in `provider_details_wo` is empty.\n\nCheck what it is read from, or leave it out.")
		}
	}
}

func (store) Plan(ctx context.Context, p *planning) {
	plan, config, prior := p.Model, p.Config, p.Prior
	if plan.ID, plan.Region = plan.id(), config.Region; config.Region.IsNull() {
		plan.Region = types.StringUnknown()
		if home := awsclient.RegionOfPool(plan.PoolID.ValueString()); home != "" {
			plan.Region = types.StringValue(home)
		} else if prior != nil && plan.PoolID.Equal(prior.PoolID) {
			plan.Region = prior.Region
		}
	}
	report.Error(p.Diags, checkCreate(ctx, p))
	if prior == nil {
		return
	}
	noteHolder(p.Instance)
	plan.Details = unlessOnlyAdded(config.Details, prior.Details, addedTo(prior.Type), certificate)
	if plan.Mapping = prior.Mapping; !config.Mapping.IsNull() {
		plan.Mapping = unlessOnlyAdded(config.Mapping, prior.Mapping, isAddedClaim)
	}
	p.Updates = !slices.EqualFunc(plan.arguments(), prior.arguments(), attr.Value.Equal)

	p.ReplaceIfChanged(path.Root("user_pool_id"), plan.PoolID, prior.PoolID)
	p.ReplaceIfChanged(path.Root("provider_name"), plan.Name, prior.Name)
	p.ReplaceIfChanged(path.Root("provider_type"), plan.Type, prior.Type)
	if plan.ID.Equal(prior.ID) && plan.Type.Equal(prior.Type) && lacksApplesKey(p) {
		report.Error(p.Diags, call.Fail(ctx, "", needsApplesKey()))
	}
}

// arguments lists all that a configuration can change.
func (m *model) arguments() []attr.Value {
	return []attr.Value{
		m.PoolID, m.Name, m.Type, m.Region, m.Details, m.Mapping, m.Identifiers, m.Pin, m.Overwrite, m.KeepExisting, m.ReleaseKeys, m.RotateAfter,
	}
}

// lacksApplesKey reports whether the details will change in an update that writes no value.
// While a detail is unknown, the plan that Terraform makes during apply decides.
func lacksApplesKey(p *planning) bool {
	plan, prior := p.Model, p.Prior
	newPin := !prior.Pin.IsNull() && !plan.Pin.Equal(prior.Pin)
	writes := newPin || p.Private.Due.Holds(plan.RotateAfter)
	if plan.Type.ValueString() != apple || writes || !sink.IsKnown(plan.Details) {
		return false
	}
	_, changed := nextDetails(apple, sink.Entries(prior.Details), sink.Entries(plan.Details), dropped(prior, plan, p.Config))
	return changed
}

// dropped lists the plain details that are no longer declared in either map.
func dropped(prior, plan, config *model) []string {
	plain, secrets := plan.Details.Elements(), config.Secrets.Elements()
	return slices.DeleteFunc(slices.Collect(maps.Keys(prior.Details.Elements())), func(key string) bool {
		return plain[key] != nil || secrets[key] != nil
	})
}

func needsApplesKey() *fault.Error {
	return &fault.Error{
		Code:  sink.CodeRefused,
		Cause: "Cognito wants `private_key` with every change of the details, and never shows the one that it has. It was left untouched.",
		Fix: "Give `private_key` in `provider_details_wo`, and change `provider_details_wo_version`, which sends it. " +
			"A first pin, after an import or a move or with `keep_existing`, sends nothing: apply that one with the details as they are.",
	}
}

func (store) MarkUnknown(p *planning, mayChange sink.MayChange) {
	if mayChange == sink.Place && p.Config.Mapping.IsNull() {
		p.Model.Mapping = types.MapUnknown(types.StringType)
	}
}

func (store) Open(ctx context.Context, in *instance) (sink.Object[model, struct{}], error) {
	live, err := open(ctx, in)
	if err != nil {
		return nil, err
	}
	return live, nil
}

func adopted(poolID, name string, region types.String) *model {
	m := &model{
		PoolID: types.StringValue(poolID), Name: types.StringValue(name), Region: region,
		Secrets: types.MapNull(types.StringType), Identifiers: types.ListNull(types.StringType), ReleaseKeys: types.SetNull(types.StringType),
	}
	m.ID = m.id()
	return m
}

func (store) Import(ctx context.Context, in *instance, id string) error {
	id, region := awsstore.SplitImportID(id)
	poolID, name, _ := strings.Cut(id, ":")
	if poolID == "" || name == "" {
		return call.Fail(ctx, "", &fault.Error{
			Cause: "That is not an identity provider's ID.", Fix: "Give the pool's ID and the provider's name, as in " +
				"eu-west-1_AbCdEf123:Google.",
		})
	}
	in.Model = adopted(poolID, name, region)
	p, err := open(ctx, in)
	if err != nil {
		return err
	}
	live, err := p.describe(ctx)
	if err != nil {
		return err
	}
	public := maps.Clone(live.ProviderDetails)
	maps.DeleteFunc(public, func(key, _ string) bool { return !isKnownToBePublic(string(live.ProviderType), key) })
	in.Model.Type, in.Model.Details = types.StringValue(string(live.ProviderType)), sink.MapOrNull(public)
	in.Model.Mapping = types.MapUnknown(types.StringType)
	in.Model.setIdentifiers(live.IdpIdentifiers)
	p.record(in, live)
	return nil
}

func (store) Move(peerState []byte) (*model, sink.Private, bool) {
	var peer struct {
		PoolID      string            `json:"user_pool_id"`
		Name        string            `json:"provider_name"`
		Type        string            `json:"provider_type"`
		Region      string            `json:"region"`
		Details     map[string]string `json:"provider_details"`
		Mapping     map[string]string `json:"attribute_mapping"`
		Identifiers []string          `json:"idp_identifiers"`
	}
	err := json.Unmarshal(peerState, &peer)
	var private sink.Private
	details := len(peer.Details)
	for _, key := range slices.Sorted(maps.Keys(peer.Details)) {
		if isSecret(key) {
			private.Keys = append(private.Keys, key)
		}
		if !isKnownToBePublic(peer.Type, key) {
			delete(peer.Details, key)
		}
	}
	state := adopted(peer.PoolID, peer.Name, managed.StringOrNull(cmp.Or(peer.Region, awsclient.RegionOfPool(peer.PoolID))))
	state.Type, state.Details, state.Mapping = types.StringValue(peer.Type), sink.MapOrNull(peer.Details), sink.MapOf(peer.Mapping)
	state.setIdentifiers(peer.Identifiers)
	state.Exposed, private.Move.From = types.BoolValue(len(peer.Details) < details), "the user pool "+peer.PoolID
	return state, private, err == nil && peer.PoolID != "" && peer.Name != "" && peer.Type != ""
}
