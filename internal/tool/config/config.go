// Package config reads root modules and the modules that they call. It answers
// two questions: where is this address written, and where does this value flow?
//
// It evaluates nothing. A folder is read once however often it is called, so an
// answer about a module holds for every call and every instance of it.
package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Config is one or more roots, with all that they call.
type Config struct {
	Roots   []*Root
	Modules []*Module
	// Unread has the folders that LoadAll had to leave out.
	Unread []Unread
}

// Unread is a folder that could not be read.
type Unread struct {
	Dir string
	Err error
}

// Root is a folder in which a CLI is run.
type Root struct {
	Dir string
	// Module is in the same folder, unless a Terragrunt unit names another as its source.
	Module *Module
	// Unit is nil unless Terragrunt runs it.
	Unit *Unit
	// Prefixes has each module that the root reaches, with what the addresses start with in its first call.
	Prefixes map[*Module]string
}

// Module is one folder of configuration files.
type Module struct {
	// Dir starts with the folder that was given to Load.
	Dir string
	// Source is set for someone else's module, which `init` installs. It has no files until then.
	Source string
	// WhyNotEditable completes the sentence "it is in …" for a module that no tool should edit, and is otherwise empty.
	WhyNotEditable string
	Files          []*File
	// Blocks are in the order of the files.
	Blocks []*Block
	// Callers are the module blocks that call it.
	Callers []*Block
	// Roots are all that reach it, and TopOf those whose root module it is.
	Roots, TopOf []*Root

	// RealDir is the folder's absolute path, through no link.
	RealDir   string
	byAddress map[string]*Block
}

// IsRoot reports whether a CLI is run on the module itself. Other modules may call it as well.
func (m *Module) IsRoot() bool {
	return len(m.TopOf) > 0
}

// Block returns the block with an address such as "data.aws_region.this" or "var.name", or nil.
func (m *Module) Block(address string) *Block {
	return m.byAddress[address]
}

// Prefix is what the addresses of the module's blocks start with, by way of its first caller.
func (m *Module) Prefix() string {
	if len(m.Callers) == 0 {
		return ""
	}
	return m.Callers[0].FullAddress() + "."
}

// File is one file of a module, or of Terragrunt's settings.
type File struct {
	Path string
	// RealPath is the absolute path, through no link.
	RealPath string
	Source   []byte
	// WhyNotEditable completes the sentence "it is in …" for a file that no tool should edit, and is otherwise empty.
	WhyNotEditable string
	// Generator is the Terragrunt block whose text this is, or nil.
	Generator *Block
	// Module is nil for a file of Terragrunt's settings.
	Module *Module

	blocks []*Block
	// twins are the files of all modules that have the same real path, this one included.
	twins []*File
}

// Twins returns the file as each module sees it, where it is linked into several.
func (f *File) Twins() []*File {
	return f.twins
}

// Text returns a part of the file.
func (f *File) Text(r hcl.Range) string {
	return string(r.SliceBytes(f.Source))
}

// Kind is a block's keyword. Each value of a `locals` block counts as a block of its own.
type Kind string

// The kinds that the tools tell apart.
const (
	Resource  Kind = "resource"
	Data      Kind = "data"
	Ephemeral Kind = "ephemeral"
	Call      Kind = "module"
	Variable  Kind = "variable"
	Local     Kind = "locals"
	Output    Kind = "output"
	Provider  Kind = "provider"
	Settings  Kind = "terraform"
	Moved     Kind = "moved"
	Import    Kind = "import"
	Removed   Kind = "removed"
)

// Block is a top-level block, or one local value.
type Block struct {
	Module *Module
	File   *File
	Kind   Kind
	// Type is a resource's type or a provider's name. A provider's Name is its alias.
	Type, Name string
	Line       int
	// Syntax is nil in a JSON file. For a local value, it is the whole `locals` block.
	Syntax *hclsyntax.Block
	// Overridden says that another file changes this block, or takes its place.
	Overridden bool
	// Generated has the files that a generate block makes, in all the units that include it.
	Generated []*File
	// SkippedSomewhere says that one of those units gets no configuration from it, as when it has a file of that name.
	SkippedSomewhere bool
	// Callee is the module that a module block calls.
	Callee *Module

	// Refs are the references in the block, and Uses the references to it.
	Refs, Uses []*Ref

	arguments hcl.Attributes
}

// Twins returns the block as each module sees it, where its file is linked into several.
func (b *Block) Twins() []*Block {
	if len(b.File.twins) < 2 {
		return []*Block{b}
	}
	var twins []*Block
	at := slices.Index(b.File.blocks, b)
	for _, file := range b.File.twins {
		twins = append(twins, file.blocks[at])
	}
	return twins
}

// Nested returns the first nested block of a type, or nil.
func (b *Block) Nested(name string) *hclsyntax.Block {
	if b.Syntax == nil {
		return nil
	}
	for _, inner := range b.Syntax.Body.Blocks {
		if inner.Type == name {
			return inner
		}
	}
	return nil
}

// ScopedData returns the data source inside a check block, or nil.
func (b *Block) ScopedData() *Block {
	data := b.Nested("data")
	if b.Kind != "check" || data == nil || len(data.Labels) != 2 {
		return nil
	}
	return &Block{Module: b.Module, File: b.File, Kind: Data, Type: data.Labels[0], Name: data.Labels[1], Line: data.TypeRange.Start.Line}
}

// Has reports whether the block has an argument or a nested block of this name. JSON does not tell the two apart.
func (b *Block) Has(name string) bool {
	return b.Argument(name) != nil || b.Nested(name) != nil
}

// Address is the block's name within its module, or "" if it has none.
func (b *Block) Address() string {
	switch b.Kind {
	case Resource:
		return b.Type + "." + b.Name
	case Data, Ephemeral:
		return string(b.Kind) + "." + b.Type + "." + b.Name
	case Call, Output:
		return string(b.Kind) + "." + b.Name
	case Variable:
		return "var." + b.Name
	case Local:
		return "local." + b.Name
	case Provider:
		return strings.TrimSuffix("provider."+b.Type+"."+b.Name, ".")
	default:
		return ""
	}
}

// FullAddress is the address from the root, without instance keys. A block with no address gives its keyword.
func (b *Block) FullAddress() string {
	if b.Address() == "" {
		return b.Module.Prefix() + string(b.Kind)
	}
	return b.Module.Prefix() + b.Address()
}

// Argument returns a top-level argument, or nil. A local value's is named "value".
func (b *Block) Argument(name string) *hcl.Attribute {
	return b.arguments[name]
}

// Repetition returns the block's count or for_each, or nil.
func (b *Block) Repetition() *hcl.Attribute {
	if count := b.Argument("count"); count != nil {
		return count
	}
	return b.Argument("for_each")
}

// Is reports whether an argument is written as true.
func (b *Block) Is(argument string) bool {
	return b.constant(argument).RawEquals(cty.True)
}

// Literal returns an argument that is written as a plain string, or "".
func (b *Block) Literal(argument string) string {
	return stringOf(b.constant(argument))
}

func (b *Block) constant(argument string) cty.Value {
	if b.Argument(argument) == nil {
		return cty.DynamicVal
	}
	return Constant(b.Argument(argument).Expr)
}

// Constant returns the value of an expression that needs no variable or function, and otherwise an unknown value.
func Constant(expr hcl.Expression) cty.Value {
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// ConstantString returns "" for anything but a constant string. It also reads an object's bare key.
func ConstantString(expr hcl.Expression) string {
	return stringOf(Constant(expr))
}

func stringOf(value cty.Value) string {
	if !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
