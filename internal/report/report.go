// Package report turns a fault into the diagnostic that Terraform shows.
package report

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-mayfly/internal/fault"
)

// Error adds err, if there is one, to the diagnostics.
func Error(diags *diag.Diagnostics, err error) {
	if err != nil {
		failure := fault.From(err)
		diags.AddError(failure.Summary(), failure.Detail())
	}
}
