//go:build acceptance

package e2e

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/providertest"
)

// tagged is a pinned parameter under a provider block that the test changes.
type tagged struct {
	*driven

	value string
}

func newTagged(t *testing.T) tagged {
	t.Helper()
	t.Parallel()
	w := newWorld(t, "")
	return tagged{w.sink("ssm_parameter"), w.marker()}
}

func (p tagged) config(tags string) string {
	return fmt.Sprintf(`{"name": "/it", "value_wo": %q, "value_wo_version": "1", "tags": %s}`, p.value, tags)
}

func defaultTags(tags string) string { return `"default_tags": [{"tags": ` + tags + `}]` }

// converges applies the tags under the provider's settings, and requires the action, the live tags and an empty plan.
func (p tagged) converges(provider, tags string, action providertest.Action, live string) {
	p.w.Helper()
	p.provider = provider
	equal(p.w, "the action", p.apply("%s", p.config(tags)).Action, action)
	equal(p.w, "the live tags", p.live(), live)
	equal(p.w, "the next plan", p.plan("%s", p.config(tags)).Action, providertest.NoOp)
	equal(p.w, "the version", p.w.describeParameter("/it").Version, 1)
}

func (p tagged) live() string {
	all := data{}
	listed := must(p.w.ssm().ListTagsForResource(p.w.Context(), &ssm.ListTagsForResourceInput{ResourceType: "Parameter", ResourceId: new("/it")}))
	for _, tag := range listed.TagList {
		all[*tag.Key] = *tag.Value
	}
	delete(all, "mayfly:owner")
	return fmt.Sprint(all)
}

func (p tagged) tagByHand(key, value string) {
	must(p.w.ssm().AddTagsToResource(p.w.Context(), &ssm.AddTagsToResourceInput{
		ResourceType: "Parameter", ResourceId: new("/it"), Tags: []ssmtypes.Tag{{Key: &key, Value: &value}},
	}))
}

func TestDefaultTagsAreSetRepairedAndRemoved(t *testing.T) {
	p := newTagged(t)
	company := defaultTags(`{"team": "all", "cost": "7", "unset": null, "mayfly:guest": "x"}`)
	p.converges(company, `{"team": "shop"}`, providertest.Create, "map[cost:7 team:shop]")
	equal(p.w, "tags_all", []string{p.State().Get("tags_all"), p.State().Get("tags_all", "cost"), p.State().Get("tags")}, []string{"2", "7", "1"})
	p.converges(company, "null", providertest.Update, "map[cost:7 team:all]")

	p.tagByHand("theirs", "x")
	p.converges(company, "null", providertest.NoOp, "map[cost:7 team:all theirs:x]")
	p.tagByHand("cost", "8")
	p.converges(company, "null", providertest.Update, "map[cost:7 team:all theirs:x]")
	p.converges(defaultTags(`{"cost": "9"}`), "null", providertest.Update, "map[cost:9 theirs:x]")
	p.converges("", "null", providertest.Update, "map[theirs:x]")

	p.w.AWSTap.Forget()
	p.plan("%s", p.config("null"))
	equal(p.w, "calls of a plan with no tags", len(p.w.AWSTap.Calls("")), 1)
}

func TestIgnoredTagsCauseNoDiffAndAreNeverRemoved(t *testing.T) {
	p := newTagged(t)
	const ignoring = `"ignore_tags": [{"keys": ["made"], "key_prefixes": ["scan:"]}]`
	p.converges(ignoring+", "+defaultTags(`{"made": "monday"}`), `{"scan:by": "us"}`, providertest.Create, "map[made:monday scan:by:us]")
	equal(p.w, "tags_all", p.State().Get("tags_all"), "0")
	p.tagByHand("scan:by", "them")
	p.converges(ignoring+", "+defaultTags(`{"made": "friday"}`), `{"scan:by": "us"}`, providertest.NoOp, "map[made:monday scan:by:them]")
	p.converges(ignoring, `{"scan:by": "us", "a": "b"}`, providertest.Update, "map[a:b made:monday scan:by:them]")
	p.converges(ignoring, `{"scan:by": "we"}`, providertest.Update, "map[made:monday scan:by:we]")
	p.converges(ignoring, "null", providertest.Update, "map[made:monday scan:by:we]")

	p.converges(defaultTags(`{"cost": "7"}`), "null", providertest.Update, "map[cost:7 made:monday scan:by:we]")
	p.converges(`"ignore_tags": [{"keys": ["cost"]}]`, "null", providertest.NoOp, "map[cost:7 made:monday scan:by:we]")
}

func TestUnknownDefaultTagsAreSetDuringApply(t *testing.T) {
	p := newTagged(t)
	p.converges(defaultTags(`{"old": "x"}`), "null", providertest.Create, "map[old:x]")
	p.provider = defaultTags(`{"build": "`+providertest.Unknown+`"}`) + `, "ignore_tags": [{"key_prefixes": ["` + providertest.Unknown + `"]}]`
	plan := p.plan("%s", p.config("null"))
	equal(p.w, "the plan", []string{plan.Get("tags_all"), plan.Get("version"), plan.Warnings}, []string{providertest.Unknown, "1", ""})
	p.provider = defaultTags(`{"build": "12"}`)
	p.w.ok(p.carryOut(plan, "%s", p.config("null")))
	equal(p.w, "the live tags", p.live(), "map[build:12]")
}

func TestMovedParameterKeepsItsDefaultTagsWithNoDiff(t *testing.T) {
	p := newTagged(t)
	p.w.putParameter("/it", p.value)
	p.tagByHand("cost", "7")
	p.tagByHand("team", "shop")
	config := fmt.Sprintf(`{"name": "/it", "value_wo": %q, "tags": {"team": "shop"}}`, p.value)
	for _, p.provider = range []string{defaultTags(`{"cost": "7"}`), ""} {
		p.w.ok(p.Move(p.w.Context(), p.w.inProcess(""), "aws_ssm_parameter", fmt.Sprintf(`{"name": "/it", "arn": %q, "version": 1, "type": "SecureString",
			"tags": {"team": "shop"}, "tags_all": {"team": "shop", "cost": "7"}}`, *p.w.describeParameter("/it").ARN)))
		equal(p.w, "the action", p.plan("%s", config).Action, providertest.NoOp)
	}
}
