package sink

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
)

func TestOutlook(t *testing.T) {
	none, one, two, unknown := pins{types.StringNull()}, pins{types.StringValue("1")}, pins{types.StringValue("2")}, pins{types.StringUnknown()}
	adopted := memory{Adopted: true}
	tracking := func(found finding, err error) comparison {
		return comparison{prior: none, planned: none, valueKnown: true, look: func() (finding, error) { return found, err }}
	}

	// A case with no look function must not look.
	for name, c := range map[string]struct {
		comparison
		want             outlook
		warnings, errors int
	}{
		"same value":                  {tracking(finding{}, nil), same, 0, 0},
		"other value":                 {tracking(finding{differences: "its value"}, nil), changed, 1, 0},
		"state is behind":             {tracking(finding{behind: true}, nil), unchecked, 0, 0},
		"gone":                        {tracking(finding{}, &fault.Error{Kind: fault.NotFound}), changed, 0, 0},
		"denied":                      {tracking(finding{}, &fault.Error{Kind: fault.Denied}), unchecked, 1, 0},
		"provider not known yet":      {tracking(finding{}, &fault.Error{Kind: fault.Unconfigured}), unchecked, 0, 0},
		"any other failure":           {tracking(finding{}, &fault.Error{}), unchecked, 0, 1},
		"unknown value":               {comparison{prior: none, planned: none}, changed, 0, 0},
		"same pin":                    {comparison{prior: one, planned: one}, held, 0, 0},
		"new pin":                     {comparison{prior: one, planned: two}, changed, 0, 0},
		"unknown pin":                 {comparison{prior: one, planned: unknown}, changed, 0, 0},
		"first pin":                   {comparison{prior: none, planned: one}, changed, 0, 0},
		"first pin after an import":   {comparison{prior: none, planned: one, mem: adopted}, held, 0, 0},
		"unknown pin after an import": {comparison{prior: none, planned: unknown, mem: adopted}, unchecked, 0, 0},
	} {
		var diags diag.Diagnostics
		if got := c.outlook(&diags); got != c.want || diags.WarningsCount() != c.warnings || diags.ErrorsCount() != c.errors {
			t.Errorf("%s: got outlook %d and %v; want %d, with %d warnings and %d errors", name, got, diags, c.want, c.warnings, c.errors)
		}
	}
}
