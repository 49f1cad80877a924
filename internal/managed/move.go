package managed

import "github.com/hashicorp/terraform-plugin-framework/diag"

// MissedStep is the summary of the error that stops a workspace from skipping the migration step that stores its value.
const MissedStep = "This workspace has missed a step of the migration"

// CannotMove refuses a `moved` block whose source has a state that cannot be understood. It quotes none of it.
func CannotMove(diags *diag.Diagnostics, sourceType string) {
	diags.AddError("Cannot move from "+sourceType, "Its state is not in a form that this provider knows.\n\n"+
		"Use a `removed` block with `destroy = false`, and an `import` block, instead.")
}
