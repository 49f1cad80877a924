// Package accesskey is the resource mayfly_iam_access_key. AWS shows an access
// key's secret once, so the resource stores it in Secrets Manager at once, and
// that secret is then the record of which key is in use.
//
// A key is the resource's own, and so may be deleted, only if the state names it,
// the secret holds it, or this very call has just made it.
package accesskey

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
)

// Resource returns the resource's constructor, for one provider.
func Resource() func() resource.Resource {
	owners, locks, refreshed := &sync.Map{}, &sync.Map{}, &sync.Map{}
	return func() resource.Resource { return &accessKey{owners: owners, locks: locks, refreshed: refreshed} }
}

type accessKey struct {
	clients *clients.Clients
	// owners has, by key ID, the owner mark of the create that last took each key
	// in this process. With create_before_destroy, a create adopts its
	// predecessor's key, and the predecessor's delete must then leave it.
	owners *sync.Map
	locks  *sync.Map // by user
	// refreshed has the ID of each key that has been refreshed and not yet planned.
	refreshed *sync.Map
}

// lock gives one operation at a time a user's keys. Without it a renamed
// resource's create could adopt the key just before its delete.
func (r *accessKey) lock(user types.String) (unlock func()) {
	stored, _ := r.locks.LoadOrStore(user.ValueString(), &sync.Mutex{})
	lock, _ := stored.(*sync.Mutex)
	lock.Lock()
	return lock.Unlock
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
} = &accessKey{}

type model struct {
	User         types.String `tfsdk:"user"`
	Status       types.String `tfsdk:"status"`
	SecretID     types.String `tfsdk:"secret_id"` // null from an import or a move until the first apply
	Region       types.String `tfsdk:"region"`
	Keys         types.Map    `tfsdk:"keys"`
	Rotation     types.String `tfsdk:"rotation"`
	KeepPrevious types.Bool   `tfsdk:"keep_previous"`
	ID           types.String `tfsdk:"id"`
	PreviousID   types.String `tfsdk:"previous_id"`
	CreateDate   types.String `tfsdk:"create_date"`
	VersionID    types.String `tfsdk:"version_id"`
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
		fieldID: types.StringValue("AWS_ACCESS_KEY_ID"), fieldSecret: types.StringValue("AWS_SECRET_ACCESS_KEY"),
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

func (*accessKey) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_iam_access_key"
	// A rotation changes the key's ID in place.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *accessKey) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.clients, _ = req.ProviderData.(*clients.Clients)
}

func (*accessKey) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	computed := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Makes an access key for an IAM user and stores it in a Secrets Manager secret, so that it never reaches state. " +
			"A rotation leaves the previous key working. If the secret already holds a key of this user, that key is adopted and no new one is made. " +
			"Destroy deletes the current and the previous key, and leaves the secret as it is. See the [IAM guide](../guides/iam.md).",
		Attributes: map[string]schema.Attribute{
			"user": schema.StringAttribute{
				Required:            true,
				Validators:          check.That("must be an IAM user's name, not its ARN: at most 64 letters, digits and `_+=,.@-`", isUserName),
				MarkdownDescription: "Name of the IAM user. Changing it replaces the resource.",
			},
			"status": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(active),
				Validators:          check.Matches(`must be "Active" or "Inactive"`, `^(Active|Inactive)$`),
				MarkdownDescription: "`Active`, the default, or `Inactive`. It applies to the current key only.",
			},
			"secret_id": schema.StringAttribute{
				Required: true,
				Validators: check.That("must be a secret's name or ARN", func(id string) bool {
					return secrets.CheckName("secret_id", id) == nil
				}),
				MarkdownDescription: "Name or ARN of the secret that receives the key. It must exist, and hold a JSON object or no value yet. Its other members are kept. " +
					"Naming another secret copies the key there.",
			},
			"region": schema.StringAttribute{
				Optional: true, Computed: true, Validators: check.Region,
				MarkdownDescription: "Region of the secret, and the region that the SMTP password is for. Defaults to that of `secret_id` if it is an ARN, and otherwise to the provider's.",
			},
			"keys": schema.MapAttribute{
				Optional: true, Computed: true, ElementType: types.StringType, Default: mapdefault.StaticValue(defaultKeys()),
				Validators: []validator.Map{
					mapvalidator.KeysAre(check.OneOf(fieldID, fieldSecret, fieldSMTP)),
					mapvalidator.NoNullValues(), mapvalidator.ValueStringsAre(check.NotEmpty...),
				},
				MarkdownDescription: "Which member of the secret each field goes to. `id` defaults to `AWS_ACCESS_KEY_ID`, and `secret` to `AWS_SECRET_ACCESS_KEY`. " +
					"`ses_smtp_password_v4`, the key's password for SES's SMTP interface, is stored only if it is listed. A change renames the members and keeps the key.",
			},
			"rotation": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "Any string. Changing it issues a new key. A user can have only two, so the key in `previous_id` is deleted first.",
			},
			"keep_previous": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
				MarkdownDescription: "Keep the previous key working until the next rotation. Defaults to true. Set it to false, once everything uses the new key, to delete the previous one.",
			},
			"id":          computed("ID of the current key."),
			"previous_id": computed("ID of the previous key, or null if there is none."),
			"create_date": computed("When the current key was made, in RFC 3339."),
			"version_id":  computed("ID of the secret's version in which the key was stored. Name it in a reader's `wait_for`."),
		},
	}
}

func (*accessKey) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	if names := slices.Sorted(maps.Values(config.memberNames())); len(slices.Compact(names)) < len(names) {
		resp.Diagnostics.AddAttributeError(path.Root("keys"), "Invalid argument", "`keys` sends two fields to one member. Give each field a member of its own.")
	}
}
