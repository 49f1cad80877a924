package migrate

// A JSON secret often has members that are no secret, and that go to ordinary arguments. From this:
//
//	host = jsondecode(data.aws_secretsmanager_secret_version.db.secret_string).host
//
// to this, whether or not the decoded secret passes through a local value:
//
//	host = data.mayfly_plain_values.db.values.host
//
//	data "mayfly_plain_values" "db" {
//	  secret_id = "shop/db"
//	  keys      = ["host"]
//	}

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

func isPlainMember(name string) bool {
	return matchesAny(strings.ToLower(name), "host", "hostname", "endpoint", "address", "port", "engine", "region", "user", "username",
		"database", "dbname", "db_name", "db_host", "db_port", "db_user", "db_username", "dbinstanceidentifier", "dbclusteridentifier")
}

type plainMembers struct {
	address string
	keys    []string
}

// divert sends the uses of plain members to the data source, and returns those that no longer read the secret.
func (r *read) divert() map[*config.Ref]bool {
	diverted := map[*config.Ref]bool{}
	if r.kind.asData == "" || !r.readsCurrent() {
		return diverted
	}
	for _, use := range r.flow {
		key, isFixed := fixedKey(use)
		decoded, above := decodedBy(use)
		if decoded == nil || !isFixed || !r.readsEveryInstance(use) {
			continue
		}
		if len(above) > 0 {
			name, span := memberOf(above[len(above)-1], decoded)
			diverted[use] = r.divertOne(use, name, span, key)
		} else if use.From.Kind == config.Local {
			for _, next := range use.Carrier().Uses {
				if len(next.Picks) == 1 && len(next.Picks[0].Path) == 1 && whyNotEditable(next.From) == "" {
					diverted[next] = r.divertOne(next, next.Picks[0].Path[0], hcl.RangeBetween(next.Range, next.Picks[0].Range), key)
				}
			}
		}
	}
	return diverted
}

// readsEveryInstance matters because the new data source asks each instance for the member, and fails if one lacks it.
func (r *read) readsEveryInstance(use *config.Ref) bool {
	repetition := r.Repetition()
	if repetition == nil {
		return true
	}
	isAtMostOne := func(o config.Origin) bool {
		return config.Constant(o.Expr).RawEquals(cty.Zero) || config.Constant(o.Expr).RawEquals(cty.NumberIntVal(1))
	}
	isRepeatedAlike := argumentText(use.From, repetition.Name) == argumentText(r.Block, repetition.Name)
	return r.Module.Always(repetition.Expr, isAtMostOne) || isRepeatedAlike && use.From.File.Text(use.Key) == ownKey(r.Block)
}

// decodedBy returns the jsondecode() that a use is passed to, with any calls round it that only change a mark, and what lies above that.
func decodedBy(use *config.Ref) (decoded hclsyntax.Node, above []hclsyntax.Node) {
	isDecoded := false
	for above = use.Parents[:len(use.Parents)-1]; len(above) > 0; above = above[:len(above)-1] {
		switch parent := above[len(above)-1].(type) {
		case *hclsyntax.FunctionCallExpr:
			if !matchesAny(parent.Name, "sensitive", "nonsensitive") && (isDecoded || parent.Name != "jsondecode") {
				return decoded, above
			}
			if isDecoded = isDecoded || parent.Name == "jsondecode"; isDecoded {
				decoded = parent
			}
		case *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr: // These pick the instance, or else a member.
			if isDecoded {
				return decoded, above
			}
		default:
			return decoded, above
		}
	}
	return decoded, nil
}

// memberOf returns the member that a node takes of the decoded secret, or "".
func memberOf(node, decoded hclsyntax.Node) (string, hcl.Range) {
	if taken, ok := node.(*hclsyntax.RelativeTraversalExpr); ok && taken.Source == decoded && len(taken.Traversal) == 1 {
		return config.NameOf(taken.Traversal[0]), hcl.RangeBetween(decoded.Range(), taken.Traversal.SourceRange())
	}
	return "", hcl.Range{}
}

func (r *read) divertOne(use *config.Ref, name string, span hcl.Range, instanceKey string) bool {
	if !isPlainMember(name) {
		return false
	}
	flow := config.Follow([]*config.Ref{use})
	isRefused := func(ref *config.Ref) bool {
		why, _ := r.step.refusal(ref)
		return why != ""
	}
	// The data source fails for a missing member, which these functions would have allowed. So would a
	// branch that is not taken, unless the condition is there to say whether the secret is read at all.
	isBranch := func(node hclsyntax.Node) bool {
		choice, ok := node.(*hclsyntax.ConditionalExpr)
		return ok && r.Repetition() == nil && !choice.Condition.Range().Overlaps(use.Range)
	}
	mayBeMissing := slices.Contains(use.Functions, "try") || slices.Contains(use.Functions, "can") || slices.ContainsFunc(use.Parents, isBranch)
	isTakenApart := bytes.IndexAny(use.From.File.Source[span.End.Byte:], "[.") == 0 || slices.Contains(use.Functions, "length")
	if !slices.ContainsFunc(flow, isRefused) || mayBeMissing || isTakenApart {
		return false
	}
	mayBeNoString := matchesAny(strings.ToLower(name), "*port", "database", "user", "endpoint", "address")
	if mayBeNoString && !isInText(use) && slices.ContainsFunc(flow, showsType) {
		r.leaveAt(use.Place(), "a member of a JSON secret would become a string, and that would show if it is none now",
			"put it in tostring() or tonumber(), whichever it is now")
		return true
	}
	if r.plain.address == "" {
		r.plain.address = r.address("data.mayfly_plain_values", r.Name)
	}
	if !slices.Contains(r.plain.keys, quote(name)) {
		r.plain.keys = append(r.plain.keys, quote(name))
	}
	r.redirects = append(r.redirects, redirect{use.From, span, r.plain.address + instanceKey + ".values." + name})
	for _, ref := range flow {
		r.updates = append(r.updates, ref.From) // The value is no longer sensitive, which a plan shows as an update.
	}
	return true
}

// isInText reports whether a use is converted at once, so that its own type cannot show.
func isInText(use *config.Ref) bool {
	for _, node := range slices.Backward(use.Parents) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall && matchesAny(call.Name, "tostring", "tonumber") {
			return true
		} else if _, isIndex := node.(*hclsyntax.IndexExpr); !isIndex && !onlyTakesAPart(node) {
			_, isTemplate := node.(*hclsyntax.TemplateExpr)
			return isTemplate
		}
	}
	return false
}

// showsType reports whether a number and a string could give different results at a reference.
func showsType(ref *config.Ref) bool {
	isCompared := slices.ContainsFunc(ref.Parents, func(node hclsyntax.Node) bool {
		_, ok := node.(*hclsyntax.BinaryOpExpr)
		return ok
	})
	isPassedOn := slices.ContainsFunc(ref.Functions, func(name string) bool { return !matchesAny(name, "jsondecode", "*sensitive", "format") })
	takesAnyType := ref.Carrier() == nil && (ref.From.Kind != config.Resource && ref.From.Kind != config.Data ||
		matchesAny(ref.From.Type, "terraform_data", "kubernetes_manifest"))
	return isCompared || isPassedOn || takesAnyType
}

func (p *plainMembers) edit(r *read) {
	if p.address != "" {
		r.addDataSource(p.address, "keys = ["+strings.Join(p.keys, ", ")+"]")
	}
}
