package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// planWholeUse looks at a block that is handed on whole, as in `output "db" { value = aws_db_instance.it }`.
// That does no harm if only attributes that stay as they are are ever taken from it.
func (c *candidate) planWholeUse(use *config.Ref) (why, wayOut string) {
	const (
		wholeWhy    = "the block is used as a whole, so its secret may be read"
		wholeWayOut = "name the attributes that are needed in that place"
	)
	picks, known := use.PicksBeyond()
	key, isFixed := fixedKey(use)
	var items []string
	for _, pick := range picks {
		name, r := pick.Path[0], c.rewrite.read(use, pick)
		known = known && r.address == c.to && !r.ephemeral && cmp.Or(r.accessor, "."+name) == "."+name
		items = append(items, name+" = "+c.to+key+"."+name)
	}
	switch {
	case !known, len(picks) == 0, whyNotEditable(use.From) != "":
		return wholeWhy, wholeWayOut
	case c.to == c.Address():
	case len(use.Parents) == 1:
		c.redirects = append(c.redirects, redirect{use.From, use.Range, c.to})
	case !isFixed || !c.needOtherBranch(use):
		return wholeWhy, wholeWayOut
	default:
		// The branches of a condition must have one type, so each becomes an object of the attributes that are taken.
		slices.Sort(items)
		span := hcl.RangeBetween(use.Range, use.Parents[1].Range())
		c.redirects = append(c.redirects, redirect{use.From, span, "{ " + strings.Join(slices.Compact(items), ", ") + " }"})
	}
	return "", ""
}

// needOtherBranch reports whether the other branch of a use's condition is null, or a block that can be changed in the same way.
func (c *candidate) needOtherBranch(use *config.Ref) bool {
	choice, _ := use.Parents[0].(*hclsyntax.ConditionalExpr)
	other := choice.TrueResult
	if other.Range().Overlaps(use.Range) {
		other = choice.FalseResult
	}
	for _, ref := range use.From.Refs {
		partner := c.step.byBlock[ref.To]
		if ref.Whole && ref.Parents[len(ref.Parents)-1] == other && partner != nil && partner.to != partner.Address() {
			c.needs = append(c.needs, need{partner, "a condition chooses between the block and one that has to stay"})
			return true
		}
	}
	return config.Constant(other).IsNull()
}
