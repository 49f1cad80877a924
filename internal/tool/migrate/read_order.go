package migrate

// A data source is read after the blocks that it depends on, in a run that changes them. An ephemeral
// resource waits only for values that are unknown. The functions here keep it from reading too early.

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// awaited lists the blocks whose values the ephemeral resource must be given in wait_for.
func (r *read) awaited() string {
	var awaited []string
	for _, ref := range r.Refs {
		if address := r.step.editor.Text(r.Block, ref.Range); r.waitsFor(ref) && !slices.Contains(awaited, address) {
			awaited = append(awaited, address)
		}
	}
	if len(awaited) == 0 {
		return ""
	}
	return "[" + strings.Join(awaited, ", ") + "]"
}

func (r *read) waitsFor(ref *config.Ref) bool {
	if ref.In("depends_on") {
		return ref.To.Kind == config.Resource || ref.To.Kind == config.Call
	}
	// Any resource may make the secret, as a Helm release or a database does. Its ID is unknown until it has.
	isUnknownAtFirst := !slices.ContainsFunc(ref.Picks, func(pick config.Pick) bool { return !matchesAny(pick.Path[0], "id", "*arn") })
	mayWrite := !r.kind.isMinted && !isUnknownAtFirst && generatorTypeOf(ref.To.Type) == nil
	return ref.To.Kind == config.Resource && (mayWrite || r.step.writersIn(ref.To) != nil)
}

// checkOrder leaves a data source alone if a depends_on that involves a module may delay it until its secret is written.
// Such a depends_on does not delay an ephemeral resource, which would read the old value or find none.
func (r *read) checkOrder() {
	// The rewrite turns the block's own dependency into wait_for. A module's outputs may all be known before it has written.
	refs := slices.DeleteFunc(r.RefsIn("depends_on"), func(ref *config.Ref) bool { return ref.To.Kind != config.Call })
	seen := map[*config.Module]bool{}
	for modules := []*config.Module{r.Module}; len(modules) > 0; modules = modules[1:] {
		for _, call := range modules[0].Callers {
			if refs = append(refs, call.RefsIn("depends_on")...); !seen[call.Module] {
				seen[call.Module], modules = true, append(modules, call.Module)
			}
		}
	}
	for _, ref := range refs {
		written := r.step.writersIn(ref.To)
		if written[service(r.kind.to)] || written[anyService] && !r.kind.isMinted {
			r.leaveAt(ref.Place(), "a module's depends_on has the block wait for what may write its secret, and would not hold an ephemeral resource back",
				byHand+", and pass a value of the writer's to its wait_for")
		}
	}
}

// service returns the word after the provider's name in one of Mayfly's types, such as "ssm".
func service(resourceType string) string {
	word, _, _ := strings.Cut(strings.TrimPrefix(resourceType, providerName+"_"), "_")
	return word
}

// anyService is written to by a module whose files are out of sight, and by a resource that runs a template or a program.
const anyService = "*"

// writersIn returns the services to which a block writes secrets, itself or in the module that it calls.
func (s *step) writersIn(block *config.Block) map[string]bool {
	switch {
	case block.Callee != nil && len(block.Callee.Files) == 0:
		return map[string]bool{anyService: true}
	case block.Callee != nil:
		if s.writers[block.Callee] == nil {
			found := map[string]bool{}
			for _, inner := range block.Callee.Blocks {
				maps.Copy(found, s.writersIn(inner))
			}
			s.writers[block.Callee] = found
		}
		return s.writers[block.Callee]
	case block.Kind != config.Resource:
	case copyTypeOf(block.Type) != nil:
		return map[string]bool{service(copyTypeOf(block.Type).to): true}
	case isMayflys(block):
		return map[string]bool{service(block.Type): true}
	case matchesAny(block.Type, "aws_cloudformation_stack*", "aws_lambda_invocation"), block.Has("provisioner"):
		return map[string]bool{anyService: true}
	case matchesAny(block.Type, "helm_release", "kube*_manifest"):
		return map[string]bool{string(kubernetes): true}
	}
	return nil
}
