package config

import (
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// evaluate works out a string in a unit's settings, or in a file that it includes. It
// knows local values and the functions that give paths, and returns "" if it needs more.
func evaluate(block *Block, argument, unitDir string) string {
	if block.Argument(argument) == nil {
		return ""
	} else if literal := block.Literal(argument); literal != "" {
		return literal
	}
	locals := map[string]cty.Value{}
	context := &hcl.EvalContext{Functions: pathFunctions(unitDir, filepath.Dir(block.File.RealPath))}
	value := func(expr hcl.Expression) string {
		context.Variables = map[string]cty.Value{"local": cty.ObjectVal(locals)}
		if result, diags := expr.Value(context); !diags.HasErrors() {
			return stringOf(result)
		}
		return ""
	}
	for _, local := range block.File.blocks {
		if local.Kind != Local {
			continue
		} else if text := value(local.Argument("value").Expr); text != "" {
			locals[local.Name] = cty.StringVal(text)
		}
	}
	return value(block.Argument(argument).Expr)
}

// pathFunctions returns Terragrunt's, for a file in fileDir.
func pathFunctions(unitDir, fileDir string) map[string]function.Function {
	// above returns the nearest file or folder of that name.
	above := func(dir, name string) (string, error) {
		for {
			_, err := os.Stat(filepath.Join(dir, name))
			if err == nil || dir == filepath.Dir(dir) {
				return filepath.Join(dir, name), err
			}
			dir = filepath.Dir(dir)
		}
	}
	repository := func(string) (string, error) {
		path, err := above(unitDir, ".git")
		return filepath.Dir(path), err
	}
	functions := map[string]function.Function{}
	for name, call := range map[string]func(argument string) (string, error){
		"get_terragrunt_dir":          sure(func(string) string { return unitDir }),
		"get_original_terragrunt_dir": sure(func(string) string { return unitDir }),
		"get_parent_terragrunt_dir":   sure(func(string) string { return fileDir }),
		"path_relative_to_include":    func(string) (string, error) { return filepath.Rel(fileDir, unitDir) },
		"path_relative_from_include":  func(string) (string, error) { return filepath.Rel(unitDir, fileDir) },
		"dirname":                     sure(filepath.Dir),
		"basename":                    sure(filepath.Base),
		"get_repo_root":               repository,
		"get_path_to_repo_root":       repository,
		"find_in_parent_folders": func(name string) (string, error) {
			if name == "" {
				name = unitFile
			}
			return above(filepath.Dir(unitDir), name)
		},
		"file": func(path string) (string, error) {
			text, err := readSource(from(fileDir, path))
			return string(text), err
		},
	} {
		functions[name] = function.New(&function.Spec{
			VarParam: &function.Parameter{Type: cty.String},
			Type:     function.StaticReturnType(cty.String),
			Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
				result, err := call(append(arguments, cty.StringVal(""))[0].AsString())
				return cty.StringVal(result), err
			},
		})
	}
	return functions
}

// sure adapts a function that cannot fail.
func sure(call func(string) string) func(string) (string, error) {
	return func(argument string) (string, error) { return call(argument), nil }
}
