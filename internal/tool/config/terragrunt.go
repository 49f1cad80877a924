package config

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	unitFile      = "terragrunt.hcl"
	generatedFile = "a file that Terragrunt generates"
)

var (
	errNoModule       = errors.New("the unit's module is not in a local folder")
	errComputedSource = errors.New("the unit's module cannot be found from its source")
)

// Unit is a folder in which Terragrunt runs a module, with some files that it generates.
type Unit struct {
	// Generators are its generate blocks by label, those of included files too.
	Generators map[string]*Block
	// Blocks are what those generate. They are among the module's blocks as well.
	Blocks []*Block
	// Unread are the generate and include blocks whose text only Terragrunt can work out.
	Unread []*Block
}

func isUnit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, unitFile))
	return err == nil
}

func (l *loader) loadUnit(root *Root, dir string) error {
	own, err := l.terragruntFile(filepath.Join(dir, unitFile))
	if err != nil {
		return err
	}
	root.Unit = &Unit{Generators: map[string]*Block{}}
	files := []*File{own}
	for _, block := range own.blocks {
		if block.Kind != "include" {
			continue
		} else if path := evaluate(block, "path", dir); path == "" {
			root.Unit.Unread = append(root.Unit.Unread, block)
		} else if included, err := l.terragruntFile(from(dir, path)); err != nil {
			return err
		} else {
			// The unit's own file stays last, since a later block outranks an earlier one.
			files = slices.Insert(files, len(files)-1, included)
		}
	}
	sources := []string{"."}
	for _, file := range files {
		for _, block := range file.blocks {
			if block.Kind == "generate" {
				root.Unit.Generators[block.Name] = block
			} else if block.Kind == Settings && block.Has("source") {
				sources = possibleSources(block, dir)
			}
		}
	}
	if root.Module, err = l.loadSource(dir, sources); err != nil {
		return fmt.Errorf("%s: %w", own.Path, err)
	}
	for _, label := range slices.Sorted(maps.Keys(root.Unit.Generators)) {
		l.generate(root, root.Unit.Generators[label], dir)
	}
	// Terragrunt copies the unit's own files over the module's, so they count as generated too.
	entries, _ := configurationIn(dir) // A file in it has just been read.
	for _, entry := range entries {
		if dir != root.Module.RealDir { // Then the unit's file has a block, which names the source or includes one that does.
			copied := &File{Path: l.shown(filepath.Join(dir, entry.Name())), Generator: own.blocks[0]}
			if err := copied.read(); err != nil {
				return err
			}
			l.addGenerated(root, copied, entry.Name())
		}
	}
	return nil
}

func (l *loader) terragruntFile(path string) (*File, error) {
	realPath, err := realPath(path)
	if err != nil || l.terragrunt[realPath] != nil {
		return l.terragrunt[realPath], err
	}
	file := &File{Path: l.shown(realPath), RealPath: realPath}
	if !l.isInside(realPath) {
		file.WhyNotEditable = OutsideDir
	}
	if err := file.read(); err != nil {
		return nil, err
	}
	settings := l.newModule(filepath.Dir(realPath), "")
	for _, block := range file.blocks {
		block.Module = settings
	}
	l.terragrunt[realPath] = file
	return file, nil
}

// possibleSources returns a unit's source or, if only Terragrunt can work that out, each string that it is made from.
func possibleSources(settings *Block, dir string) []string {
	if source := evaluate(settings, "source", dir); source != "" {
		return []string{source}
	}
	var parts []string
	_ = hclsyntax.VisitAll(settings.Syntax.Body.Attributes["source"], func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
		if literal, ok := node.(*hclsyntax.LiteralValueExpr); ok {
			parts = append(parts, ConstantString(literal))
		}
		return nil
	})
	return parts
}

// loadSource takes the first source that names a local module. One that names a repository may be a release of this very one.
func (l *loader) loadSource(dir string, sources []string) (*Module, error) {
	failure := errComputedSource
	for _, source := range sources {
		source, _, _ = strings.Cut(strings.TrimPrefix(source, "git::"), "?")
		path := from(dir, source)
		if isRemote := strings.Contains(source, ":") && !filepath.IsAbs(source) || strings.HasPrefix(source, "github.com/"); isRemote {
			failure, path = errNoModule, from(l.realDir, "./"+source[strings.LastIndex(source, "//")+1:])
		} else if !isLocalSource(source) && !filepath.IsAbs(source) {
			continue
		} else if source == "." {
			failure = errNoModule // With no files beside it, the file is only there to be included.
		}
		if entries, _ := configurationIn(path); len(entries) > 0 {
			path, _ = realPath(path) // It has just been listed.
			return l.load(path, "", "")
		}
	}
	return nil, failure
}

// generate adds the blocks of a generate block's text to the unit and its module.
func (l *loader) generate(root *Root, generator *Block, dir string) {
	path := evaluate(generator, "path", dir)
	_, err := os.Lstat(filepath.Join(root.Module.RealDir, path))
	if isSkipped := err == nil && generator.Literal("if_exists") == "skip"; path != "" && (isSkipped || rankOf(path) == notConfiguration) {
		generator.SkippedSomewhere = true
		return
	}
	file := &File{Path: generator.File.Path, Source: []byte(templateText(generator, dir)), Generator: generator}
	mayBeOff := generator.Has("disable") && !generator.constant("disable").RawEquals(cty.False)
	isRead := len(file.Source) > 0 && !mayBeOff && file.parse(generator.Line) == nil
	if isRead {
		l.addGenerated(root, file, path)
	}
	// A directive at the top level hides the blocks inside it.
	if !isRead || slices.ContainsFunc(file.blocks, func(block *Block) bool { return strings.HasPrefix(string(block.Kind), Placeholder) }) {
		root.Unit.Unread = append(root.Unit.Unread, generator)
	}
}

// addGenerated puts a file that Terragrunt writes under the given name into the unit, and once into its module.
func (l *loader) addGenerated(root *Root, file *File, name string) {
	module, generator := root.Module, file.Generator
	isSame := func(other *File) bool { return other.Module == module && bytes.Equal(other.Source, file.Source) }
	if at := slices.IndexFunc(generator.Generated, isSame); at >= 0 {
		file = generator.Generated[at]
	} else {
		for _, existing := range module.Files {
			if existing.Generator == nil && filepath.Base(existing.Path) == name {
				existing.WhyNotEditable = "a file that Terragrunt overwrites"
			}
		}
		file.WhyNotEditable, generator.Generated = generatedFile, append(generator.Generated, file)
		_ = module.add(file) // A generated block may repeat an address.
	}
	for _, block := range file.blocks {
		if block.Kind == Call && block.Callee == nil {
			block.Callee = l.newModule(module.RealDir, withoutLogin(block.Literal("source")))
		}
		// An override comes first, so that it is found, and is marked, since it has only a part of the settings.
		if block.Overridden = block.Overridden || rankOf(name) == override; block.Overridden {
			root.Unit.Blocks = slices.Insert(root.Unit.Blocks, 0, block)
		} else {
			root.Unit.Blocks = append(root.Unit.Blocks, block)
		}
	}
}

// Placeholder starts a name that stands for an interpolation of Terragrunt's, so that the text round it parses
// as HCL. The name goes on with the interpolation in hex, and ends in "_". A directive becomes an empty block of such a name.
const Placeholder = "terragrunt_value_"

// templateText returns a generate block's contents, or "" if only Terragrunt can work them out.
func templateText(generator *Block, dir string) string {
	if generator.Argument("contents") == nil {
		return ""
	}
	template, ok := generator.Argument("contents").Expr.(*hclsyntax.TemplateExpr)
	if !ok {
		return evaluate(generator, "contents", dir)
	}
	var text strings.Builder
	for _, part := range template.Parts {
		code := generator.File.Text(part.Range())
		if _, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral && ConstantString(part) != "" {
			text.WriteString(ConstantString(part))
		} else if strings.HasPrefix(code, "%{") {
			text.WriteString("\n" + Placeholder + hex.EncodeToString([]byte(code)) + "_ {}\n")
		} else if !isLiteral || strings.TrimSpace(code) != "" {
			text.WriteString(Placeholder + hex.EncodeToString([]byte(code)) + "_")
		}
	}
	return cmp.Or(text.String(), "\n")
}

// AsTemplate turns generated HCL back into the text of a generate block.
func AsTemplate(code string) string {
	pieces := strings.Split(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(code), Placeholder)
	for i, piece := range pieces[1:] {
		encoded, rest, _ := strings.Cut(piece, "_")
		interpolation, _ := hex.DecodeString(encoded) // templateText wrote it.
		if pieces[i+1] = "${" + string(interpolation) + "}" + rest; strings.HasPrefix(string(interpolation), "%{") {
			pieces[i+1] = string(interpolation) + strings.TrimPrefix(rest, " {}")
		}
	}
	return strings.Join(pieces, "")
}
