package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// withoutLogging hides the loggers from the calls that are made for each resource.
// The framework prepares several lines for every attribute even when their level
// is off, which is 8% of the CPU time of a quiet plan of 200 Secrets.
type withoutLogging struct{ tfprotov6.ProviderServer }

// inBareContext makes a call under a context that ends with ctx, and has neither its values nor
// a link to it. The framework keeps each call's context until the process ends, and would keep the loggers with it.
func inBareContext[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return call(bare, req)
}

func (s withoutLogging) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ValidateResourceConfig)
}

func (s withoutLogging) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.UpgradeResourceState)
}

func (s withoutLogging) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ReadResource)
}

func (s withoutLogging) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.PlanResourceChange)
}

func (s withoutLogging) ValidateEphemeralResourceConfig(ctx context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ValidateEphemeralResourceConfig)
}

func (s withoutLogging) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.OpenEphemeralResource)
}
