// Command idleprovider is Mayfly with a mayfly_kubernetes_secret that has the
// real schema and does nothing. The benchmark uses it as the floor of a quiet plan.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sink/kubesecret"
)

func main() {
	if err := provider.Serve("terraform.local/mayfly/idle", providerserver.NewProtocol6(idle{})(), false); err != nil {
		log.Fatal(err)
	}
}

type idle struct{ provider.Mayfly }

func (idle) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return secret{kubesecret.Secret()} }}
}

// secret takes only its name and schema from the real resource.
type secret struct{ resource.Resource }

func (secret) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (secret) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	// The callback returns no error, so neither does Transform.
	resp.State.Raw, _ = tftypes.Transform(req.Plan.Raw, func(_ *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		switch {
		case planned.IsKnown():
			return planned, nil
		case planned.Type().Is(tftypes.Number):
			return tftypes.NewValue(tftypes.Number, 1), nil
		case planned.Type().Is(tftypes.Bool):
			return tftypes.NewValue(tftypes.Bool, false), nil
		}
		return tftypes.NewValue(tftypes.String, "idle"), nil
	})
}
