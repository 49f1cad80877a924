package sink

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// This file has what the stores on AWS share.

// RegionAttribute is `region`. fallback says what it defaults to.
func RegionAttribute(fallback string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Validators: check.Region,
		MarkdownDescription: "Region to work in. Defaults to " + fallback + ".",
	}
}

// Region chooses the region without a network call. home is the region of the
// object's ARN, if it is given by one, and prior is null for a new sink.
func (p *Planning[M, P]) Region(ctx context.Context, configured types.String, home string, prior types.String) types.String {
	if !configured.IsNull() {
		return configured
	}
	if home != "" {
		return types.StringValue(home)
	}
	client, err := p.AWS(ctx, awsclient.Target{})
	switch {
	case err == nil:
		return types.StringValue(client.Region())
	case !fault.Is(err, fault.Unconfigured):
		report.Error(p.Diags, err)
	case !prior.IsNull():
		p.Unplaced = true
		return prior
	}
	return types.StringUnknown()
}

// UnsettleRegion makes the region unknown if it depends on provider settings that are.
func (p *Planning[M, P]) UnsettleRegion(region *types.String, reach Reach) {
	if p.Unplaced && reach == Place {
		*region = types.StringUnknown()
	}
}

// InRegion returns a client for the region, or for the provider's if that is not known.
func (in *Instance[M, P]) InRegion(ctx context.Context, region types.String) (*awsclient.Client, error) {
	return in.AWS(ctx, awsclient.Target{Region: region.ValueString()})
}

// RegionalAddress is Arguments.Address for an object of an AWS service.
func RegionalAddress(service string, region, name types.String) string {
	if region.ValueString() == "" || name.ValueString() == "" {
		return ""
	}
	return service + " " + region.ValueString() + " " + name.ValueString()
}

// RegionalIdentity is Kind.Identity for an object that has a name and a region.
func RegionalIdentity(name, description string) []IdentityAttribute {
	return []IdentityAttribute{
		{Name: name, Description: description},
		{Name: "region", Description: "Region of the object. Defaults to the provider's.", Optional: true},
	}
}

// RegionalImportID is Kind.ImportID for RegionalIdentity.
func RegionalImportID(identity []string) string {
	if identity[1] == "" {
		return identity[0]
	}
	return identity[0] + "@" + identity[1]
}

var importRegion = regexp.MustCompile(`^(.+)@([a-z]{2,}(?:-[a-z]+)+-\d+)$`)

// SplitImportID takes the "@region" off an import ID, or else the region out of its ARN.
func SplitImportID(id string) (rest string, region types.String) {
	if match := importRegion.FindStringSubmatch(id); match != nil {
		return match[1], types.StringValue(match[2])
	}
	return id, StringOrNull(awsclient.RegionOf(id))
}

// CaughtUp is the test for call.Until that waits out a read that lags a write.
func CaughtUp(current bool, err error) bool {
	if err != nil {
		return !fault.Is(err, fault.NotFound)
	}
	return current
}
