package kubesecret

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/report"
	"terraform-provider-mayfly/internal/sink"
)

// SecretData is the resource mayfly_kubernetes_secret_data.
func SecretData() resource.Resource {
	return sink.New(dataStore{})
}

type (
	dataStore    struct{}
	dataInstance = sink.Instance[dataModel, struct{}]
	dataPlanning = sink.Planning[dataModel, struct{}]
)

type dataModel struct {
	shared
	Metadata []location `tfsdk:"metadata"`
}

func (m *dataModel) at() location { return *only(m.Metadata) }

func (dataStore) Kind() sink.Kind {
	return sink.Kind{
		Name: "kubernetes_secret_data", Noun: "Secret", Value: "data_wo", Pin: "data_wo_revision",
		Scope: sink.SomeKeys, Keyed: true, Identity: identityAttributes(), ImportID: importID,
		MovedFrom: []string{"kubernetes_secret_v1_data"},
	}
}

func (dataStore) Schema() schema.Schema {
	const onChange = "A change replaces this resource, which removes the keys from the old Secret."
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Owns some keys of a Kubernetes Secret that something else made, such as a `mayfly_kubernetes_secret`, a chart or an operator. " +
			"Any number of these can share a Secret. The values never reach state or a plan. Destroy removes the keys, unless `keep_existing` is set, another resource has them too, or the Secret cannot be without them.",
		Attributes: withShared(map[string]schema.Attribute{
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Replace a key that is already there with another value, instead of refusing.",
			},
			"keep_existing": sink.KeepExistingAttribute(sink.AllOrNone + " Destroy then leaves the keys too."),
		}),
		Blocks: metadataBlock("The Secret to write to, which must exist by apply.", onChange, map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true, Validators: check.ObjectName, MarkdownDescription: "Name of the Secret. " + onChange},
		}),
	}
}

func (dataStore) Arguments(m *dataModel) sink.Arguments { return m.arguments(m.at()) }
func (dataStore) Identity(m *dataModel) []types.String  { return m.at().identity() }

func (dataStore) Content(config *dataModel, diags *diag.Diagnostics) sink.Content {
	return config.content(diags)
}

func (dataStore) Validate(_ *dataModel, content sink.Content, diags *diag.Diagnostics) {
	validateData(kube.TypeOpaque, content, diags)
}

func (dataStore) Plan(ctx context.Context, p *dataPlanning) {
	p.Model.ID = p.Model.at().id()
	if p.Prior == nil {
		report.Error(p.Diags, p.CheckKube(ctx))
		return
	}
	p.ReplaceIfChanged(metadataPath("name"), p.Model.at().Name, p.Prior.at().Name)
	p.ReplaceIfChanged(metadataPath("namespace"), p.Model.at().Namespace, p.Prior.at().Namespace)
	p.Model.Revision = p.Prior.Revision
}

func (dataStore) MarkUnknown(p *dataPlanning, mayChange sink.MayChange) {
	if mayChange >= sink.Version {
		p.Model.Revision = types.StringUnknown()
	}
}

func (dataStore) Open(ctx context.Context, in *dataInstance) (sink.Object[dataModel, struct{}], error) {
	live, err := open(ctx, in.Clients, in.Model.at())
	if err != nil {
		return nil, err
	}
	return &secretKeys{live}, nil
}

func (dataStore) Import(ctx context.Context, in *dataInstance, id string) error {
	at, live, err := lookUp(ctx, in.Clients, id)
	if err == nil {
		in.Model = &dataModel{shared: adopted(at), Metadata: []location{at}}
		refreshData(in, live)
	}
	return err
}

// secretKeys is a live Secret of which one resource owns some keys.
type secretKeys struct{ secret }

var _ sink.Marked[dataModel, struct{}] = &secretKeys{}

// Marks is the first read of a create, so it explains a Secret that is not there.
func (s *secretKeys) Marks(ctx context.Context) (sink.Marks, error) {
	marks, err := s.secret.Marks(ctx)
	if fault.Is(err, fault.NotFound) {
		failure := fault.From(err)
		failure.Fix = "This resource only adds keys to a Secret. Check the name and the namespace, " +
			"and refer to the resource that makes the Secret, so that it comes first."
		return marks, failure
	}
	return marks, err
}

// IsSame also accepts the Secret without our claim, which other resources may have taken over.
func (s *secretKeys) IsSame(ctx context.Context, in *dataInstance) (bool, error) {
	live, err := s.get(ctx)
	if err != nil {
		return false, err
	}
	// The state of a move has no UID, so it stands for the first Secret that it finds.
	firstFound := in.Private.ObjectID == "" && in.Private.Move.UnderWay()
	return firstFound || live.Annotations[claimPrefix+in.Private.Mark] != "" || string(live.UID) == in.Private.ObjectID, nil
}

func (s *secretKeys) Refresh(ctx context.Context, in *dataInstance) (bool, error) {
	same, err := s.IsSame(ctx, in)
	if same {
		live, _ := s.get(ctx)
		in.Private.Move.NeedsUpdate() // Only an update can claim the keys.
		refreshData(in, live)
	}
	return same, err
}

func (s *secretKeys) Version(ctx context.Context, in *dataInstance) (string, error) {
	live, err := s.get(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(claimsOn(live)[in.Private.Mark].revision, in.Prior.Revision.ValueString()), nil
}

func refreshData(in *dataInstance, live *kube.Secret) {
	in.Private.ObjectID = string(live.UID)
	in.Model.Revision = types.StringValue(cmp.Or(claimsOn(live)[in.Private.Mark].revision, in.Model.Revision.ValueString(), string(live.UID)))
}

func (s *secretKeys) Write(ctx context.Context, in *dataInstance, change sink.Change) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	ours := nextClaim(claimsOn(live), in, change)
	patch := kube.Patch{
		Metadata: kube.PatchMetadata{Annotations: sink.Edits(live.Annotations, nil, map[string]string{claimPrefix + in.Private.Mark: ours.String()})},
		Data:     change.Values,
	}
	takeKeys(&patch, live, in.Private, change)
	if live, err = s.patch(ctx, live, patch); err == nil {
		refreshData(in, live)
	}
	return err
}

// nextClaim is the resource's claim after a write. It leaves out a key that another resource has taken, unless the write takes it back.
func nextClaim(claims map[string]claim, in *dataInstance, change sink.Change) claim {
	current := claims[in.Private.Mark]
	var (
		next           claim
		othersRevision string
	)
	for _, key := range change.Keys {
		lost := false
		for mark, theirs := range claims {
			if mark != in.Private.Mark && slices.Contains(theirs.keys, key) {
				lost, othersRevision = !slices.Contains(current.keys, key), latest(othersRevision, theirs.revision)
			}
		}
		if !lost || in.Private.Guest || takes(in.Private, change, key) {
			next.keys = append(next.keys, key)
		}
	}
	switch {
	case len(change.Values) > 0:
		next.revision = revisionAt(time.Now())
	case change.TakeOver:
		next.revision = revisionAfter(latest(othersRevision, current.revision))
	default:
		next.revision = cmp.Or(current.revision, in.Prior.Revision.ValueString())
	}
	return next
}

func (s *secretKeys) Leave(ctx context.Context, in *dataInstance, _ sink.Marks, remove []string) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	unclaim := sink.Edits(live.Annotations, map[string]string{claimPrefix + in.Private.Mark: ""}, nil)
	_, err = s.patch(ctx, live, kube.Patch{Metadata: kube.PatchMetadata{Annotations: unclaim}, Data: removals(live, remove, in.Diags)})
	return err
}
