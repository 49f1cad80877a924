package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// The functions here say what to do about what migrate cannot move. They use the audit's table.

const byHand = `move the block as "Moving a block by hand" in the migration guide shows`

func (s *step) rowsFor(block *config.Block) kinds.Rows {
	kind := kindOf(block)
	if _, known := s.rows[kind]; !known {
		s.rows[kind] = kinds.For(kind)
	}
	return s.rows[kind]
}

func (s *step) wayOutOf(block *config.Block, argument string) string {
	if s.byBlock[block] != nil && rewriteFor(kindOf(block)) != nil {
		return "keep the value out of that argument, or clear that block's obstacles if it is in this list too"
	}
	return cmp.Or(s.rowsFor(block).Fix(argument),
		"it has no write-only form: pass the secret's name or ARN if the service can fetch it, and otherwise allow the finding in the audit")
}

// leaveIfSecret lists a block of a type that has no rewrite, if it holds a secret.
func (c *candidate) leaveIfSecret() bool {
	kind, rows := kindOf(c.Block), c.step.rowsFor(c.Block)
	switch fix, yields := rows.Yields(); {
	case kind == "data.terraform_remote_state":
		c.leave(c.Line, "terraform_remote_state copies every output of another state, and any secret among them",
			"nothing, if that state has no secret output; otherwise have it output the secret's ARN in place of the value")
	case kind == "random_uuid" && c.isUsedAsSecret():
		c.leave(c.Line, "no sink takes a move from random_uuid", "once the value may change, use a random_password, and run migrate again")
	case yields && isSet(c.Block, "pgp_key"):
		c.leaveEncrypted()
	case yields && !isPublicParameter(c.Block):
		c.leave(c.Line, "migrate has no rewrite for "+kind, cmp.Or(fix, "there is none yet, so allow the finding in the audit"))
	case c.Syntax != nil && !isMayflys(c.Block):
		c.leaveSecretArguments(rows, c.Syntax.Body, "")
	}
	return !c.moves()
}

// leaveEncrypted must not advise taking pgp_key out, which would replace the credential.
func (c *candidate) leaveEncrypted() {
	c.leave(c.Line, "the block has pgp_key, so its state may hold only ciphertext, which no move can carry",
		"nothing where pgp_key is set; give the callers that leave it null a block without it")
}

func (c *candidate) leaveSecretArguments(rows kinds.Rows, body *hclsyntax.Body, prefix string) {
	for _, argument := range config.Arguments(body) {
		isSwitch := matchesAny(argument.Name, "allow_*", "create_*", "generate_*", "manage_*", "require_*")
		if name := prefix + argument.Name; rows.IsSecret(name) && !isSwitch && !isAlwaysNull(c.Module, argument.Expr) {
			c.leave(argument.SrcRange.Start.Line, "migrate has no rewrite for the "+name+" of "+kindOf(c.Block), c.step.wayOutOf(c.Block, name))
		}
	}
	for _, block := range body.Blocks {
		if name, content := config.Nested(block); !slices.Contains([]string{"provisioner", "connection", "lifecycle"}, name) {
			c.leaveSecretArguments(rows, content, prefix+name+".")
		}
	}
}

// wayOutOfFile is for a block that whyNotEditable has a reason for.
func wayOutOfFile(block *config.Block) string {
	switch why := block.File.WhyNotEditable; {
	case block.Module != nil && block.Module.Source != "":
		return wayOutOfModule(block.Module.Source)
	case why == config.OutsideDir, why == config.Linked, why == config.CalledElsewhere:
		return "run migrate -recursive on a folder that holds that file and all that use it"
	case strings.HasSuffix(why, "cannot be read"):
		return "mend that folder, and run migrate again"
	}
	return byHand
}

func wayOutOfModule(source string) string {
	const pin = ", with its version, and manage_master_user_password = false"
	is := func(name string) bool {
		return matchesAny(source, "*terraform-aws-modules/"+name+"/aws*", "*terraform-aws-modules/terraform-aws-"+name+".git*")
	}
	switch {
	case is("rds"):
		return "from its release 7.0, give the value to password_wo" + pin + `; then run "terraform init" and migrate again`
	case is("rds-aurora"):
		return "from its release 10.1, give the value to master_password_wo" + pin + `; then run "terraform init" and migrate again`
	case is("secrets-manager"):
		return `from its release 2.0, give the value to secret_string_wo, with its version; then run "terraform init" and migrate again`
	case is("redshift"), is("ssm-parameter"):
		return "no release of it takes an ephemeral value, so write the resource in your own code"
	}
	return `run "terraform init" if the module has an ephemeral input for the value; otherwise have its author run migrate, ` +
		"or copy it into this repository and point source at the copy"
}
