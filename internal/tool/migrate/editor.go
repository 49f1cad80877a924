package migrate

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-mayfly/internal/tool/config"
)

// editor collects edits by byte range, and has hclwrite lay out each block that
// they touch. Writing a whole file through hclwrite would lay out the others too.
type editor struct {
	files map[*config.File]*fileEdits
}

type fileEdits struct {
	blocks map[*hclsyntax.Block]*blockEdits
	// appended are new blocks for the end of the file.
	appended []string
}

// blockEdits are the edits to one top-level block.
type blockEdits struct {
	splices []splice
	// opened has the one-line blocks that were spread over several.
	opened  map[*hclsyntax.Block]bool
	added   []string
	removed bool
}

// splice puts text in the place of a range of bytes.
type splice struct {
	start, end int
	text       string
}

func newEditor() *editor {
	return &editor{files: map[*config.File]*fileEdits{}}
}

func (e *editor) file(file *config.File) *fileEdits {
	if e.files[file] == nil {
		e.files[file] = &fileEdits{blocks: map[*hclsyntax.Block]*blockEdits{}}
	}
	return e.files[file]
}

func (e *editor) of(block *config.Block) *blockEdits {
	blocks := e.file(block.File).blocks
	if blocks[block.Syntax] == nil {
		blocks[block.Syntax] = &blockEdits{opened: map[*hclsyntax.Block]bool{}}
	}
	return blocks[block.Syntax]
}

func (e *editor) splice(block *config.Block, start, end int, text string) {
	edits := e.of(block)
	edits.splices = append(edits.splices, splice{start, end, withLineEnds(block.File, text)})
}

// replace also drops the earlier edits inside the range.
func (e *editor) replace(block *config.Block, r hcl.Range, text string) {
	e.splice(block, r.Start.Byte, r.End.Byte, text)
}

// text returns a part of a block, with the edits so far.
func (e *editor) text(block *config.Block, r hcl.Range) string {
	var inside []splice
	if file := e.files[block.File]; file != nil && file.blocks[block.Syntax] != nil {
		inside = slices.DeleteFunc(slices.Clone(file.blocks[block.Syntax].splices), func(s splice) bool {
			return s.start < r.Start.Byte || s.end > r.End.Byte || s.start == s.end
		})
	}
	return string(spliced(block.File.Source, r.Start.Byte, r.End.Byte, inside))
}

func (e *editor) addBlock(after *config.Block, text string) {
	edits := e.of(after)
	edits.added = append(edits.added, text)
}

func (e *editor) appendBlock(file *config.File, text string) {
	edits := e.file(file)
	edits.appended = append(edits.appended, text)
}

func (e *editor) removeBlock(block *config.Block) {
	e.of(block).removed = true
}

// addLines adds to the body of block or of one nested in it: after an argument, or else at the end.
func (e *editor) addLines(block *config.Block, container *hclsyntax.Block, after *hclsyntax.Attribute, lines ...string) {
	source := block.File.Source
	open, closing := container.OpenBraceRange.End.Byte, container.CloseBraceRange.Start.Byte
	outer := indentAt(source, container.TypeRange.Start.Byte)
	indent := outer + "  "
	at := lineStart(source, closing)
	if rest, endsLine := restOfLine(source, open); !endsLine || rest > closing {
		// Only a body that starts on a new line may have several arguments.
		if edits := e.of(block); !edits.opened[container] {
			edits.opened[container] = true
			if len(container.Body.Attributes) > 0 {
				e.splice(block, open, open, "\n"+outer+" ")
			}
			e.splice(block, open+len(bytes.TrimRight(source[open:closing], " \t")), closing, "\n")
		}
		at = closing
	} else if after != nil {
		at, _ = restOfLine(source, after.SrcRange.End.Byte)
		indent = indentAt(source, after.SrcRange.Start.Byte)
	}
	var text strings.Builder
	for _, line := range lines {
		if line != "" {
			text.WriteString(indent + line)
		}
		text.WriteString("\n")
	}
	e.splice(block, at, at, text.String())
}

// addItem adds to an object, on a line of its own if the object has one for each item.
func (e *editor) addItem(block *config.Block, object *hclsyntax.ObjectConsExpr, item string) {
	source := block.File.Source
	if at, endsLine := restOfLine(source, object.OpenRange.End.Byte); endsLine {
		indent := indentAt(source, at)
		if len(object.Items) > 0 {
			last := itemRange(object.Items[len(object.Items)-1])
			if end, ok := restOfLine(source, skipComma(source, last.End.Byte)); ok {
				at, indent = end, indentAt(source, last.Start.Byte)
			}
		}
		e.splice(block, at, at, indent+item+"\n")
		return
	}
	if len(object.Items) == 0 {
		e.splice(block, object.OpenRange.End.Byte, object.OpenRange.End.Byte, " "+item+",")
		return
	}
	end := object.Items[len(object.Items)-1].ValueExpr.Range().End.Byte
	e.splice(block, end, end, ", "+item)
}

// remove takes out an argument or a nested block, with its lines if it has them to itself. A comment after it stays.
func (e *editor) remove(block *config.Block, r hcl.Range) {
	start, end := withLines(block.File.Source, r.Start.Byte, r.End.Byte)
	e.splice(block, start, end, "")
}

// removeItem takes an item out of an object, and returns the comment that ended its line.
func (e *editor) removeItem(block *config.Block, r hcl.Range) (comment string) {
	source := block.File.Source
	start, end := r.Start.Byte, skipComma(source, r.End.Byte)
	if rest, endsLine := restOfLine(source, end); endsLine && startsLine(source, start) {
		start, end, comment = lineStart(source, start), rest, strings.TrimRight(string(source[end:rest]), "\r\n")
	}
	e.splice(block, start, end, "")
	return comment
}

// change is a file's new content. before is nil for a file that does not exist yet.
type change struct {
	path          string
	before, after []byte
}

// changes carries the edits out, in memory.
func (e *editor) changes() ([]change, error) {
	var all []change
	for file, edits := range e.files {
		after := edits.apply(file)
		if _, diags := hclsyntax.ParseConfig(after, file.Path, hcl.InitialPos); diags.HasErrors() {
			return nil, fmt.Errorf("%s: its rewrite would not parse, so no file was changed. This is a bug: please report it", file.Path)
		}
		if !bytes.Equal(after, file.Source) {
			all = append(all, change{file.Path, file.Source, after})
		}
	}
	slices.SortFunc(all, func(a, b change) int { return cmp.Compare(a.path, b.path) })
	return all, nil
}

func (f *fileEdits) apply(file *config.File) []byte {
	source := file.Source
	// paragraphs sets new blocks apart from what ends at the given offset.
	paragraphs := func(at int, blocks []string) string {
		var text strings.Builder
		if len(blocks) > 0 && at > 0 && source[at-1] != '\n' {
			text.WriteString("\n")
		}
		for i, block := range blocks {
			if at > 0 || i > 0 {
				text.WriteString("\n")
			}
			text.Write(hclwrite.Format([]byte(block + "\n")))
		}
		return withLineEnds(file, text.String())
	}
	var splices []splice
	byPosition := func(a, b *hclsyntax.Block) int { return a.TypeRange.Start.Byte - b.TypeRange.Start.Byte }
	for _, block := range slices.SortedFunc(maps.Keys(f.blocks), byPosition) {
		edits, start, end := f.blocks[block], block.TypeRange.Start.Byte, block.CloseBraceRange.End.Byte
		if edits.removed {
			start, end = withLines(source, start, end)
			splices = append(splices, splice{start, end, ""})
			continue
		}
		if len(edits.splices) > 0 {
			text := spliced(source, start, end, edits.splices)
			// A block that was laid out by hand stays so.
			if bytes.Equal(hclwrite.Format(source[start:end]), source[start:end]) {
				text = hclwrite.Format(text)
			}
			splices = append(splices, splice{start, end, string(text)})
		}
		at, _ := restOfLine(source, end)
		splices = append(splices, splice{at, at, paragraphs(at, edits.added)})
	}
	splices = append(splices, splice{len(source), len(source), paragraphs(len(source), f.appended)})
	return spliced(source, 0, len(source), splices)
}

// spliced returns a range of the source with the splices made. One that lies inside another is dropped.
func spliced(source []byte, start, end int, splices []splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int {
		// At one offset an insertion goes first, and then the longest replacement.
		return cmp.Or(a.start-b.start, min(a.end-a.start, 1)-min(b.end-b.start, 1), b.end-a.end)
	})
	var result []byte
	for _, s := range splices {
		if s.start >= start {
			result = append(append(result, source[start:s.start]...), s.text...)
			start = s.end
		}
	}
	return append(result, source[start:end]...)
}
