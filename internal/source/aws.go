package source

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

// onAWS is in the model of every source that signs in to AWS.
type onAWS struct {
	common
	Region  types.String `tfsdk:"region"`
	RoleARN types.String `tfsdk:"role_arn"`
}

func withAWS(own attributes) attributes {
	own["region"] = filled("Region to work in. Defaults to the region in the object's ARN or pool ID, if it is given by one, "+
		"and otherwise to the provider's.", check.Region...)
	own["role_arn"] = optional("Role to assume for this block, on top of the provider's identity. Blocks with the same role share one session.", check.RoleARN...)
	return own
}

// connect returns the block's client and fills in its region. home is the
// region that the object's own identifier names, or "".
func (m *onAWS) connect(ctx context.Context, o *opening, home string) (*awsclient.Client, error) {
	client, err := o.AWS(ctx, m.target(home))
	if err != nil {
		return nil, err
	}
	fill(&m.Region, client.Region())
	return client, nil
}

func (m *onAWS) target(home string) awsclient.Target {
	return awsclient.Target{Region: cmp.Or(m.Region.ValueString(), home), RoleARN: m.RoleARN.ValueString()}
}
