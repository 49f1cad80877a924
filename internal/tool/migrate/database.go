package migrate

// A database's password switches to the peer's own write-only argument. From this:
//
//	resource "aws_db_instance" "main" { password = random_password.db.result }
//
// to this, where sink stands for the block whose number rises when the password changes:
//
//	resource "aws_db_instance" "main" {
//	  password_wo         = ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password
//	  password_wo_version = sink.number - terraform_data.db_password_first.output
//	}
//
//	resource "terraform_data" "db_password_first" {
//	  input = sink.number
//	  lifecycle { ignore_changes = [input] }
//	}
//
//	resource "mayfly_receipt" "db_password" {
//	  of         = sink.receipt
//	  depends_on = [aws_db_instance.main]
//	}
//
// The version is 0 until the password next changes, and the peer sends nothing for a version of 0.

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

type databaseType struct {
	password string
	since    release
	// version makes the version from the source's number and its first value, and never is one that never sends the password.
	version, never string
}

// databaseTypeOf knows only the switches that a test has tried.
func databaseTypeOf(kind string) *databaseType {
	aws := release{"hashicorp/aws", "6.0.0"}
	switch kind {
	case "aws_db_instance":
		return &databaseType{"password", aws, "%s - %s", "0"}
	case "aws_rds_cluster", "aws_docdb_cluster", "aws_redshift_cluster":
		return &databaseType{"master_password", aws, "%s - %s", "0"}
	case "postgresql_role": // Its version is a string, so "" takes the place of 0.
		return &databaseType{"password", release{"cyrilgdn/postgresql", "1.26.0"}, `%s == %s ? "" : tostring(%[1]s)`, `""`}
	}
	return nil
}

type database struct {
	*candidate
	*databaseType
	// value is the password, less the conditions that make it null.
	value      hclsyntax.Expression
	conditions []*hclsyntax.ConditionalExpr
	// mayBeNull says that the value can be null even so. The version must then look at it, so it cannot be ephemeral.
	mayBeNull bool
	// isEphemeral says that another candidate's value reaches the password.
	isEphemeral bool
	// generator is the one that the password always comes straight from, or nil. key picks its instance.
	generator *candidate
	key       string
	readBack  readBack
}

func newDatabase(c *candidate) rewrite {
	d := &database{candidate: c, databaseType: databaseTypeOf(c.Type)}
	if !isSet(c.Block, d.password) {
		return nil
	}
	c.to = c.Address()
	return d
}

func (d *database) check() {
	d.checkVersions(d.since)
	d.value = argument(d.Syntax, d.password).Expr
	for condition, rest := nullBranch(d.value); condition != nil; condition, rest = nullBranch(rest) {
		d.conditions, d.value = append(d.conditions, condition), rest
	}
	d.mayBeNull = showsNull(d.Module, d.value)
	if matchesAny(d.Type, "aws_docdb_cluster", "aws_redshift_cluster") {
		d.leave(d.Line, "hashicorp/aws sends a DocumentDB or Redshift cluster a password when it switches, whatever the version",
			"make sure that the live password is the configured one, and then write master_password_wo = … and master_password_wo_version = 1 "+
				"in place of master_password. Raise the version whenever the password changes")
	}
	if readsOwn(d.Syntax.Body, d.password) {
		d.leave(d.Line, "the block reads self."+d.password+", which would become null", "name the password's source in that place")
	}
	if d.Has(d.password + "_wo") {
		d.leave(d.Line, "the block sets both "+d.password+" and its write-only form", "take "+d.password+" out")
	}
	for _, block := range d.Syntax.Body.Blocks {
		if name, content := config.Nested(block); name == "blue_green_update" && !isOff(d.Module, content) {
			d.leave(block.TypeRange.Start.Line, "with blue_green_update, each later change of password_wo would clone the instance",
				"take blue_green_update out, or set manage_master_user_password = true in place of the password")
		}
	}
	if _, all := ignoredEntries(d.Block); all {
		d.leave(d.Line, "ignore_changes = all would keep the old password in the state", "list the arguments that it should ignore")
	} else if ignores(d.Block, d.password) {
		return
	}
	// Only then does another block's number rise exactly when the password changes. A data source's
	// would not do: it can be pointed at another secret, and its other members change too.
	if len(d.conditions) == 0 {
		d.generator, d.key = d.soleGenerator(d.value, onlyTakesAPart)
	}
	if d.generator == nil {
		d.routeToStore()
	} else {
		d.receive(d.generator)
	}
}

func isOff(module *config.Module, blueGreen *hclsyntax.Body) bool {
	enabled := blueGreen.Attributes["enabled"]
	return enabled == nil || isAlways(module, enabled.Expr, cty.False)
}

// nullBranch returns a condition with a branch that is null, and its other branch.
func nullBranch(expr hclsyntax.Expression) (*hclsyntax.ConditionalExpr, hclsyntax.Expression) {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return nullBranch(expr.Expression)
	case *hclsyntax.ConditionalExpr:
		if config.Constant(expr.TrueResult).IsNull() {
			return expr, expr.FalseResult
		} else if config.Constant(expr.FalseResult).IsNull() {
			return expr, expr.TrueResult
		}
	}
	return nil, nil
}

func onlyTakesAPart(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		return true
	case *hclsyntax.IndexExpr:
		return matchesAny(strings.Join(config.Names(node.Key), "."), "each.key", "each.value", "count.index")
	case *hclsyntax.FunctionCallExpr:
		return matchesAny(node.Name, "jsondecode", "trimspace", "chomp", "tostring", "sensitive", "nonsensitive")
	}
	return false
}

// receive holds the switch back while the value stays in the state anyway.
func (d *database) receive(source *candidate) {
	if d.isEphemeral = true; d.mayBeNull {
		d.leave(d.Line, "the password may be null, and then so must its version, which cannot look at an ephemeral value",
			"write the password as `condition ? null : password`, with a condition that does not read the secret")
	} else if !ignores(d.Block, d.password) {
		d.needs = append(d.needs, need{source, "the password comes from a block that has to stay"})
	}
}

func (d *database) read(use *config.Ref, pick config.Pick) reading {
	if pick.Path[0] == d.password {
		return d.readBack.read(d.candidate, use, d.password)
	}
	return reading{address: d.to}
}

func (d *database) takes(ref *config.Ref) bool {
	return ref.In(d.password) && ref.Range.Overlaps(d.value.Range())
}

func (d *database) edit() {
	d.readBack.edit(d.candidate)
	// A part of a larger value may be null, whatever the code shows, and looking does no harm.
	d.mayBeNull = d.mayBeNull || !d.isEphemeral && !d.Module.Always(d.value, func(o config.Origin) bool {
		block, steps := o.Block()
		return isNeverNull(o) || block != nil && steps == 0
	})
	version, value := d.never, d.text(d.value)
	if !ignores(d.Block, d.password) {
		version = d.countedVersion(value)
	}
	// The peer takes a version only beside a password.
	if d.mayBeNull {
		version = "nonsensitive(" + operand(d.value, value) + " == null) ? null : (" + version + ")"
	}
	for _, condition := range slices.Backward(d.conditions) {
		if strings.Contains(version, "?") {
			version = "(" + version + ")"
		}
		branches := " ? " + version + " : null"
		if config.Constant(condition.TrueResult).IsNull() {
			branches = " ? null : " + version
		}
		version = d.text(condition.Condition) + branches
	}
	if strings.Contains(version, "\n") {
		version = "(" + version + ")"
	}
	password := argument(d.Syntax, d.password)
	d.step.editor.Replace(d.Block, password.NameRange, d.password+"_wo")
	d.step.editor.AddLines(d.Block, d.Syntax, password, d.password+"_wo_version = "+version)
	// An argument that is ignored keeps its old value in the state, even once it has gone from the code.
	d.editLifecycle(func(path []string) string {
		if path[0] == d.password {
			return ""
		}
		return path[0]
	})
}
