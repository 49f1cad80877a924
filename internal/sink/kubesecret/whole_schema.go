package kubesecret

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

type wholeModel struct {
	shared
	Metadata     []wholeMetadata `tfsdk:"metadata"`
	Type         types.String    `tfsdk:"type"`
	Immutable    types.Bool      `tfsdk:"immutable"`
	WaitForToken types.Bool      `tfsdk:"wait_for_service_account_token"`
	BinaryPin    types.String    `tfsdk:"binary_data_wo_revision"`
}

type wholeMetadata struct {
	location
	GenerateName types.String `tfsdk:"generate_name"`
	Labels       types.Map    `tfsdk:"labels"`
	Annotations  types.Map    `tfsdk:"annotations"`
	UID          types.String `tfsdk:"uid"`
}

func (m *wholeModel) meta() *wholeMetadata { return only(m.Metadata) }

func (wholeStore) Schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Writes a Kubernetes Secret whose values never reach state or a plan. Unless it is pinned, each plan compares them with the live ones, " +
			"so rotation and tampering show with no counter to bump. Keys, labels and annotations that other writers add are kept.",
		Attributes: withShared(map[string]schema.Attribute{
			"binary_data_wo_revision": sink.PinAttribute("the content of both maps"),
			"type": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(kube.TypeOpaque), Validators: check.NotEmpty,
				MarkdownDescription: "Type of the Secret. The keys that it requires are checked at plan. Defaults to `Opaque`. A change replaces the Secret.",
			},
			"immutable": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				MarkdownDescription: "Have the cluster refuse any change to the content. A changed or unknown value then replaces the Secret.",
			},
			"wait_for_service_account_token": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
				MarkdownDescription: "For the type `kubernetes.io/service-account-token`, wait on create until the cluster has added the token. Defaults to true.",
			},
			"overwrite": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Take over a Secret of this name that another writer made, instead of refusing. Its other keys are kept. " +
					"It also lets a change replace a Secret in which other resources keep keys.",
			},
			"keep_existing": sink.KeepExistingAttribute(sink.AllOrNone + sink.AsGuest),
		}),
		Blocks: metadataBlock("The Secret's name, labels and annotations.", "A change replaces the Secret.", wholeMetadataAttributes()),
	}
}

func wholeMetadataAttributes() map[string]schema.Attribute {
	qualified := func(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }
	labelKeys := check.That("must have a key of at most 63 letters, digits, '-', '_' and '.', after an optional DNS prefix and '/'", qualified)
	labelValues := check.That("must be at most 63 letters, digits, '-', '_' and '.'", func(value string) bool {
		return len(validation.IsValidLabelValue(value)) == 0
	})
	notOurs := check.That("must not start with "+annotationPrefix+", which the provider uses", func(key string) bool {
		return !strings.HasPrefix(key, annotationPrefix)
	})
	return map[string]schema.Attribute{
		"name": schema.StringAttribute{
			Optional: true, Computed: true,
			Validators: append([]validator.String{
				stringvalidator.ExactlyOneOf(path.MatchRelative().AtParent().AtName("generate_name")),
			}, check.ObjectName...),
			MarkdownDescription: "Name of the Secret. Set this or `generate_name`. A change replaces the Secret.",
		},
		"generate_name": schema.StringAttribute{
			Optional: true,
			Validators: check.That("must be the start of a Kubernetes name: lower-case letters, digits, '-' and '.'", func(prefix string) bool {
				return prefix != "" && check.IsObjectName(generatedName(prefix))
			}),
			MarkdownDescription: "Prefix of a random name. With `immutable` and `create_before_destroy`, each rotation makes a new Secret before the old one goes.",
		},
		"labels": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(labelKeys...), mapvalidator.ValueStringsAre(labelValues...)},
			MarkdownDescription: "Labels to set. Others on the live Secret are kept and cause no diff.",
		},
		"annotations": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(notOurs...)},
			MarkdownDescription: "Annotations to set. Others on the live Secret are kept and cause no diff.",
		},
		"uid": schema.StringAttribute{Computed: true, MarkdownDescription: "The cluster's ID of this very object."},
	}
}
