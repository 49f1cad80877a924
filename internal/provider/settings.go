package provider

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/homedir"
)

type blockModel struct {
	awsModel
	tagsModel
	Timeout    types.String      `tfsdk:"timeout"`
	Kubernetes []kubernetesModel `tfsdk:"kubernetes"`
}

func blockSchema() schema.Schema {
	attributes, blocks := awsAttributes(), awsBlocks()
	maps.Copy(attributes, networkAttributes())
	maps.Copy(blocks, tagBlocks())
	attributes["timeout"] = schema.StringAttribute{
		Optional: true, Validators: check.Timeout,
		MarkdownDescription: "Deadline of one AWS or Kubernetes operation, retries included. Each page of a listing gets its own. " +
			"Defaults to `\"60s\"`.",
	}
	blocks["kubernetes"] = kubernetesBlock()
	return schema.Schema{
		MarkdownDescription: "Reads secrets and mints short-lived credentials from AWS, and writes them to Kubernetes, SSM and " +
			"Secrets Manager, with no value in state, plans or logs.",
		Attributes: attributes,
		Blocks:     blocks,
	}
}

// readSettings reads the block. An unknown argument makes its side unusable,
// so that nothing falls back to another identity, region or cluster.
func readSettings(ctx context.Context, config tfsdk.Config, version string) (settings clients.Settings, diags diag.Diagnostics) {
	tagsUnknown := false
	known, err := tftypes.Transform(config.Raw, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if value.IsKnown() {
			return value, nil
		}
		argument := argumentName(at)
		switch block, _, _ := strings.Cut(argument, "."); block {
		case "default_tags", "ignore_tags":
			tagsUnknown = true
		case "user_agent":
			// It changes nothing that a call does.
		case "kubernetes":
			settings.KubeUnusable = clients.Unknown(argument)
		case "timeout":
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

	var block blockModel
	config.Raw = known
	if diags = config.Get(ctx, &block); diags.HasError() {
		return settings, diags
	}
	settings.Policy.Timeout = duration(block.Timeout, call.DefaultTimeout)
	settings.Policy.UserAgent = block.userAgent(version)
	settings.AWS, settings.Tags = block.settings(), block.policy(tagsUnknown)
	for _, kubernetes := range block.Kubernetes {
		kubernetes.applyTo(&settings)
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

// duration takes an argument that its validator has already parsed.
func duration(argument types.String, fallback time.Duration) time.Duration {
	parsed, err := time.ParseDuration(argument.ValueString())
	if err != nil {
		return fallback
	}
	return parsed
}

// Collections are decoded element by element, since one element may be unknown.
type (
	stringList []types.String
	stringMap  map[string]types.String
)

func (l stringList) values() []string {
	var values []string
	for _, element := range l {
		values = append(values, element.ValueString())
	}
	return values
}

func (m stringMap) values() map[string]string {
	values := map[string]string{}
	for key, element := range m {
		values[key] = element.ValueString()
	}
	return values
}

func (l stringList) paths() []string {
	paths := l.values()
	for i, path := range paths {
		paths[i] = homedir.Expand(path)
	}
	return paths
}
