package source

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/rds/auth"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
)

// RDSAuthToken is mayfly_rds_auth_token.
func RDSAuthToken() ephemeral.EphemeralResource {
	return &source[rdsModel]{name: "rds_auth_token", schema: rdsSchema, open: openRDS}
}

type rdsModel struct {
	onAWS
	Host      string       `tfsdk:"host"`
	Port      int          `tfsdk:"port"`
	Username  string       `tfsdk:"username"`
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

const rdsTokenLifetime = 15 * time.Minute

func rdsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Signs a password for RDS IAM authentication. It calls no API, so a wrong host, port, user or region shows only when the login fails.",
		Attributes: withAWS(attributes{
			"host": required("The database's own host name, even if you connect through a tunnel.",
				check.Matches("must be a host name with no scheme or port; on aws_db_instance that is `address`, not `endpoint`", `^[\w.-]+$`)...),
			"port": schema.Int64Attribute{
				Required: true, Validators: []validator.Int64{int64validator.Between(1, 65535)},
				MarkdownDescription: "The database's own port.",
			},
			"username":   required("The database user to log in as."),
			"token":      secret("The password. An open connection outlives it."),
			"expires_at": output("When the token stops opening connections, in RFC 3339: after 15 minutes, or sooner if the credentials that signed it end."),
		}),
	}
}

func openRDS(ctx context.Context, o *opening, m *rdsModel) error {
	ctx = call.For(ctx, "sign a token for database", m.Host)
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	credentials, err := client.Credentials(ctx)
	if err != nil {
		return err
	}
	expires := awsclient.SignedUntil(credentials, time.Now().Add(rdsTokenLifetime))
	token, err := auth.BuildAuthToken(ctx, net.JoinHostPort(m.Host, strconv.Itoa(m.Port)), client.Region(), m.Username, awsclient.Fixed(credentials))
	if err != nil {
		return client.Fail(ctx, &fault.Error{Cause: "The token cannot be signed.", Fix: "Check `host` and `port`."})
	}
	m.Token, m.ExpiresAt = types.StringValue(token), timestamp(expires)
	return nil
}
