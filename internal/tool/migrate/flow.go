package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// checkFlow follows the candidate's value, and makes sure that every place that it reaches takes an ephemeral one.
func (c *candidate) checkFlow() {
	isReached := map[*candidate]bool{}
	for start := c.flow; len(start) > 0; {
		c.flow, start = config.FollowExcept(append(c.flow, start...), c.diverted), nil
		for _, ref := range c.flow {
			if user := c.step.taker(ref); user != nil && !isReached[user] {
				isReached[user], start = true, append(start, user.passesOn...)
			}
		}
	}
	for _, ref := range c.flow {
		if ref.From.Module.Source != "" && !c.moves() {
			continue // The line that passes the value to that module has been named.
		}
		if why, wayOut := c.step.refusal(ref); why != "" {
			c.leaveAt(ref.Place(), why, wayOut)
		} else if user := c.step.taker(ref); user != nil {
			c.needs = append(c.needs, need{user, "the value goes to a block that has to stay"})
			if receiver, ok := user.rewrite.(interface{ receive(*candidate) }); ok {
				receiver.receive(c)
			}
		}
		if c.unknownAtPlan && ref.Carrier() == nil {
			c.checkUnknown(ref)
		}
	}
}

// taker returns the candidate whose move makes the reference's argument write-only, or nil.
func (s *step) taker(ref *config.Ref) *candidate {
	if user := s.byBlock[ref.From]; user != nil && user.rewrite != nil && user.rewrite.takes(ref) {
		return user
	}
	return nil
}

// refusal says why a reference cannot read an ephemeral value, if it cannot.
func (s *step) refusal(ref *config.Ref) (why, wayOut string) {
	if name := ref.HashedBy(); name == "templatefile" {
		return "the value goes to templatefile(), and Terraform saves a hash of that call in a plan",
			"read the file into a local value with file(), and pass that to templatestring()"
	} else if name != "" {
		return "the value goes to a provider's function, and Terraform saves a hash of that call in a plan", "use built-in functions"
	}
	if slices.Contains(ref.Functions, "ephemeralasnull") {
		return "the value goes to ephemeralasnull(), which would drop it", "take that call out"
	}
	if carrier := ref.Carrier(); carrier != nil {
		return carrierRefusal(carrier)
	}
	from, where := ref.From, strings.Join(ref.Argument, ".")
	switch last := ref.Argument[len(ref.Argument)-1]; {
	case matchesAny(where, "count", "for_each", "dynamic.*"):
		return "the value goes to " + last, "repeat the block over names that do not come from the secret"
	case matchesAny(where, "*precondition.condition", "*postcondition.condition", "validation.condition", "assert.condition"):
		return "", ""
	case last == "error_message":
		return "the value goes to an error_message", "leave it out of the message"
	case from.Kind == config.Output:
		return "the value goes to a root module's output, which is kept in the state",
			"remove the output, or output the secret's name or ARN and have its readers fetch the value"
	case from.Kind == config.Call:
		return foreignInput(from.Callee)
	case from.Kind == config.Provider, from.Kind == config.Ephemeral && ref.Argument[0] != "lifecycle":
		return "", ""
	case from.Kind == config.Resource && (matchesAny(ref.Argument[0], "provisioner", "connection") || isWriteOnly(ref)):
		return "", ""
	case s.taker(ref) != nil:
		return "", ""
	}
	return fmt.Sprintf("the value goes to the %s of %s, which takes no ephemeral value", where, kindOf(from)), s.wayOutOf(from, where)
}

func isWriteOnly(ref *config.Ref) bool {
	return slices.ContainsFunc(ref.Argument, func(name string) bool { return strings.HasSuffix(name, "_wo") })
}

func carrierRefusal(carrier *config.Block) (why, wayOut string) {
	switch {
	case carrier.Kind == config.Local, carrier.Is("ephemeral"):
		return "", ""
	case carrier.Module.Source != "":
		return foreignInput(carrier.Module)
	case carrier.Module.IsRoot():
		return "the value goes to a variable of a module that is also run as a root",
			"set ephemeral = true there, and give that root the value at both plan and apply"
	case whyNotEditable(carrier) != "":
		return "the value goes to a variable or an output that is " + whyNotEditable(carrier), wayOutOfFile(carrier)
	}
	return "", ""
}

func foreignInput(module *config.Module) (why, wayOut string) {
	return "the value goes to someone else's module, " + cmp.Or(module.Source, "which has no such variable"), wayOutOfModule(module.Source)
}

// markCarriers makes ephemeral each module variable and module output that a secret now passes through.
func (s *step) markCarriers(moving []*candidate) {
	marked := map[*config.Block]bool{}
	for _, c := range moving {
		s.editor.Author = c.Block
		for _, ref := range c.flow {
			carrier := ref.Carrier()
			if carrier == nil || carrier.Kind == config.Local || carrier.Is("ephemeral") {
				continue
			}
			if marked[carrier] {
				s.editor.Touch(carrier)
			} else if existing := carrier.Argument("ephemeral"); existing != nil {
				s.editor.Replace(carrier, existing.Expr.Range(), "true")
			} else {
				s.editor.AddLines(carrier, carrier.Syntax, lastArgument(carrier.Syntax), "ephemeral = true")
			}
			marked[carrier] = true
		}
	}
}
