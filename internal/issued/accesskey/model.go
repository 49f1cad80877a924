package accesskey

import (
	"cmp"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/stateformat"
)

type model struct {
	managed.Age

	User         types.String `tfsdk:"user"`
	Status       types.String `tfsdk:"status"`
	SecretID     types.String `tfsdk:"secret_id"` // null from an import or a move until the first apply
	Region       types.String `tfsdk:"region"`
	Keys         types.Map    `tfsdk:"keys"`
	Rotation     types.String `tfsdk:"rotation"`
	KeepPrevious types.Bool   `tfsdk:"keep_previous"`
	KeepExisting types.Bool   `tfsdk:"keep_existing"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	Overlap      types.String `tfsdk:"overlap"`
	ID           types.String `tfsdk:"id"`
	PreviousID   types.String `tfsdk:"previous_id"`
	CreateDate   types.String `tfsdk:"create_date"`
	VersionID    types.String `tfsdk:"version_id"`
	Carrying     types.Bool   `tfsdk:"carrying"`
	Exposed      types.Bool   `tfsdk:"exposed"`
	Owner        types.String `tfsdk:"owner"`
}

// The fields that `keys` can place.
const (
	fieldID     = "id"
	fieldSecret = "secret"
	fieldSMTP   = "ses_smtp_password_v4"
)

const active = "Active"

func defaultKeys() types.Map {
	return types.MapValueMust(types.StringType, map[string]attr.Value{
		fieldID: types.StringValue(stateformat.AccessKeyIDMember), fieldSecret: types.StringValue(stateformat.AccessKeySecretMember),
	})
}

// memberNames returns the member of the secret that each field goes to, less any that is unknown.
func (m *model) memberNames() map[string]string {
	configured, names := defaultKeys().Elements(), map[string]string{}
	maps.Copy(configured, m.Keys.Elements())
	for field, element := range configured {
		if name, _ := element.(types.String); name.ValueString() != "" {
			names[field] = name.ValueString()
		}
	}
	return names
}

// region is "" for the provider's.
func (m *model) region() string {
	return cmp.Or(m.Region.ValueString(), awsclient.RegionOf(m.SecretID.ValueString()))
}

// isJustImported reports whether the key was imported or moved, and no apply has looked in the secret yet.
func (m *model) isJustImported() bool {
	return m.SecretID.IsNull()
}

func (m *model) dropsPrevious() bool {
	return m.KeepPrevious.Equal(types.BoolValue(false))
}

func (m *model) namesSecretOf(other *model) bool {
	return m.SecretID.Equal(other.SecretID) && m.Region.Equal(other.Region)
}

func (m *model) storesLike(other *model) bool {
	return m.namesSecretOf(other) && m.Keys.Equal(other.Keys)
}
