package cognito

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const needsPin = "`client_secret_wo` needs `client_secret_wo_version`, since Cognito shows no value to compare it with. " +
	"Set the pin to 1, and change it to rotate."

func (*poolClient) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	hasSecret, hasPin := isSet(config.Secret), isSet(config.Pin)
	switch {
	case config.Generate.ValueBool() && (hasSecret || hasPin):
		refuse(&resp.Diagnostics, "generate_secret", "`generate_secret` cannot be true beside `client_secret_wo` or its pin. "+
			"To rotate from a generated secret to your own, remove `generate_secret`: the client keeps its ID.")
	case hasSecret && config.Pin.IsNull():
		refuse(&resp.Diagnostics, "client_secret_wo_version", needsPin)
	case config.Publish.ValueBool() && !config.Generate.IsUnknown() && !config.Generate.ValueBool():
		refuse(&resp.Diagnostics, "publish_secret", "`publish_secret = true` needs `generate_secret = true`: Cognito publishes "+
			"only a secret that it made.")
	}
}

func isSet(value types.String) bool {
	return !value.IsNull() && !value.IsUnknown()
}

func refuse(diags *diag.Diagnostics, argument, why string) {
	diags.AddAttributeError(path.Root(argument), "Invalid argument", why)
}

// checkValue refuses a write of the secret that has nothing to write.
func checkValue(config *model, diags *diag.Diagnostics) {
	if isSet(config.Pin) && config.Secret.IsNull() {
		refuse(diags, "client_secret_wo", "`client_secret_wo_version` asks for a new secret, but `client_secret_wo` is null. "+
			"Give it a value, and take it out of `ignore_changes`, which makes Terraform pass it as null. "+
			"The pin alone already decides when it is sent.")
	}
}
