package secretmap

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const unknownTag = "a value has a tag that only another program can resolve; quote a value that starts with !"

var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!binary", "!!map", "!!seq", "!!merge"}

// extent is how large a node would be with every alias in it written out.
type extent struct{ bytes, levels int }

// anchored holds the extent of each anchored node that has been checked. An
// alias costs one look-up, so a document that would expand to gigabytes is
// refused without being expanded.
type anchored map[*yaml.Node]extent

// check refuses a node that is past the limits or would be misread. depth is
// the number of mappings and lists around it.
func (a anchored) check(node *yaml.Node, depth int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		target, finished := a[node.Alias]
		switch {
		case !finished:
			return extent{}, errorOnLine(node.Line, "an alias is inside the value that it stands for")
		case depth+target.levels > maxDepth:
			return extent{}, errorOnLine(node.Line, tooDeep)
		}
		return target, nil
	}

	total := extent{bytes: max(len(node.Value), 1)}
	if node.Kind != yaml.ScalarNode {
		total.levels = 1
	}
	switch {
	case depth+total.levels > maxDepth:
		return extent{}, errorOnLine(node.Line, tooDeep)
	case !slices.Contains(knownTags, node.Tag):
		return extent{}, errorOnLine(node.Line, unknownTag)
	case node.Anchor != "" && isOmitted(node):
		return extent{}, errorOnLine(node.Line, "an anchor has no value; quote a value that starts with &")
	case node.Anchor != "" && node.Style == 0 && strings.IndexAny(node.Value, ":?") == 0:
		// The library ends an anchor's name at these, so it reads &ab:cd as ":cd".
		return extent{}, errorOnLine(node.Line, "an anchor's name runs into its value; quote a value that starts with &")
	}
	for _, child := range node.Content {
		inner, err := a.check(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{total.bytes + inner.bytes, max(total.levels, inner.levels+1)}
		if total.bytes > MaxSize {
			return extent{}, errorOnLine(child.Line, "with each alias written out, "+ErrTooLarge.Error())
		}
	}
	if node.Anchor != "" {
		a[node] = total
	}
	if node.Kind == yaml.MappingNode {
		return total, checkMembers(node)
	}
	return total, nil
}

func checkMembers(mapping *yaml.Node) error {
	seen := map[string]bool{}
	for member := range slices.Chunk(mapping.Content, 2) {
		line, key, value := member[0].Line, resolved(member[0]), resolved(member[1])
		first, _ := utf8.DecodeRuneInString(key.Value)
		switch {
		case key.Kind != yaml.ScalarNode:
			return errorOnLine(line, "a key is a mapping or a list; quote a key that starts with [ or {")
		case seen[key.Value]:
			return errorOnLine(line, "a key is repeated")
		case key.Style == 0 && unicode.IsSpace(first):
			return errorOnLine(line, "a no-break or other special space indents the line, where YAML allows only plain spaces")
		case isMerge(key) && slices.ContainsFunc(mergeSources(value), isNoMapping):
			return errorOnLine(line, "<< must merge a mapping, or a list of mappings")
		case isOmitted(value) && mapping.Style&yaml.FlowStyle != 0:
			return errorOnLine(line, "a key inside braces has no value; put a space after its colon, or quote a value that starts with {")
		case isOmitted(value) && mayBeValue(key.LineComment+value.LineComment):
			return errorOnLine(line, "a key has only a comment after it; quote a value that starts with #, or put a space after the # of a comment")
		}
		seen[key.Value] = true
	}
	return nil
}

func isNoMapping(node *yaml.Node) bool { return resolved(node).Kind != yaml.MappingNode }

// mayBeValue reports whether a comment could be a password that starts with #.
func mayBeValue(comment string) bool {
	return len(comment) > 1 && strings.IndexAny(comment, blanks) != 1
}
