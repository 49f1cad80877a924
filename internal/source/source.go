// Package source holds the ephemeral resources, one file each.
package source

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/generated"
	"terraform-provider-mayfly/internal/report"
)

// source adapts a schema, a model and one function to the framework.
type source[Model any] struct {
	name   string
	schema func() schema.Schema
	// open fills in the model's outputs, and leaves its arguments alone.
	open func(context.Context, *opening, *Model) error
	// makesValues says that the result is not read from anywhere.
	makesValues bool

	clients *clients.Clients
}

// opening is what a source's open function works with.
type opening struct {
	*clients.Clients

	diags *diag.Diagnostics
}

// common is in every model.
type common struct {
	WaitFor types.Dynamic `tfsdk:"wait_for"`
}

// lag returns how long to retry "not found". Only a read by version, or one
// with wait_for, can be following a write.
func lag(ctx context.Context, byVersion bool) time.Duration {
	if byVersion || call.IsAfterWrites(ctx) {
		return call.Lag
	}
	return 0
}

func (s *source[Model]) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + s.name
}

func (s *source[Model]) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = s.schema()
	resp.Schema.Attributes["wait_for"] = schema.DynamicAttribute{
		Optional: true, Sensitive: true,
		MarkdownDescription: "Any value, ignored. While it is unknown the block is not opened, so name an attribute of whatever this apply must make first, or `timestamp()` to open during apply only.",
	}
}

func (s *source[Model]) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	s.clients, _ = req.ProviderData.(*clients.Clients)
}

func (s *source[Model]) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model Model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	var waitFor types.Dynamic
	if !req.Config.GetAttribute(ctx, path.Root("wait_for"), &waitFor).HasError() && !waitFor.IsNull() {
		ctx = call.AfterWrites(ctx)
	}
	switch err := s.open(withholdMisplaced(ctx, req.Config), &opening{s.clients, &resp.Diagnostics}, &model); {
	case fault.Is(err, fault.Unconfigured) && req.ClientCapabilities.DeferralAllowed:
		resp.Deferred = &ephemeral.Deferred{Reason: ephemeral.DeferredReasonProviderConfigUnknown}
		resp.Result.Raw = tftypes.NewValue(resp.Result.Raw.Type(), tftypes.UnknownValue)
	case err != nil:
		report.Error(&resp.Diagnostics, advise(err, req.Config))
	default:
		resp.Diagnostics.Append(resp.Result.Set(ctx, &model)...)
		s.noteRead(resp.Result.Raw)
	}
}

// noteRead lets a sink tell a value that was read from one that another provider has generated.
func (s *source[Model]) noteRead(result tftypes.Value) {
	if s.makesValues {
		return
	}
	read := clients.Shared[generated.Read](s.clients)
	_ = tftypes.Walk(result, func(_ *tftypes.AttributePath, value tftypes.Value) (bool, error) {
		if text := ""; value.Type().Is(tftypes.String) && value.As(&text) == nil {
			read.Add(text)
		}
		return true, nil
	})
}

// missable is in the model of a source that may find nothing.
type missable struct {
	AllowMissing types.Bool `tfsdk:"allow_missing"`
	Exists       types.Bool `tfsdk:"exists"`
}

// found records how a read ended. It returns nil for an absence that is allowed.
func (m *missable) found(err error) (bool, error) {
	m.Exists = types.BoolValue(err == nil)
	if fault.Is(err, fault.NotFound) && m.AllowMissing.ValueBool() {
		return false, nil
	}
	return err == nil, err
}

// fill sets an attribute that is both argument and output, unless it is configured.
func fill(attribute *types.String, value string) {
	if attribute.IsNull() {
		*attribute = types.StringValue(value)
	}
}
