//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/providertest"
)

const noReceipt = "has no receipt"

// receipted is a pinned sink and its receipt. A receiver would stand between the two.
type receipted struct {
	*world

	sink, receipt providertest.Resource
	block, pin    string
}

func (w *world) receipted(name, block string) *receipted {
	return &receipted{world: w, sink: providertest.Resource{Type: "mayfly_" + name}, receipt: providertest.Resource{Type: "mayfly_receipt"}, block: block, pin: "1"}
}

// run returns the sink's plan and the receipt's warnings. If the receiver fails, the apply never reaches the receipt.
func (r *receipted) run(options providertest.Options, receiverFails bool) (*providertest.Plan, string) {
	r.Helper()
	ctx, block, provider := r.Context(), fmt.Sprintf(r.block, r.marker(), r.pin), r.inProcess("")
	sinkPlan, err := r.sink.Plan(ctx, provider, block, options)
	r.ok(err)
	receiptPlan, err := r.receipt.Plan(ctx, provider, fmt.Sprintf(`{"of": %q}`, sinkPlan.Get("receipt")), options)
	r.ok(err)

	provider = r.inProcess("")
	_, err = r.sink.Apply(ctx, provider, sinkPlan, block)
	if r.ok(err); receiverFails {
		return sinkPlan, ""
	}
	warnings, err := r.receipt.Apply(ctx, provider, receiptPlan, fmt.Sprintf(`{"of": %q}`, r.sink.State().Get("receipt")))
	r.ok(err)
	return sinkPlan, warnings
}

func (r *receipted) succeeds() *providertest.Plan {
	r.Helper()
	plan, warnings := r.run(providertest.Options{}, false)
	equal(r.world, "the receipt's warnings", warnings, "")
	return plan
}

func (r *receipted) isQuiet() {
	r.Helper()
	r.AWSTap.Forget()
	plan := r.succeeds()
	equal(r.world, "a quiet run", fmt.Sprint(plan.Action, plan.Warnings, len(r.AWSTap.Calls(""))), "no-op1")
}

// resends requires a run that raises the number, and changes nothing else.
func (r *receipted) resends(receiverFails bool) {
	r.Helper()
	before, value := r.sink.State(), r.liveSecret("it")
	plan, _ := r.run(providertest.Options{}, receiverFails)
	r.output(plan.Warnings).has(noReceipt)
	differs(r.world, "the number", r.sink.State().Get("number"), before.Get("number"))
	equal(r.world, "the date and the value", []string{plan.Get("changed_at"), r.liveSecret("it")}, []string{before.Get("changed_at"), value})
}

func (w *world) receiptLabels() (labels []string) {
	live := must(w.secretsManager().DescribeSecret(w.Context(), &secretsmanager.DescribeSecretInput{SecretId: new("it")}))
	for _, stages := range live.VersionIdsToStages {
		labels = append(labels, stages...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return !strings.HasPrefix(label, "MAYFLY_RECEIVED") })
}

func TestAValueIsSentAgainUntilItHasAReceipt(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]string{
		"secretsmanager_secret_data":    `{"secret_id": "it", "data_wo": {"password": %q}, "data_wo_revision": %q}`,
		"secretsmanager_secret_version": `{"secret_id": "it", "secret_string_wo": %q, "secret_string_wo_version": %q}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := alone(t).receipted(name, block)
			r.emptySecret("it")
			r.run(providertest.Options{}, true)
			equal(r.world, "the plan that adds a first receipt", r.succeeds().Action, providertest.NoOp)
			r.isQuiet()
			r.pin = "2"
			r.succeeds()
			r.isQuiet()

			r.pin = "3"
			r.run(providertest.Options{}, true)
			r.resends(true)
			_, warnings := r.run(providertest.Options{NoRefresh: true}, false)
			r.output(warnings).has("was not recorded")
			r.resends(false)
			r.isQuiet()

			r.putSecret("it", toJSON(data{"password": r.marker()}))
			r.output(r.succeeds().Warnings).has(noReceipt)
			r.isQuiet()
			equal(r.world, "labels", len(r.receiptLabels()), 1)

			destroy := must(r.receipt.Plan(r.Context(), r.inProcess(""), "", providertest.Options{}))
			lost := r.receipt
			must(r.receipt.Apply(r.Context(), r.inProcess(""), destroy, ""))
			equal(r.world, "labels after the receipt's destroy", len(r.receiptLabels()), 0)
			r.receipt = lost
			equal(r.world, "the sink's plan once the label has gone", r.succeeds().Action, providertest.NoOp)
			equal(r.world, "labels once the receipt is made again", len(r.receiptLabels()), 1)
		})
	}
}

func TestReceiptsOfOneSecretStayApartAndLeaveRoomForWrites(t *testing.T) {
	w := alone(t)
	arn := w.emptySecret("it")
	sinkOf := func(key string) *receipted {
		return w.receipted("secretsmanager_secret_data", `{"secret_id": "it", "data_wo": {"`+key+`": %q}, "data_wo_revision": %q}`)
	}
	a, b := sinkOf("a"), sinkOf("b")
	a.succeeds()
	b.succeeds()
	for i := range 12 {
		must(w.secretsManager().UpdateSecretVersionStage(w.Context(), &secretsmanager.UpdateSecretVersionStageInput{
			SecretId: &arn, VersionStage: new(fmt.Sprint("OTHER", i)), MoveToVersionId: new(w.currentVersionOf("it")),
		}))
	}
	a.pin, b.pin = "2", "2"
	a.run(providertest.Options{}, true)
	b.succeeds()
	b.isQuiet()
	a.resends(false)
	a.isQuiet()
	equal(w, "labels", len(w.receiptLabels()), 2)

	c := sinkOf("c")
	c.run(providertest.Options{}, true)
	receipt := w.sink("receipt")
	receipt.applyFails(`{"of": %q}`, c.sink.State().Get("receipt")).has("too many staging labels")
	receipt.planFails(`{"of": %q}`, w.marker()).has("must be the `receipt`")
}

const passwordBlock = `{"secret_id": "it", "data_wo": {"password": %q}, "data_wo_revision": %q, "keep_existing": true}`

// The receiver has recorded the number, and never got the value. Nothing that follows may take the value for received.
func TestAFailedUpdateIsNotForgottenWithTheSinkOrItsSecret(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*receipted){
		"the sink is made again": func(r *receipted) {
			r.pin = "2"
			r.run(providertest.Options{}, true)
			r.sink = providertest.Resource{Type: r.sink.Type}
		},
		"it has another secret": func(r *receipted) {
			r.emptySecret("other")
			r.block = strings.Replace(r.block, `"it"`, `"other"`, 1)
			r.run(providertest.Options{}, true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := alone(t).receipted("secretsmanager_secret_data", passwordBlock)
			r.emptySecret("it")
			r.succeeds()
			fail(r)
			_, warnings := r.run(providertest.Options{}, false)
			r.output(warnings).has("was not recorded")
			r.resends(false)
			r.isQuiet()
		})
	}
}

func TestASinkThatIsMadeAgainSendsNothingThatHasArrived(t *testing.T) {
	r := alone(t).receipted("secretsmanager_secret_data", passwordBlock)
	r.emptySecret("it")
	r.succeeds()
	r.sink = providertest.Resource{Type: r.sink.Type}
	r.succeeds()
	r.isQuiet()
}

// The first to be reached would vouch for the other's receivers too.
func TestASecondReceiptForOneSinkFailsThePlan(t *testing.T) {
	r := alone(t).receipted("secretsmanager_secret_data", passwordBlock)
	r.emptySecret("it")
	r.succeeds()
	provider, block := r.inProcess(""), fmt.Sprintf(`{"of": %q}`, r.sink.State().Get("receipt"))
	for _, options := range []providertest.Options{{NoRefresh: true}, {Replace: true}} {
		must(r.receipt.Plan(r.Context(), provider, block, options))
	}
	second := providertest.Resource{Type: r.receipt.Type}
	_, err := second.Plan(r.Context(), provider, block, providertest.Options{})
	r.refusal(err).has("two receipts", "depends_on")
}
