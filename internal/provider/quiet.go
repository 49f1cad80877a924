package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// WithoutLogging hides the loggers from the calls that are made for each
// resource. The framework prepares several lines for every attribute even when
// their level is off, and keeps each call's loggers until the process ends.
func WithoutLogging(server tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return quiet{server}
}

type quiet struct{ tfprotov6.ProviderServer }

// loggerless ends when its parent does, and has none of its values.
type loggerless struct {
	context.Context //nolint:containedctx // It is a context itself.
}

func (loggerless) Value(any) any { return nil }

func (q quiet) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return q.ProviderServer.ValidateResourceConfig(loggerless{ctx}, req)
}

func (q quiet) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return q.ProviderServer.UpgradeResourceState(loggerless{ctx}, req)
}

func (q quiet) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return q.ProviderServer.ReadResource(loggerless{ctx}, req)
}

func (q quiet) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return q.ProviderServer.PlanResourceChange(loggerless{ctx}, req)
}

func (q quiet) ValidateEphemeralResourceConfig(ctx context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return q.ProviderServer.ValidateEphemeralResourceConfig(loggerless{ctx}, req)
}

func (q quiet) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return q.ProviderServer.OpenEphemeralResource(loggerless{ctx}, req)
}
