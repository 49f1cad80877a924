package provider

import (
	"context"

	v6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// withoutLogging hides the loggers from the calls that are made for each resource.
// The framework prepares several lines for every attribute even when their level
// is off, which is 8% of the CPU time of a quiet plan of 200 Secrets.
type withoutLogging struct{ v6.ProviderServer }

// inBareContext makes a call under a new context, which ends when ctx does. It must not be a child of ctx:
// the framework keeps each call's context until the process ends, and would keep the loggers with it.
func inBareContext[In, Out any](ctx context.Context, req In, call func(context.Context, In) (Out, error)) (Out, error) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return call(bare, req)
}

func (s withoutLogging) ValidateResourceConfig(
	ctx context.Context, req *v6.ValidateResourceConfigRequest,
) (*v6.ValidateResourceConfigResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ValidateResourceConfig)
}

func (s withoutLogging) UpgradeResourceState(
	ctx context.Context, req *v6.UpgradeResourceStateRequest,
) (*v6.UpgradeResourceStateResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.UpgradeResourceState)
}

func (s withoutLogging) ReadResource(ctx context.Context, req *v6.ReadResourceRequest) (*v6.ReadResourceResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ReadResource)
}

func (s withoutLogging) PlanResourceChange(ctx context.Context, req *v6.PlanResourceChangeRequest) (*v6.PlanResourceChangeResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.PlanResourceChange)
}

func (s withoutLogging) ValidateEphemeralResourceConfig(
	ctx context.Context, req *v6.ValidateEphemeralResourceConfigRequest,
) (*v6.ValidateEphemeralResourceConfigResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.ValidateEphemeralResourceConfig)
}

func (s withoutLogging) OpenEphemeralResource(
	ctx context.Context, req *v6.OpenEphemeralResourceRequest,
) (*v6.OpenEphemeralResourceResponse, error) {
	return inBareContext(ctx, req, s.ProviderServer.OpenEphemeralResource)
}
