package audit

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// The ways out that no row of the table has.
const (
	fixNone        = "none yet"
	fixReference   = "none yet: pass the secret's name or ARN, not its value"
	fixDigest      = "replace the digest with a sink's revision, or data mayfly_revision"
	fixDeposed     = "apply, to destroy this deposed object"
	fixCarried     = "apply, to store the value that the move carries"
	fixInstanceKey = "key the instances by a name, not by a secret (without moved blocks, this replaces them)"
	fixLimit       = "it is compressed or encoded too deeply to search: check it yourself, and then allow it"
	fixRevision    = "use data mayfly_revision, since its value is not used"
	fixTemplate    = "use templatestring() on a local that holds file(...): it saves no hash"
	fixFunction    = "keep the ephemeral value out of the provider's function: use a built-in one"
)

// wayOut returns the advice for a finding. The block is the one that the configuration has for it, or nil.
func (f *finding) wayOut(block *config.Block) string {
	s, source := f.first, f.written.Source
	if source == "" && s.object.Block != nil {
		source = s.object.Block.ModuleSource
	}
	switch inModule := kinds.FixInModule(source, s.object.Kind); {
	case f.reason == reasonLimit:
		return fixLimit
	case s.object.Deposed != "":
		return fixDeposed
	case s.isCarried:
		return fixCarried
	case f.isDigest:
		return fixDigest + s.verdict.caveat
	case inModule != "" && s.verdict.secret:
		return inModule + s.verdict.caveat
	case strings.HasSuffix(s.verdict.fix, kinds.OrRevision) && block != nil && !slices.ContainsFunc(block.Uses, takesValue):
		return fixRevision
	case s.path[0].name == instanceKey:
		return fixInstanceKey
	case (s.reason == reasonCopy || len(s.path) > 1 && s.reason == reasonSuspected) && !strings.HasPrefix(s.path[0].name, "("):
		return cmp.Or(s.verdict.fix+s.verdict.caveat, fixReference)
	}
	return cmp.Or(s.verdict.fix+s.verdict.caveat, fixNone)
}

// takesValue is for a reference to a data source that reads a secret or a parameter.
func takesValue(ref *config.Ref) bool {
	return slices.ContainsFunc([]string{"secret_string", "secret_binary", "value", "insecure_value"}, ref.Takes)
}
