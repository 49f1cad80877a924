package accesskey

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/age"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/managed"
)

func (*accessKey) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	computed := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Makes an access key for an IAM user and stores it in a Secrets Manager secret, " +
			"so that it never reaches state. " +
			"A rotation leaves the previous key working. If the secret already holds a key of this user, " +
			"that key is adopted and no new one is made. " +
			"Destroy deletes the current and the previous key, unless another resource has adopted them too, " +
			"and leaves the secret's value as it is. " +
			"See the [IAM guide](../guides/iam.md).",
		Attributes: managed.WithAge(map[string]schema.Attribute{
			"user": schema.StringAttribute{
				Required: true,
				Validators: check.That("must be an IAM user's name, not its ARN: at most 64 letters, "+
					"digits and `_+=,.@-`", isUserName),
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
				MarkdownDescription: "Name or ARN of the secret that receives the key. It must exist, " +
					"and hold a JSON object or no value yet. Its other members are kept. " +
					"Naming another secret copies the key there.",
			},
			"region": schema.StringAttribute{
				Optional: true, Computed: true, Validators: check.Region,
				MarkdownDescription: "Region of the secret, and the region that the SMTP password is for. " +
					"Defaults to that of `secret_id` if it is an ARN, and otherwise to the provider's.",
			},
			"keys": schema.MapAttribute{
				Optional: true, Computed: true, ElementType: types.StringType, Default: mapdefault.StaticValue(defaultKeys()),
				Validators: []validator.Map{
					mapvalidator.KeysAre(check.OneOf(fieldID, fieldSecret, fieldSMTP)),
					mapvalidator.NoNullValues(), mapvalidator.ValueStringsAre(check.NotEmpty...),
				},
				MarkdownDescription: "Which member of the secret each field goes to. `id` defaults to `AWS_ACCESS_KEY_ID`, " +
					"and `secret` to `AWS_SECRET_ACCESS_KEY`. " +
					"`ses_smtp_password_v4`, the key's password for SES's SMTP interface, is stored only if it is listed. " +
					"A change renames the members and keeps the key.",
			},
			"rotation": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "Any string. Changing it issues a new key. A user can have only two, " +
					"so the key in `previous_id` is deleted first.",
			},
			"keep_previous": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
				MarkdownDescription: "Keep the previous key working until the next rotation. Defaults to true. Set it to false, " +
					"once everything uses the new key, to delete the previous one.",
			},
			"keep_existing": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Fail, instead of issuing a new key, if a key was imported or moved " +
					"and neither the old state nor the secret has its secret part. It has no other effect.",
			},
			"overwrite": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Store a moved key even if its members already hold other values. It has no other effect.",
			},
			"overlap": schema.StringAttribute{
				Optional: true, Validators: managed.IsDuration(),
				MarkdownDescription: "A duration such as `7d`. The first apply that long after a rotation deletes the previous key. " +
					"It must be shorter than `rotate_after`, and conflicts with `keep_previous = false`. " +
					"A new duration acts from the plan after the one that applies it.",
			},
			"id":          computed("ID of the current key."),
			"previous_id": computed("ID of the previous key, or null if there is none."),
			"create_date": computed("When the current key was made, in RFC 3339."),
			"version_id":  computed("ID of the secret's version in which the key was stored. Name it in a reader's `wait_for`."),
			"owner":       computed("An opaque record of this resource's marks on the secret, by which a destroy knows its own key."),
			"carrying": schema.BoolAttribute{
				Computed: true,
				MarkdownDescription: "True from a move from `aws_iam_access_key` until an apply has stored the key. " +
					"Until then its secret is still in state, and the resource can be neither destroyed nor replaced.",
			},
			"exposed": schema.BoolAttribute{
				Computed:            true,
				MarkdownDescription: "True while the user still has a key whose secret was in state before a `moved` block.",
			},
		}, "Its apply issues a new key, as a change of `rotation` would."),
	}
}

func (*accessKey) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	if names := slices.Sorted(maps.Values(config.memberNames())); len(slices.Compact(names)) < len(names) {
		resp.Diagnostics.AddAttributeError(path.Root("keys"), "Invalid argument", "`keys` sends two fields to one member. "+
			"Give each field a member of its own.")
	}
	overlap, overlaps := age.Parse(config.Overlap.ValueString())
	if overlaps && config.dropsPrevious() {
		resp.Diagnostics.AddAttributeError(path.Root("overlap"), "Invalid argument",
			"`overlap` keeps the previous key for a time, and `keep_previous = false` deletes it at once. Remove one of them.")
	}
	if lifetime, rotates := age.Parse(config.RotateAfter.ValueString()); overlaps && rotates && overlap >= lifetime {
		resp.Diagnostics.AddAttributeError(path.Root("overlap"), "Invalid argument",
			"`overlap` must be shorter than `rotate_after`. A user can have only two keys, "+
				"so each rotation ends the overlap of the one before.")
	}
}
