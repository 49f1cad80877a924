// Package provider is the provider block, and the list of what it offers.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/issued/accesskey"
	"terraform-provider-mayfly/internal/issued/cognito"
	"terraform-provider-mayfly/internal/plain"
	"terraform-provider-mayfly/internal/sink/identityprovider"
	"terraform-provider-mayfly/internal/sink/kubesecret"
	"terraform-provider-mayfly/internal/sink/secretsmanager"
	"terraform-provider-mayfly/internal/sink/ssmparameter"
	"terraform-provider-mayfly/internal/source"
)

// Address is the provider's source address.
const Address = "terraform.local/mayfly/mayfly"

// Mayfly is the provider.
type Mayfly struct {
	Version string
	Dial    call.Dialer // nil for the system's
	// Interrupt, if set, ends every call once it is done.
	Interrupt context.Context //nolint:containedctx // See call.Policy.
}

var _ provider.ProviderWithEphemeralResources = Mayfly{}

// Metadata implements provider.Provider.
func (p Mayfly) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "mayfly", p.Version
}

// Schema implements provider.Provider.
func (Mayfly) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = blockSchema()
}

// Configure only records the settings. Clients are made on first use.
func (p Mayfly) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	settings, diags := readSettings(ctx, req.Config, p.Version)
	if resp.Diagnostics.Append(diags...); diags.HasError() {
		return
	}
	settings.Policy.Log, settings.Policy.Dial, settings.Policy.Interrupt = logAttempt, p.Dial, p.Interrupt
	shared := clients.New(settings)
	resp.DataSourceData, resp.EphemeralResourceData, resp.ResourceData = shared, shared, shared
}

// EphemeralResources lists the sources.
func (Mayfly) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{
		source.CognitoClientToken,
		source.CognitoDeveloperToken,
		source.CognitoUserPoolClient,
		source.Decode,
		source.ECRAuthorizationToken,
		source.ECRPublicAuthorizationToken,
		source.EKSClusterAuth,
		source.EKSClusterConnection,
		source.Encode,
		source.File,
		source.KMSSecrets,
		source.KubernetesCertificate,
		source.KubernetesSecret,
		source.KubernetesTokenRequest,
		source.LambdaInvocation,
		source.RandomPassword,
		source.RDSAuthToken,
		source.Secrets,
		source.SecretVersion,
		source.SSMParameter,
		source.SSMParameters,
		source.STSCredentials,
		source.STSWebIdentityToken,
	}
}

// Resources lists the sinks, and the credentials that AWS issues.
func (Mayfly) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		accesskey.Resource,
		cognito.UserPoolClient,
		identityprovider.Resource,
		kubesecret.Secret,
		kubesecret.SecretData,
		secretsmanager.Data,
		secretsmanager.Receipt,
		secretsmanager.Version,
		ssmparameter.Parameter,
	}
}

// DataSources lists only what holds no secret, since a data source's result is saved in state.
func (Mayfly) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{plain.Revision, plain.Values}
}

func logAttempt(ctx context.Context, attempt call.Attempt) {
	tflog.Debug(ctx, "Request finished", map[string]any{
		"operation":   attempt.Operation,
		"task":        attempt.Task,
		"place":       attempt.Place,
		"attempt":     attempt.Number,
		"duration_ms": attempt.Duration.Milliseconds(),
		"status":      attempt.Status,
		"request_id":  attempt.RequestID,
	})
}
