package ssmparameter

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/managed"
)

const (
	ownerTag = "mayfly:owner"
	guestTag = "mayfly:guest"

	secureString = "SecureString"
	defaultKey   = "alias/aws/ssm"

	standardTier    = "Standard"
	advancedTier    = "Advanced"
	intelligentTier = "Intelligent-Tiering"

	// In characters.
	maxStandardLength = 4096
	maxAdvancedLength = 8192
)

// needsAdvancedTier reports whether only an advanced parameter can have the data type.
func needsAdvancedTier(dataType string) bool {
	return dataType == "url" || dataType == "json" || dataType == "jsonc"
}

// isFixed reports whether SSM refuses to change a parameter's data type to this one, or from it.
func isFixed(dataType types.String) bool {
	return dataType.ValueString() == parameters.ImageDataType || dataType.ValueString() == "aws:ssm:integration"
}

// settings are all that a put sets besides the value. A change to any of them makes a version.
type settings = parameters.Settings

// settings gives "" for one that is null or unknown.
func (m *model) settings() settings {
	return settings{
		Type: m.Type.ValueString(), DataType: m.DataType.ValueString(), Description: m.Description.ValueString(),
		AllowedPattern: m.AllowedPattern.ValueString(), KeyID: m.KeyID.ValueString(), Tier: m.Tier.ValueString(),
	}
}

// sameSettings reports whether a parameter needs no put to get these settings. An unknown setting differs.
func (m *model) sameSettings(prior *model) bool {
	want, have := m.settings(), prior.settings()
	if want.Tier == intelligentTier {
		have.Tier = want.Tier // Either tier satisfies it.
	}
	return want == have && !m.Description.IsUnknown() && !m.AllowedPattern.IsUnknown() && !m.KeyID.IsUnknown()
}

func (m *model) setSettings(live settings) {
	set := func(attribute *types.String, value string) {
		// An empty string and null mean the same, so keep whichever was configured.
		if attribute.IsUnknown() || attribute.ValueString() != value {
			*attribute = managed.StringOrNull(value)
		}
	}
	live = withDefaults(live)
	set(&m.Type, live.Type)
	set(&m.DataType, live.DataType)
	set(&m.Description, live.Description)
	set(&m.AllowedPattern, live.AllowedPattern)
	set(&m.KeyID, live.KeyID)
	// SSM reads this tier back as the one that it resolved to.
	if m.Tier.ValueString() != intelligentTier {
		set(&m.Tier, live.Tier)
	}
}

// wanted returns the planned settings, with the live ones where the configuration leaves the choice.
func wanted(in *instance, live settings) settings {
	want := in.Model.settings()
	if in.Config.KeyID.IsNull() && !in.Own.ChoseKey {
		want.KeyID = keyFor(want.Type, live.KeyID)
	}
	if in.Config.Tier.IsNull() {
		want.Tier = live.Tier
	}
	if in.Config.DataType.IsNull() {
		want.DataType = live.DataType
	}
	return want
}

// satisfies reports whether a parameter with the live settings has the wanted ones.
func satisfies(live, want settings) bool {
	if want.Tier == intelligentTier {
		live.Tier = want.Tier
	}
	return withDefaults(live) == withDefaults(want)
}

// withDefaults fills in what SSM may leave out of a description.
func withDefaults(s settings) settings {
	s.DataType, s.KeyID, s.Tier = cmp.Or(s.DataType, "text"), keyFor(s.Type, s.KeyID), cmp.Or(s.Tier, standardTier)
	return s
}

// keyFor returns the key that a parameter of the type has.
func keyFor(parameterType, keyID string) string {
	if parameterType != secureString {
		return ""
	}
	return cmp.Or(keyID, defaultKey)
}
