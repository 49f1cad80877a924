package source

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// registryLogin is in the models of both container registries.
type registryLogin struct {
	onAWS
	Token     types.String `tfsdk:"authorization_token"`
	UserName  types.String `tfsdk:"user_name"`
	Password  types.String `tfsdk:"password"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func withRegistryLogin(own attributes) attributes {
	own["authorization_token"] = secret("Base64 of `user_name:password`, for HTTP basic authentication.")
	own["user_name"] = output("The user to log in as.")
	own["password"] = secret("The password to log in with.")
	own["expires_at"] = output("When the login ends, in RFC 3339: after 12 hours.")
	return withAWS(own)
}

// set returns false if the token is not a login.
func (m *registryLogin) set(token *string, expires *time.Time) bool {
	login, err := base64.StdEncoding.DecodeString(aws.ToString(token))
	user, password, _ := strings.Cut(string(login), ":")
	m.Token, m.ExpiresAt = types.StringPointerValue(token), timestamp(aws.ToTime(expires))
	m.UserName, m.Password = types.StringValue(user), types.StringValue(password)
	return err == nil && password != ""
}
