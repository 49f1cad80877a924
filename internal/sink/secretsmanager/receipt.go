package secretsmanager

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
	"terraform-provider-mayfly/internal/sink"
)

// A receipt is a staging label: this prefix, the sink's mark and its number. A tag
// would show as drift on aws_secretsmanager_secret, and a refresh reads the labels anyway.
const receiptPrefix = "MAYFLY_RECEIVED:"

func receiptLabel(mark string, number int64) string {
	return receiptPrefix + mark + ":" + strconv.FormatInt(number, 10)
}

func receivedOn(live secrets.Description, mark string) (numbers []int64) {
	for label := range live.Labels {
		if digits, ours := strings.CutPrefix(label, receiptPrefix+mark+":"); ours {
			if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

func (s *secret) Received(ctx context.Context, mark string) []int64 {
	live, _ := s.describe(ctx) // The refresh has succeeded.
	return receivedOn(live, mark)
}

// Receipt is the resource mayfly_receipt.
func Receipt() resource.Resource {
	return &receiptResource{}
}

type receiptResource struct {
	clients *clients.Clients
}

type receiptModel struct {
	Of types.String `tfsdk:"of"`
}

func (*receiptResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_receipt"
}

func (*receiptResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Records that a Secrets Manager sink's value has reached everything in `depends_on`. " +
			"hashicorp/aws and cyrilgdn/postgresql record a new `*_wo_version` even when their update fails. " +
			"With a receipt, the sink notices that and raises its `number`, so the next apply sends the stored value again.\n\n" +
			"Give a sink one receipt, which depends on all its receivers and uses the same provider configuration. " +
			"It is a staging label on the secret, which takes about a dozen of them. Destroying the resource removes the label.\n\n" +
			"A new receipt takes its receivers as they are. So add one in a commit that rotates nothing, and rename one with a `moved` block.",
		Attributes: map[string]schema.Attribute{
			"of": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "The `receipt` of a `mayfly_secretsmanager_secret_data` or `mayfly_secretsmanager_secret_version`.",
				Validators: check.That("must be the `receipt` of a Secrets Manager sink", func(text string) bool {
					receipt, ok := sink.ParseReceipt(text)
					return ok && awsclient.RegionOf(receipt.ARN) != ""
				}),
			},
		},
	}
}

func (r *receiptResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.clients, _ = req.ProviderData.(*clients.Clients)
}

func receiptIn(ctx context.Context, from managed.Source, diags *diag.Diagnostics) sink.Receipt {
	var m receiptModel
	diags.Append(from.Get(ctx, &m)...)
	receipt, _ := sink.ParseReceipt(m.Of.ValueString()) // It has been validated.
	return receipt
}

// receiptIdentity is a receipt's private state. It tells a second receipt from a second plan of the same one.
type receiptIdentity struct {
	ID string `json:"id"`
}

// plannedReceipts has the ID of the receipt that this run has planned for each sink's mark.
type plannedReceipts struct{ sync.Map }

func (r *receiptResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || !req.Plan.Raw.IsFullyKnown() {
		return
	}
	own := receiptIdentity{rand.Text()}
	managed.LoadPrivate(ctx, req.Private, &resp.Diagnostics, &own)
	mark := receiptIn(ctx, req.Plan, &resp.Diagnostics).Mark
	if first, _ := clients.Shared[plannedReceipts](r.clients).LoadOrStore(mark, own); first != own {
		resp.Diagnostics.AddError("A sink has two receipts", "Either would record that the value has arrived, even if the other's receivers failed."+
			"\n\nKeep one, and list all the receivers in its `depends_on`.")
	}
}

// Read makes no call. The sink has been refreshed first, and knows if the label has gone.
func (r *receiptResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if clients.Shared[sink.Receipts](r.clients).Unrecorded(receiptIn(ctx, req.State, &resp.Diagnostics)) {
		resp.State.RemoveResource(ctx)
	}
}

func (r *receiptResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	// A sink's first receipt takes the receivers as they are, so that adding one sends no password.
	if r.record(ctx, receiptIn(ctx, req.Plan, &resp.Diagnostics), true, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		resp.State.Raw = req.Plan.Raw
		managed.SavePrivate(ctx, resp.Private, &resp.Diagnostics, receiptIdentity{rand.Text()})
	}
}

func (r *receiptResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	prior, planned := receiptIn(ctx, req.State, diags), receiptIn(ctx, req.Plan, diags)
	// A sink that was made again has a new mark. Its value has arrived if the old sink's receipt was for that very version.
	hasArrived := false
	if prior.Mark != planned.Mark || prior.ARN != planned.ARN {
		hasArrived = r.remove(ctx, prior, diags) && prior.ARN == planned.ARN
	}
	if r.record(ctx, planned, hasArrived, diags); !diags.HasError() {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r *receiptResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, receiptIn(ctx, req.State, &resp.Diagnostics), &resp.Diagnostics)
}

// record needs the value to have been sent in this run, unless it is trusted and the sink has no number on the secret yet.
func (r *receiptResource) record(ctx context.Context, receipt sink.Receipt, trusted bool, diags *diag.Diagnostics) {
	ctx = call.For(ctx, "record a receipt on secret", receipt.ARN)
	sent := clients.Shared[sink.Receipts](r.clients).Sent(receipt.String())
	report.Error(diags, r.relabel(ctx, receipt, func(live secrets.Description) []int64 {
		recorded := receivedOn(live, receipt.Mark)
		if sent || slices.Contains(recorded, receipt.Number) || (trusted && len(recorded) == 0) {
			return []int64{receipt.Number}
		}
		diags.AddWarning("A receipt was not recorded", "This run did not send the sink's value to its receivers, "+
			"so nothing shows that they have it. The next apply that refreshes sends it again.\n\n"+
			"If that happens every time, give the receipt the same `provider` as its sink.")
		return []int64{0} // No sink has this number.
	}))
}

// remove reports whether the receipt was on the secret's current version.
func (r *receiptResource) remove(ctx context.Context, receipt sink.Receipt, diags *diag.Diagnostics) (wasCurrent bool) {
	err := r.relabel(call.For(ctx, "remove a receipt from secret", receipt.ARN), receipt, func(live secrets.Description) []int64 {
		version, found := live.Labels[receiptLabel(receipt.Mark, receipt.Number)]
		wasCurrent = found && version == live.CurrentID
		return nil
	})
	if !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.PendingDeletion) {
		report.Error(diags, err)
	}
	return wasCurrent
}

// labelLocks keep the receipts of one secret from passing its limit of labels together.
type labelLocks struct{ managed.Locks }

// relabel leaves the secret with the sink's wanted numbers in place of its recorded ones.
func (r *receiptResource) relabel(ctx context.Context, receipt sink.Receipt, choose func(live secrets.Description) (wanted []int64)) error {
	aws, err := r.clients.AWS(ctx, awsclient.Target{Region: awsclient.RegionOf(receipt.ARN)})
	if err != nil {
		return err
	}
	unlock, err := clients.Shared[labelLocks](r.clients).Lock(ctx, r.clients.Policy(), receipt.ARN)
	if err != nil {
		return err
	}
	defer unlock()
	client := secrets.New(aws)
	live, err := client.DescribeSecret(ctx, receipt.ARN)
	if err != nil {
		return err
	}
	labels := func(numbers []int64) (all []string) {
		for _, number := range numbers {
			all = append(all, receiptLabel(receipt.Mark, number))
		}
		return all
	}
	return client.ReplaceLabels(ctx, receipt.ARN, labels(receivedOn(live, receipt.Mark)), labels(choose(live)))
}
