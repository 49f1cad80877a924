package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// countedVersion returns a version that is 0 until the password changes.
func (d *database) countedVersion(value string) string {
	owner, address, key := d.candidate, "", ownKey(d.Block)
	if d.mayBeNull || len(d.conditions) > 0 {
		value = "coalesce(" + d.expression(d.password) + `, "none")` // A sink takes no null.
	}
	if d.generator == nil {
		address = d.addFollower("password", value)
	} else {
		owner, address, key = d.generator, d.generator.to, d.key
	}
	n := d.step.counters[moduleAddress{d.Module, address}]
	if n == nil {
		n = &counter{owner: owner, address: address, name: address[strings.LastIndex(address, ".")+1:]}
		n.first = d.address("terraform_data", n.name+"_first")
		d.step.counters[moduleAddress{d.Module, address}] = n
	}
	n.receivers = append(n.receivers, d.Address())
	return fmt.Sprintf(d.version, address+key+".number", n.first+key+".output")
}

// counter is a sink whose number some databases follow.
type counter struct {
	// owner is the candidate that it is repeated like.
	owner                *candidate
	address, name, first string
	receivers            []string
}

// finishCounters adds what each counter needs once, however many databases follow it.
func (s *step) finishCounters() {
	for _, n := range slices.SortedFunc(maps.Values(s.counters), func(a, b *counter) int { return cmp.Compare(a.address, b.address) }) {
		owner, instance := n.owner, n.address+ownKey(n.owner.Block)
		s.editor.Author = owner.Block
		owner.addAlike(n.first, nil, []string{"# A version of 0 sends no password, so versions count from this first number.",
			"input = " + instance + ".number"}, []string{blockText("lifecycle", []string{"ignore_changes = [input]"})})
		owner.addAlike(owner.address("mayfly_receipt", n.name), owner.route.argument(),
			[]string{"of = " + instance + ".receipt", "depends_on = [" + strings.Join(n.receivers, ", ") + "]"})
	}
}
