package kubesecret

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/report"
	"terraform-provider-mayfly/internal/sink"
)

// Secret is the resource mayfly_kubernetes_secret.
func Secret() resource.Resource {
	return sink.New(wholeStore{})
}

type (
	wholeStore    struct{}
	wholeInstance = sink.Instance[wholeModel, struct{}]
	wholePlanning = sink.Planning[wholeModel, struct{}]
)

var _ interface {
	sink.Mover[wholeModel]
	sink.Finisher[wholeModel, struct{}]
} = wholeStore{}

func (wholeStore) Kind() sink.Kind {
	return sink.Kind{
		Name: "kubernetes_secret", Noun: "Secret", Value: "data_wo", Pin: "data_wo_revision",
		Scope: sink.WholeObject, Keyed: true, ShowsIdentity: true,
		MovedFrom: []string{"kubernetes_secret", "kubernetes_secret_v1"}, Identity: identityAttributes(), ImportID: importID,
	}
}

func (wholeStore) Arguments(m *wholeModel) sink.Arguments {
	meta := m.meta()
	arguments := m.arguments(meta.location, m.BinaryPin)
	if meta.Name.ValueString() == "" {
		arguments.Name += meta.GenerateName.ValueString()
	}
	return arguments
}

func (wholeStore) Identity(m *wholeModel) []types.String { return m.meta().identity() }

func (wholeStore) Content(config *wholeModel, diags *diag.Diagnostics) sink.Content {
	return config.content(diags)
}

func (wholeStore) Validate(config *wholeModel, content sink.Content, diags *diag.Diagnostics) {
	validateData(config.Type.ValueString(), content, diags)
	if config.Immutable.ValueBool() && !config.RotateAfter.IsNull() {
		diags.AddAttributeError(path.Root("rotate_after"), "An immutable Secret cannot rotate by age",
			"Its content cannot change in place.\n\nRemove `immutable`, or rotate the value in a store and let this Secret track it.")
	}
	annotations := config.meta().Annotations
	if _, named := annotations.Elements()[kube.ServiceAccountAnnotation]; config.Type.ValueString() == kube.TypeServiceAccountToken && !named && !annotations.IsUnknown() {
		diags.AddAttributeError(metadataPath("annotations"), "Missing service account",
			fmt.Sprintf("A Secret of type %s needs the annotation %q.", kube.TypeServiceAccountToken, kube.ServiceAccountAnnotation))
	}
}

func (wholeStore) Plan(ctx context.Context, p *wholePlanning) {
	meta := p.Model.meta()
	if p.Prior == nil {
		p.Model.ID = meta.id()
		report.Error(p.Diags, p.CheckKube(ctx))
		return
	}
	prior, generated := p.Prior.meta(), p.Config.meta().Name.IsNull()
	// An imported Secret keeps a name that fits the prefix.
	fits := prior.GenerateName.IsNull() && strings.HasPrefix(prior.Name.ValueString(), namePrefix(meta.GenerateName.ValueString()))
	switch {
	case !generated:
		p.ReplaceIfChanged(metadataPath("name"), meta.Name, prior.Name)
	case fits && !meta.GenerateName.IsUnknown(), meta.GenerateName.Equal(prior.GenerateName):
		meta.Name = prior.Name
	default:
		p.Replace(metadataPath("name"), !meta.GenerateName.IsUnknown())
	}
	p.ReplaceIfChanged(metadataPath("namespace"), meta.Namespace, prior.Namespace)
	p.ReplaceIfChanged(path.Root("type"), p.Model.Type, p.Prior.Type)
	if p.Prior.Immutable.ValueBool() {
		p.ReplaceIfChanged(path.Root("immutable"), p.Model.Immutable, p.Prior.Immutable)
		p.Immutable, p.Disposable = path.Root("revision"), generated
	}
	p.Model.ID, p.Model.Revision, meta.UID = meta.id(), p.Prior.Revision, prior.UID
}

func (wholeStore) MarkUnknown(p *wholePlanning, mayChange sink.MayChange) {
	meta := p.Model.meta()
	if mayChange >= sink.Version {
		p.Model.Revision = types.StringUnknown()
	}
	if mayChange >= sink.Identity {
		meta.UID = types.StringUnknown()
	}
	if mayChange >= sink.Place && p.Config.meta().Name.IsNull() {
		p.Model.ID, meta.Name = types.StringUnknown(), types.StringUnknown()
	}
}

func (wholeStore) Open(ctx context.Context, in *wholeInstance) (sink.Object[wholeModel, struct{}], error) {
	live, err := open(ctx, in.Clients, in.Model.meta().location)
	if err != nil {
		return nil, err
	}
	return &wholeSecret{live}, nil
}

// Finish waits for the cluster to fill a service account's token Secret.
func (wholeStore) Finish(ctx context.Context, in *wholeInstance) error {
	if in.Model.Type.ValueString() != kube.TypeServiceAccountToken || !in.Model.WaitForToken.ValueBool() {
		return nil
	}
	ctx = call.For(ctx, "get a token into Secret", in.Model.ID.ValueString())
	s, err := open(ctx, in.Clients, in.Model.meta().location)
	if err != nil {
		return err
	}
	filled := func(live *kube.Secret, err error) bool { return err != nil || len(live.Data["token"]) > 0 }
	live, err := call.Until(ctx, in.Policy().Timeout, func() (*kube.Secret, error) { return s.GetSecret(ctx, s.namespace, s.name) }, filled)
	if fault.Is(err, fault.NotFound) || !filled(live, err) {
		return s.Fail(ctx, &fault.Error{
			Cause: "The cluster deleted the Secret, or added no token within the timeout.",
			Fix:   "Check that the service account exists, or set `wait_for_service_account_token = false`.",
		})
	}
	return err
}

func adoptedWhole(at location) *wholeModel {
	none := types.MapNull(types.StringType)
	return &wholeModel{shared: adopted(at), Metadata: []wholeMetadata{{location: at, Labels: none, Annotations: none}}, WaitForToken: types.BoolValue(true)}
}

func (wholeStore) Import(ctx context.Context, in *wholeInstance, id string) error {
	at, live, err := lookUp(ctx, in.Clients, id)
	if err == nil {
		in.Model = adoptedWhole(at)
		refreshWhole(in, live)
	}
	return err
}
