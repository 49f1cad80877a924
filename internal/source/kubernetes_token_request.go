package source

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
)

// KubernetesTokenRequest is mayfly_kubernetes_token_request.
func KubernetesTokenRequest() ephemeral.EphemeralResource {
	return &source[tokenRequestModel]{name: "kubernetes_token_request", schema: tokenRequestSchema, open: openTokenRequest}
}

type tokenRequestModel struct {
	common
	Account struct {
		Name      string `tfsdk:"name"`
		Namespace string `tfsdk:"namespace"`
	} `tfsdk:"metadata"`
	Spec    *tokenSpecModel `tfsdk:"spec"`
	Token   types.String    `tfsdk:"token"`
	Expires types.String    `tfsdk:"expiration_timestamp"`
}

type tokenSpecModel struct {
	Audiences         []string `tfsdk:"audiences"`
	ExpirationSeconds *int64   `tfsdk:"expiration_seconds"`
	BoundObject       *struct {
		APIVersion types.String `tfsdk:"api_version"`
		Kind       types.String `tfsdk:"kind"`
		Name       types.String `tfsdk:"name"`
		UID        types.String `tfsdk:"uid"`
	} `tfsdk:"bound_object_ref"`
}

func tokenRequestSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Mints a short-lived token for a Kubernetes service account.",
		Attributes: attributes{
			"token":                secret("The bearer token."),
			"expiration_timestamp": output("When the token ends, in RFC 3339. The server may grant less time than was asked for."),
		},
		Blocks: map[string]schema.Block{
			"metadata": schema.SingleNestedBlock{
				MarkdownDescription: "The service account. Required.",
				Validators:          []validator.Object{objectvalidator.IsRequired()},
				Attributes: attributes{
					"name":      required("Name of the service account.", check.ObjectName...),
					"namespace": required("Namespace of the service account.", check.Namespace...),
				},
			},
			"spec": schema.SingleNestedBlock{
				MarkdownDescription: "What the token is for, and for how long.",
				Attributes: attributes{
					"audiences": schema.ListAttribute{
						Optional: true, Computed: true, ElementType: types.StringType, Validators: check.FullList,
						MarkdownDescription: "The names of the services that should accept the token. Defaults to the API server.",
					},
					"expiration_seconds": schema.Int64Attribute{
						Optional: true, Computed: true, Validators: []validator.Int64{int64validator.AtLeast(600)},
						MarkdownDescription: "How long the token should last, in seconds. It must be at least 600, and defaults to 3,600.",
					},
				},
				Blocks: map[string]schema.Block{"bound_object_ref": schema.SingleNestedBlock{
					MarkdownDescription: "An object whose deletion ends the token early.",
					Attributes: attributes{
						"api_version": optional("API version of the object: `v1`."),
						"kind":        optional("Kind of the object: `Pod`, `Secret` or `Node`."),
						"name":        optional("Name of the object."),
						"uid":         optional("UID that the object must have."),
					},
				}},
			},
		},
	}
}

func openTokenRequest(ctx context.Context, o *opening, m *tokenRequestModel) error {
	ctx = call.For(ctx, "mint a token for service account", m.Account.Namespace+"/"+m.Account.Name)
	cluster, err := o.Kube(ctx)
	if err != nil {
		return err
	}
	granted, err := call.Until(ctx, lag(ctx, false), func() (kube.TokenRequest, error) {
		return cluster.RequestToken(ctx, m.Account.Namespace, m.Account.Name, m.Spec.asked())
	}, call.Found)
	if err != nil {
		return err
	}
	if m.Spec != nil {
		if m.Spec.Audiences == nil {
			m.Spec.Audiences = granted.Spec.Audiences
		}
		m.Spec.ExpirationSeconds = cmp.Or(m.Spec.ExpirationSeconds, granted.Spec.ExpirationSeconds)
	}
	m.Token, m.Expires = types.StringValue(granted.Status.Token), timestamp(granted.Status.Expires)
	return nil
}

func (m *tokenSpecModel) asked() kube.TokenSpec {
	if m == nil {
		return kube.TokenSpec{}
	}
	spec := kube.TokenSpec{Audiences: m.Audiences, ExpirationSeconds: m.ExpirationSeconds}
	if bound := m.BoundObject; bound != nil {
		spec.BoundObject = &kube.BoundObject{
			APIVersion: bound.APIVersion.ValueString(), Kind: bound.Kind.ValueString(),
			Name: bound.Name.ValueString(), UID: bound.UID.ValueString(),
		}
	}
	return spec
}
