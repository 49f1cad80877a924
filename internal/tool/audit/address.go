package audit

import (
	"strconv"
	"strings"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// place identifies a finding. It may hold a secret, as an instance key or a map key.
type place struct {
	file                        int
	address, deposed, attribute string
}

// instance identifies one object of a file.
func (p place) instance() place {
	p.attribute = ""
	return p
}

// block identifies all the instances of one block.
func (p place) block() place {
	return place{file: p.file, address: statefile.BlockOf(p.address)}
}

// formatPath writes a path as HCL would, with a mask for each step that hides says to hide.
func formatPath(path []pathPart, hides func(i int) bool) string {
	var text strings.Builder
	for i, s := range path {
		switch {
		case s.isIndex:
			text.WriteString("[" + s.name + "]")
		case hides != nil && hides(i):
			text.WriteString("[" + mask + "]")
		case !isPlainName(s.name) && (i > 0 || !isPlainName(strings.Trim(s.name, "()"))):
			text.WriteString("[" + strconv.Quote(s.name) + "]")
		case i > 0:
			text.WriteString("." + s.name)
		default:
			text.WriteString(s.name)
		}
	}
	return text.String()
}

func isPlainName(name string) bool {
	const letters, others = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_", "0123456789-"
	return name != "" && !strings.Contains(others, name[:1]) && strings.Trim(name, letters+others) == ""
}
