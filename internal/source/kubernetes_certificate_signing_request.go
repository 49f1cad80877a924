package source

import (
	"context"
	"encoding/pem"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int32validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
)

// KubernetesCertificate is mayfly_kubernetes_certificate_signing_request.
func KubernetesCertificate() ephemeral.EphemeralResource {
	return &source[certificateModel]{name: "kubernetes_certificate_signing_request", schema: certificateSchema, open: openCertificate}
}

type certificateModel struct {
	common
	Metadata struct {
		Name string `tfsdk:"name"`
	} `tfsdk:"metadata"`
	Spec struct {
		Request           string   `tfsdk:"request"`
		SignerName        string   `tfsdk:"signer_name"`
		ExpirationSeconds *int32   `tfsdk:"expiration_seconds"`
		Usages            []string `tfsdk:"usages"`
	} `tfsdk:"spec"`
	AutoApprove *bool        `tfsdk:"auto_approve"`
	Certificate types.String `tfsdk:"certificate"`
}

func certificateSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Has a Kubernetes cluster sign a certificate. It creates a CertificateSigningRequest, approves it, waits for the certificate, and deletes the request again, " +
			"all within the provider's `timeout`. The last quarter of that time, up to ten seconds, is kept for the deletion. " +
			"Each plan and each apply gets a new certificate. Kubernetes cannot revoke one, so ask for a short life.\n\n" +
			"EKS signs no client certificates: it leaves such a request approved and unissued until the time is up. " +
			"There, sign in with `mayfly_eks_cluster_connection` or `mayfly_kubernetes_token_request`.",
		Attributes: attributes{
			"auto_approve": flag("Whether the provider approves the request itself. Defaults to true. If false, a controller or a person must approve it while the provider waits."),
			"certificate":  secret("The signed certificate as PEM, followed by any intermediate certificates that the signer added."),
		},
		Blocks: map[string]schema.Block{
			"metadata": schema.SingleNestedBlock{
				MarkdownDescription: "The request's object in the cluster. Required.",
				Validators:          []validator.Object{objectvalidator.IsRequired()},
				Attributes: attributes{
					"name": required("Name of the request. If one of this name exists, it is left alone and the block fails, so give runs that may overlap different names.",
						check.That("must be a name of at most 253 characters, with no '/', '%' or white space", isRequestName)...),
				},
			},
			"spec": schema.SingleNestedBlock{
				MarkdownDescription: "The certificate to ask for. Required.",
				Validators:          []validator.Object{objectvalidator.IsRequired()},
				Attributes: attributes{
					"request": sensitive(required("The certificate request as PEM, such as `openssl req -new` writes. It names the subject and holds the public key.",
						check.That("must be one PEM block that starts with -----BEGIN CERTIFICATE REQUEST-----, with no private key beside it", isCertificateRequest)...)),
					"signer_name": required("Who should sign it. `kubernetes.io/kube-apiserver-client` signs certificates that sign in to the cluster."),
					"usages": optionalList("What the certificate may be used for, such as `digital signature`, `client auth` and `server auth`. " +
						"Defaults to `client auth` alone."),
					"expiration_seconds": schema.Int32Attribute{
						Optional: true, Validators: []validator.Int32{int32validator.AtLeast(600)},
						MarkdownDescription: "How long the certificate should last, in seconds. It must be at least 600. The signer may grant less, and Kubernetes' own signers default to a year.",
					},
				},
			},
		},
	}
}

// isRequestName is looser than the rule for most objects, as the server's is.
func isRequestName(name string) bool {
	return name != "" && len(name) <= 253 && len(content.IsPathSegmentName(name)) == 0 && !strings.ContainsAny(name, " \t\r\n")
}

// isCertificateRequest keeps a private key from being sent to the cluster,
// where whoever may list requests could read it.
func isCertificateRequest(text string) bool {
	block, _ := pem.Decode([]byte(text))
	return block != nil && block.Type == "CERTIFICATE REQUEST" && strings.Count(text, "-----BEGIN") == 1
}

func openCertificate(ctx context.Context, o *opening, m *certificateModel) error {
	ctx = call.For(ctx, "get a certificate through signing request", m.Metadata.Name)
	cluster, err := o.Kube(ctx)
	if err != nil {
		return err
	}
	spec := kube.CertificateSpec{Request: []byte(m.Spec.Request), SignerName: m.Spec.SignerName, ExpirationSeconds: m.Spec.ExpirationSeconds, Usages: m.Spec.Usages}
	if spec.Usages == nil {
		spec.Usages = []string{"client auth"}
	}
	certificate, err := cluster.IssueCertificate(ctx, m.Metadata.Name, spec, m.AutoApprove == nil || *m.AutoApprove)
	if err != nil {
		return err
	}
	m.Certificate = o.text(ctx, "certificate", certificate)
	return nil
}
