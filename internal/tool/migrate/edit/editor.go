// Package edit changes HCL files in memory, and keeps all that it does not change byte for byte.
package edit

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

// Editor collects edits by byte range, and has hclwrite lay out each block that
// they touch. Writing a whole file through hclwrite would lay out the others too.
type Editor struct {
	// Author is the block on whose behalf the next edits are made.
	Author *config.Block
	files  map[*config.File]*fileEdits
}

type fileEdits struct {
	blocks map[*hclsyntax.Block]*blockEdits
	// appended are new blocks for the end of the file.
	appended []string
	authors  map[*config.Block]bool
	// isFromWindows says that each line ends in CR LF.
	isFromWindows bool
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

// New returns an editor with no edits.
func New() *Editor {
	return &Editor{files: map[*config.File]*fileEdits{}}
}

func (e *Editor) file(file *config.File) *fileEdits {
	if e.files[file] == nil {
		windowsEnds := bytes.Count(file.Source, []byte("\r\n"))
		e.files[file] = &fileEdits{
			blocks: map[*hclsyntax.Block]*blockEdits{}, authors: map[*config.Block]bool{},
			isFromWindows: windowsEnds > 0 && windowsEnds == bytes.Count(file.Source, []byte("\n")),
		}
	}
	e.files[file].authors[e.Author] = true
	return e.files[file]
}

func (e *Editor) of(block *config.Block) *blockEdits {
	blocks := e.file(block.File).blocks
	if blocks[block.Syntax] == nil {
		blocks[block.Syntax] = &blockEdits{opened: map[*hclsyntax.Block]bool{}}
	}
	return blocks[block.Syntax]
}

func (e *Editor) splice(block *config.Block, start, end int, text string) {
	edits := e.of(block)
	edits.splices = append(edits.splices, splice{start, end, e.file(block.File).withLineEnds(text)})
}

// Touch records that the author relies on an edit that the block has already.
func (e *Editor) Touch(block *config.Block) {
	e.file(block.File)
}

// Replace also drops the earlier edits inside the range.
func (e *Editor) Replace(block *config.Block, r hcl.Range, text string) {
	e.splice(block, r.Start.Byte, r.End.Byte, text)
}

// Text returns a part of a block, with the edits so far.
func (e *Editor) Text(block *config.Block, r hcl.Range) string {
	var inside []splice
	if file := e.files[block.File]; file != nil && file.blocks[block.Syntax] != nil {
		inside = slices.DeleteFunc(slices.Clone(file.blocks[block.Syntax].splices), func(s splice) bool {
			return s.start < r.Start.Byte || s.end > r.End.Byte || s.start == s.end
		})
	}
	return string(spliced(block.File.Source, r.Start.Byte, r.End.Byte, inside))
}

// AddBlock puts a new block after the given one.
func (e *Editor) AddBlock(after *config.Block, text string) {
	edits := e.of(after)
	edits.added = append(edits.added, text)
}

// AppendBlock puts a new block at the end of a file, which may be a new one.
func (e *Editor) AppendBlock(file *config.File, text string) {
	edits := e.file(file)
	edits.appended = append(edits.appended, text)
}

// RemoveBlock takes a top-level block out, whatever other edits it has.
func (e *Editor) RemoveBlock(block *config.Block) {
	e.of(block).removed = true
}

// AddLines adds to the body of block or of one nested in it: after an argument, or else at the end.
func (e *Editor) AddLines(block *config.Block, container *hclsyntax.Block, after *hclsyntax.Attribute, lines ...string) {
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

// AddItem adds to an object, on a line of its own if the object has one for each item.
func (e *Editor) AddItem(block *config.Block, object *hclsyntax.ObjectConsExpr, item string) {
	source := block.File.Source
	if at, endsLine := restOfLine(source, object.OpenRange.End.Byte); endsLine {
		indent := indentAt(source, at)
		if len(object.Items) > 0 {
			last := ItemRange(object.Items[len(object.Items)-1])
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

// Remove takes out an argument or a nested block, with its lines if it has them to itself. A comment after it stays.
func (e *Editor) Remove(block *config.Block, r hcl.Range) {
	start, end := withLines(block.File.Source, r.Start.Byte, r.End.Byte)
	e.splice(block, start, end, "")
}

// RemoveItem takes an item out of an object, and returns the comment that ended its line.
func (e *Editor) RemoveItem(block *config.Block, r hcl.Range) (comment string) {
	source := block.File.Source
	start, end := r.Start.Byte, skipComma(source, r.End.Byte)
	if rest, endsLine := restOfLine(source, end); endsLine && startsLine(source, start) {
		start, end, comment = lineStart(source, start), rest, strings.TrimRight(string(source[end:rest]), "\r\n")
	}
	e.splice(block, start, end, "")
	return comment
}

// RemoveEntry takes an entry out of a list, with its comma. A comment stays.
func (e *Editor) RemoveEntry(block *config.Block, r hcl.Range) {
	r.End.Byte = skipComma(block.File.Source, r.End.Byte)
	e.Remove(block, r)
}

// ItemRange covers an object's item, from its key to its value.
func ItemRange(item hclsyntax.ObjectConsItem) hcl.Range {
	return hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
}

// Change is a file's new content. Before is nil for a file that does not exist yet.
type Change struct {
	Path, RealPath string
	Before, After  []byte
}

// Changes carries the edits out, in memory. A file that is linked into several modules
// must come out the same in each. Where it does not, the authors of its edits are returned too.
func (e *Editor) Changes() (all []Change, atOdds map[*config.Block]*config.File, err error) {
	results, atOdds := map[*config.File][]byte{}, map[*config.Block]*config.File{}
	for file, edits := range e.files {
		results[file] = edits.apply(file)
	}
	byRealPath := map[string]Change{}
	for file, after := range results {
		if slices.ContainsFunc(file.Twins(), func(twin *config.File) bool { return !bytes.Equal(results[twin], after) }) {
			for author := range e.files[file].authors {
				atOdds[author] = file
			}
		}
		if other, seen := byRealPath[file.RealPath]; !bytes.Equal(after, file.Source) && (!seen || file.Path < other.Path) {
			byRealPath[file.RealPath] = Change{file.Path, file.RealPath, file.Source, after}
		}
	}
	for _, change := range byRealPath {
		if _, diags := hclsyntax.ParseConfig(change.After, change.Path, hcl.InitialPos); diags.HasErrors() {
			return nil, nil, fmt.Errorf("%s: its rewrite would not parse, so no file was changed. This is a bug: please report it", change.Path)
		}
	}
	return slices.SortedFunc(maps.Values(byRealPath), func(a, b Change) int { return cmp.Compare(a.Path, b.Path) }), atOdds, nil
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
		return f.withLineEnds(text.String())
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
