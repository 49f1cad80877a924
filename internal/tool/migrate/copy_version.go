package migrate

// The peer's secret version stands for the version that it wrote, and ours for the current one.
// The functions here tell when the two may differ, and which uses would notice.

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// versionRefusal says why a use cannot read an attribute of the current version, if it cannot.
func (p *secretCopy) versionRefusal(use *config.Ref, attribute string) (why, wayOut string) {
	if p.kind.to != versionType || !p.isSuperseded && !p.isIgnored() {
		return "", ""
	}
	// A copy that moves in the same apply refuses another value. One that has moved already would write it.
	wouldChange := func(ref *config.Ref) bool {
		isSink := isMayflys(ref.From) || p.isSuperseded && copyTypeOf(ref.From.Type) != nil
		return ref.From.Kind == config.Resource && isSink && !ignores(ref.From, ref.Argument[0])
	}
	switch {
	case attribute == "id", attribute == "version_id":
		return "the ID of a secret's version is read, and its successor gives the ID of the current version, which may be another",
			"name the secret's ARN in that place, apply, and run migrate again"
	case slices.Contains(p.kind.values, attribute) && slices.ContainsFunc(config.Follow([]*config.Ref{use}), wouldChange):
		return "a copy is made of a secret's version, and its successor gives the current value, which may be another",
			"name the value's source there, or a data source if the copy should have the current value. Apply, and run migrate again"
	}
	return "", ""
}

// isRotatedElsewhere reports whether the code gives the secret a rotation, or a state shows that another version is current.
func (p *secretCopy) isRotatedElsewhere() bool {
	isRotation := func(block *config.Block) bool { return block.Type == "aws_secretsmanager_secret_rotation" }
	for source := range p.carriedFrom("secret_id") {
		if slices.ContainsFunc(config.Follow(source.Uses), func(use *config.Ref) bool { return isRotation(use.From) && use.In("secret_id") }) {
			return true
		}
	}
	if name := p.Literal("secret_id"); name != "" &&
		slices.ContainsFunc(p.Module.Blocks, func(block *config.Block) bool { return isRotation(block) && block.Literal("secret_id") == name }) {
		return true
	}
	return slices.ContainsFunc(p.instances, func(i *instance) bool {
		stages := string(i.attribute("version_stages"))
		return strings.HasPrefix(stages, "[") && !strings.Contains(stages, `"AWSCURRENT"`)
	})
}

// carriedFrom returns the copy itself and the blocks that an argument names, directly or through local values and variables.
func (p *secretCopy) carriedFrom(name string) map[*config.Block]bool {
	sources := map[*config.Block]bool{p.Block: true}
	if p.Argument(name) == nil {
		return sources
	}
	for _, ref := range p.RefsIn(name) {
		sources[ref.To] = true
	}
	for _, origin := range p.Module.Origins(p.Argument(name).Expr) {
		if block, _ := origin.Block(); block != nil {
			sources[block] = true
		}
	}
	return sources
}
