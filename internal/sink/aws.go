package sink

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

func regionAttribute(fallback string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Validators: check.Region,
		MarkdownDescription: "Region to work in. Defaults to " + fallback + ".",
	}
}

// planRegion chooses an AWS sink's region without a network call. home is the
// region of its ARN, if it has one; prior is null for a new sink.
func (s *sink) planRegion(ctx context.Context, configured types.String, home string, prior types.String, diags *diag.Diagnostics) types.String {
	if !configured.IsNull() {
		return configured
	}
	if home != "" {
		return types.StringValue(home)
	}
	client, err := s.clients.AWS(ctx, awsclient.Target{})
	switch {
	case err == nil:
		return types.StringValue(client.Region())
	case !fault.Is(err, fault.Unconfigured):
		clients.Report(diags, err)
	case !prior.IsNull():
		return prior
	}
	return types.StringUnknown()
}

// inRegion returns a client for the region, or for the provider's if that is not known.
func (s *sink) inRegion(ctx context.Context, region types.String) (*awsclient.Client, error) {
	return s.clients.AWS(ctx, awsclient.Target{Region: region.ValueString()})
}

var importRegion = regexp.MustCompile(`^(.+)@([a-z]{2,}(?:-[a-z]+)+-\d+)$`)

// splitImportID takes the "@region" off an import ID, or else the region out of its ARN.
func splitImportID(id string) (rest string, region types.String) {
	if match := importRegion.FindStringSubmatch(id); match != nil {
		return match[1], types.StringValue(match[2])
	}
	return id, stringOrNull(awsclient.RegionOf(id))
}

// caughtUp is the test for call.Until that waits out a read that lags a write.
func caughtUp(current bool, err error) bool {
	if err != nil {
		return !fault.Is(err, fault.NotFound)
	}
	return current
}
