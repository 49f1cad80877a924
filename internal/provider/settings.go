package provider

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
)

// blockModel is the provider block. A null argument is read as its field's zero value.
type blockModel struct {
	awsModel
	tagsModel
	Timeout    string            `tfsdk:"timeout"`
	UserAgent  []string          `tfsdk:"user_agent"`
	Kubernetes []kubernetesModel `tfsdk:"kubernetes"`
}

func blockSchema() schema.Schema {
	arguments, blocks := awsAttributes(), awsBlocks()
	maps.Copy(arguments, networkAttributes())
	maps.Copy(blocks, tagBlocks())
	arguments["timeout"] = text("Deadline of one AWS or Kubernetes operation, retries included. Each page of a listing gets its own. "+
		"Defaults to `\"60s\"`.", check.Timeout...)
	blocks["kubernetes"] = kubernetesBlock()
	return schema.Schema{
		MarkdownDescription: "Reads secrets and mints short-lived credentials from AWS, and writes them to Kubernetes, SSM and " +
			"Secrets Manager, with no value in state, plans or logs.",
		Attributes: arguments,
		Blocks:     blocks,
	}
}

// readSettings reads the block. An unknown argument makes AWS or the cluster
// unusable, so that nothing falls back to another identity, region or cluster.
func readSettings(ctx context.Context, config tfsdk.Config, version string) (settings clients.Settings, diags diag.Diagnostics) {
	tagsUnknown, empty := false, map[string]bool{}
	known, err := tftypes.Transform(config.Raw, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		argument := argumentName(at)
		switch block, _, _ := strings.Cut(argument, "."); {
		case value.IsKnown():
			empty[argument] = value.Equal(tftypes.NewValue(tftypes.String, ""))
			return value, nil
		case block == "default_tags" || block == "ignore_tags":
			tagsUnknown = true
		case block == "user_agent":
			// It changes nothing that a call does.
		case block == "kubernetes":
			settings.KubeUnusable = clients.Unknown(argument)
		case block == "timeout":
			settings.AWSUnusable, settings.KubeUnusable = clients.Unknown(argument), clients.Unknown(argument)
		default:
			settings.AWSUnusable = clients.Unknown(argument)
		}
		return tftypes.NewValue(value.Type(), nil), nil
	})
	if err != nil {
		diags.AddError("Cannot read the provider block", "Terraform sent a configuration that does not fit the schema.")
		return settings, diags
	}

	var object types.Object
	var block blockModel
	config.Raw = known
	diags = config.Get(ctx, &object)
	if diags.Append(object.As(ctx, &block, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true})...); diags.HasError() {
		return settings, diags
	}
	timeout, _ := time.ParseDuration(block.Timeout) // Its validator has refused any other text.
	settings.Policy = call.Policy{Timeout: cmp.Or(timeout, call.DefaultTimeout), UserAgent: userAgent(version, block.UserAgent)}
	settings.AWS, settings.Tags = block.settings(), block.policy(tagsUnknown)
	for _, kubernetes := range block.Kubernetes {
		kubernetes.applyTo(&settings, empty)
	}
	return settings, diags
}

func argumentName(at *tftypes.AttributePath) string {
	var names []string
	for _, step := range at.Steps() {
		if name, ok := step.(tftypes.AttributeName); ok {
			names = append(names, string(name))
		}
	}
	return strings.Join(names, ".")
}

// userAgent starts with the provider's name and a slash, since Kubernetes names the manager of a field after that part.
func userAgent(version string, more []string) string {
	products := slices.Concat([]string{"terraform-provider-mayfly/" + cmp.Or(version, "dev")}, more)
	// A header cannot hold a line break.
	return strings.Join(strings.Fields(strings.Join(products, " ")+" "+os.Getenv("TF_APPEND_USER_AGENT")), " ")
}

// Nearly every argument of the block is optional, and is of one of these kinds.

type attributes = map[string]schema.Attribute

func text(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func secret(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description, Validators: validators}
}

func boolean(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func list(description string, validators ...validator.List) schema.Attribute {
	validators = slices.Concat(check.FullList, validators)
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: validators}
}

func set(description string, validators ...validator.Set) schema.Attribute {
	validators = slices.Concat(check.FullSet, validators)
	return schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: validators}
}

// singleBlock is a block that may be written once.
func singleBlock(description string, arguments attributes) schema.ListNestedBlock {
	return schema.ListNestedBlock{
		MarkdownDescription: description,
		Validators:          []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject:        schema.NestedBlockObject{Attributes: arguments},
	}
}

func sibling(name string) path.Expression {
	return path.MatchRelative().AtParent().AtName(name)
}
