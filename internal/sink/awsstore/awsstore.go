// Package awsstore has what the stores on AWS share: the region, and the names and IDs that include it.
package awsstore

import (
	"context"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
	"terraform-provider-mayfly/internal/sink"
)

// RegionAttribute is `region`. fallback says what it defaults to.
func RegionAttribute(fallback string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Validators: check.Region,
		MarkdownDescription: "Region to work in. Defaults to " + fallback + ".",
	}
}

// PlanRegion chooses the region without a network call. home is the region of the
// object's ARN, if it is given by one, and prior is null for a new sink.
func PlanRegion[M, P any](ctx context.Context, p *sink.Planning[M, P], configured types.String, home string, prior types.String) types.String {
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
		p.PlaceUnknown = true
		return prior
	}
	return types.StringUnknown()
}

// MarkRegionUnknown makes the region unknown if it depends on provider settings that are.
func MarkRegionUnknown(outlook sink.Outlook, region *types.String, mayChange sink.MayChange) {
	if outlook.PlaceUnknown && mayChange == sink.Place {
		*region = types.StringUnknown()
	}
}

// Client returns a client for the region, or for the provider's if that is not known.
func Client(ctx context.Context, provider *clients.Clients, region types.String) (*awsclient.Client, error) {
	return provider.AWS(ctx, awsclient.Target{Region: region.ValueString()})
}

// Address is sink.Arguments.Address for an object of an AWS service.
func Address(service string, region, name types.String) string {
	if region.ValueString() == "" || name.ValueString() == "" {
		return ""
	}
	return service + " " + region.ValueString() + " " + name.ValueString()
}

// Identity is sink.Kind.Identity for an object that has a name and a region.
func Identity(name, description string) []sink.IdentityAttribute {
	return []sink.IdentityAttribute{
		{Name: name, Description: description},
		{Name: "region", Description: "Region of the object. Defaults to the provider's.", Optional: true},
	}
}

// ImportID is sink.Kind.ImportID for Identity.
func ImportID(identity []string) string {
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
	return id, managed.StringOrNull(awsclient.RegionOf(id))
}

// MoveFrom is the record of a move from a state that had this ARN and version.
func MoveFrom(objectARN, version string) sink.Move {
	parsed, _ := arn.Parse(objectARN) // The store refuses a state whose ARN has no region.
	return sink.Move{From: "account " + parsed.AccountID + ", region " + parsed.Region, Version: version}
}

// CaughtUp is the test for call.Until that waits out a read that lags a write.
func CaughtUp(current bool, err error) bool {
	if err != nil {
		return !fault.Is(err, fault.NotFound)
	}
	return current
}
