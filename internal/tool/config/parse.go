package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// rank orders a module's files. A block in a later rank may repeat an address of an earlier one.
type rank int

const (
	ordinary rank = iota
	tofuOnly
	override
	notConfiguration
)

func rankOf(name string) rank {
	name = strings.TrimSuffix(name, ".json")
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case extension != ".tf" && extension != ".tofu", strings.HasPrefix(name, "."):
		return notConfiguration
	case stem == "override", strings.HasSuffix(stem, "_override"):
		return override
	case extension == ".tofu":
		return tofuOnly
	}
	return ordinary
}

// configurationIn lists a folder's configuration files, in the order in which they take effect.
func configurationIn(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.IsDir() || rankOf(entry.Name()) == notConfiguration })
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(rankOf(a.Name()), rankOf(b.Name())) })
	return entries, err
}

func readSource(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxFileBytes || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s: it is not an ordinary file of at most %d MiB", path, maxFileBytes>>20)
	}
	return os.ReadFile(path) //nolint:gosec // The user names the folder.
}

// read fills in the file's text and blocks.
func (f *File) read() (err error) {
	if f.Source, err = readSource(f.Path); err != nil {
		return err
	}
	return f.parse(1)
}

func (f *File) parse(firstLine int) error {
	if line, tooDeep := nestsTooDeeply(f.Source); tooDeep {
		return fmt.Errorf("%s:%d: brackets and operators nest more than %d deep", f.Path, line, maxNesting)
	}
	var diags hcl.Diagnostics
	if strings.HasSuffix(f.Path, ".json") {
		f.blocks, diags = parseJSON(f)
	} else {
		f.blocks, diags = parseNative(f, firstLine)
	}
	if diags.HasErrors() {
		// The detail can quote the file, which may hold a secret.
		at := cmp.Or(diags[0].Subject, &hcl.Range{Start: hcl.InitialPos})
		return fmt.Errorf("%s:%d: not valid HCL: %s", f.Path, at.Start.Line, diags[0].Summary)
	}
	for _, block := range f.blocks {
		block.File = f
	}
	return nil
}

func (m *Module) add(file *File) error {
	file.Module, m.Files = m, append(m.Files, file)
	for _, block := range file.blocks {
		block.Module, m.Blocks = m, append(m.Blocks, block)
		switch first := m.byAddress[block.Address()]; {
		case block.Address() == "":
		case first == nil:
			m.byAddress[block.Address()] = block
		case file.Generator != nil: // Each of a module's units may generate the same block.
		case rankOf(filepath.Base(file.Path)) == ordinary:
			return fmt.Errorf("%s:%d: %s is also declared at %s:%d", file.Path, block.Line, block.Address(), first.File.Path, first.Line)
		default:
			first.Overridden = true
		}
	}
	return nil
}

func parseNative(file *File, firstLine int) ([]*Block, hcl.Diagnostics) {
	parsed, diags := hclsyntax.ParseConfig(file.Source, file.Path, hcl.Pos{Line: firstLine, Column: 1})
	body, ok := parsed.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, diags
	}
	var blocks []*Block
	if computed := body.Attributes["generate"]; computed != nil { // Terragrunt also takes a map of them, which is not read.
		blocks = append(blocks, &Block{Kind: "generate", Line: computed.SrcRange.Start.Line})
	}
	for _, syntax := range body.Blocks {
		arguments := hcl.Attributes{}
		for name, attribute := range syntax.Body.Attributes {
			arguments[name] = attribute.AsHCLAttribute()
		}
		if count, known := labelCount(Kind(syntax.Type)); known && count != len(syntax.Labels) {
			return nil, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Wrong number of labels", Subject: &syntax.TypeRange}}
		}
		blocks = append(blocks, blocksOf(syntax.AsHCLBlock(), syntax, arguments)...)
	}
	return blocks, nil
}

func labelCount(kind Kind) (count int, known bool) {
	switch kind {
	case Resource, Data, Ephemeral:
		return 2, true
	case Call, Variable, Output, Provider, "check":
		return 1, true
	case Local, Settings, Moved, Import, Removed:
		return 0, true
	}
	return 0, false
}

func parseJSON(file *File) ([]*Block, hcl.Diagnostics) {
	parsed, diags := hcljson.Parse(bytes.TrimPrefix(file.Source, []byte("\uFEFF")), file.Path)
	if diags.HasErrors() {
		return nil, diags
	}
	var schema hcl.BodySchema
	all := []Kind{Resource, Data, Ephemeral, Call, Variable, Output, Provider, "check", Local, Settings, Moved, Import, Removed}
	for _, kind := range all {
		count, _ := labelCount(kind)
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: string(kind), LabelNames: make([]string, count)})
	}
	content, _, diags := parsed.Body.PartialContent(&schema)
	var blocks []*Block
	for _, header := range content.Blocks {
		arguments, more := header.Body.JustAttributes()
		diags = append(diags, more...)
		blocks = append(blocks, blocksOf(header, nil, arguments)...)
	}
	return blocks, diags
}

func blocksOf(header *hcl.Block, syntax *hclsyntax.Block, arguments hcl.Attributes) []*Block {
	block := &Block{Kind: Kind(header.Type), Line: header.DefRange.Start.Line, Syntax: syntax, arguments: arguments}
	switch {
	case block.Kind == Local:
		var locals []*Block
		for _, value := range inOrder(arguments) {
			locals = append(locals, &Block{
				Kind: Local, Name: value.Name, Line: value.Range.Start.Line, Syntax: syntax, arguments: hcl.Attributes{"value": value},
			})
		}
		return locals
	case block.Kind == Provider:
		block.Type, block.Name = header.Labels[0], block.Literal("alias")
	case len(header.Labels) == 2:
		block.Type, block.Name = header.Labels[0], header.Labels[1]
	case len(header.Labels) == 1:
		block.Name = header.Labels[0]
	}
	return []*Block{block}
}

func inOrder(arguments hcl.Attributes) []*hcl.Attribute {
	return slices.SortedFunc(maps.Values(arguments), func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
}

// Arguments returns a body's arguments in the order in which they are written.
func Arguments(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// Nested returns the name and the body of the blocks that a nested block makes, whether or not it is `dynamic`.
func Nested(block *hclsyntax.Block) (string, *hclsyntax.Body) {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		for _, content := range block.Body.Blocks {
			if content.Type == "content" {
				return block.Labels[0], content.Body
			}
		}
	}
	return block.Type, block.Body
}
