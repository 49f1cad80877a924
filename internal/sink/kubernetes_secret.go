package sink

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	k8srand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
)

// KubernetesSecret is the resource mayfly_kubernetes_secret.
func KubernetesSecret() resource.Resource {
	return &kubernetesSecret{}
}

type kubernetesSecret struct{ sink }

// Both annotations are random, and say nothing of the content.
const (
	annotationPrefix   = "mayfly.terraform.local/"
	ownerAnnotation    = annotationPrefix + "owner"
	revisionAnnotation = annotationPrefix + "revision"
)

type secretModel struct {
	ID           types.String     `tfsdk:"id"`
	Metadata     []secretMetadata `tfsdk:"metadata"`
	Type         types.String     `tfsdk:"type"`
	Immutable    types.Bool       `tfsdk:"immutable"`
	WaitForToken types.Bool       `tfsdk:"wait_for_service_account_token"`
	Overwrite    types.Bool       `tfsdk:"overwrite"`
	Data         types.Map        `tfsdk:"data_wo"`
	BinaryData   types.Map        `tfsdk:"binary_data_wo"`
	DataPin      types.String     `tfsdk:"data_wo_revision"`
	BinaryPin    types.String     `tfsdk:"binary_data_wo_revision"`
	Revision     types.String     `tfsdk:"revision"`
}

type secretMetadata struct {
	Name         types.String `tfsdk:"name"`
	GenerateName types.String `tfsdk:"generate_name"`
	Namespace    types.String `tfsdk:"namespace"`
	Labels       types.Map    `tfsdk:"labels"`
	Annotations  types.Map    `tfsdk:"annotations"`
	UID          types.String `tfsdk:"uid"`
}

func (m *secretModel) meta() *secretMetadata { return &m.Metadata[0] }
func (m *secretModel) pins() pins            { return pins{m.DataPin, m.BinaryPin} }

// identify records which object this is, and which write it holds.
func (m *secretModel) identify(live *kube.Secret) {
	m.ID = types.StringValue(live.Namespace + "/" + live.Name)
	m.meta().Name, m.meta().UID = types.StringValue(live.Name), types.StringValue(string(live.UID))
	m.Revision = types.StringValue(revisionOf(live))
}

// revisionOf falls back to the UID, for an imported Secret until its first write.
func revisionOf(live *kube.Secret) string {
	return cmp.Or(live.Annotations[revisionAnnotation], string(live.UID))
}

func (*kubernetesSecret) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_kubernetes_secret"
}

func (*kubernetesSecret) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: schemaVersion,
		MarkdownDescription: "Writes a Kubernetes Secret whose values never reach state or a plan. Unless it is pinned, each plan compares them with the live ones, " +
			"so rotation and tampering show with no counter to bump. Keys, labels and annotations that other writers add are kept.",
		Attributes: map[string]schema.Attribute{
			"data_wo": schema.MapAttribute{
				Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "Text values, by key. A key that is dropped from here is removed from the Secret.",
			},
			"binary_data_wo": schema.MapAttribute{
				Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "Values in base64, by key, for bytes that must arrive exactly. They are decoded before they are stored.",
			},
			"data_wo_revision":        pinAttribute("the content of both maps"),
			"binary_data_wo_revision": pinAttribute("the content of both maps"),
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
				Optional:            true,
				MarkdownDescription: "On create, take over a Secret of this name that another writer made, instead of refusing. Its other keys are kept.",
			},
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "`namespace/name`, which is also the import ID."},
			"revision": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "A random string that changes with each write of content. Put it in a pod annotation to roll a Deployment in the same apply.",
			},
		},
		Blocks: map[string]schema.Block{"metadata": metadataBlock()},
	}
}

func metadataBlock() schema.Block {
	qualified := func(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }
	labelKeys := check.That("must have a key of at most 63 letters, digits, '-', '_' and '.', after an optional DNS prefix and '/'", qualified)
	labelValues := check.That("must be at most 63 letters, digits, '-', '_' and '.'", func(value string) bool {
		return len(validation.IsValidLabelValue(value)) == 0
	})
	notOurs := check.That("must not start with "+annotationPrefix+", which the provider uses", func(key string) bool {
		return !strings.HasPrefix(key, annotationPrefix)
	})
	return schema.ListNestedBlock{
		MarkdownDescription: "The Secret's name, labels and annotations. Exactly one is required.",
		Validators:          []validator.List{listvalidator.IsRequired(), listvalidator.SizeBetween(1, 1)},
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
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
			"namespace": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString("default"), Validators: check.Namespace,
				MarkdownDescription: "Namespace of the Secret. Defaults to `default`. A change replaces the Secret.",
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
		}},
	}
}

// generatedName follows the API server's form. Choosing the name here makes a
// create safe to resend: the server would make a second Secret.
func generatedName(prefix string) string {
	return namePrefix(prefix) + k8srand.String(5)
}

func namePrefix(generateName string) string {
	return generateName[:min(len(generateName), 58)]
}
