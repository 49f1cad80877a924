package managed

import "github.com/hashicorp/terraform-plugin-framework/diag"

// CannotMove refuses a `moved` block whose source has a state that cannot be understood. It quotes none of it.
func CannotMove(diags *diag.Diagnostics, sourceType string) {
	diags.AddError("Cannot move from "+sourceType, "Its state is not in a form that this provider knows.\n\n"+
		"Use a `removed` block with `destroy = false`, and an `import` block, instead.")
}
