package provider

import "github.com/hashicorp/terraform-plugin-go/tfprotov6"

func WithoutLogging(server tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return withoutLogging{server}
}
