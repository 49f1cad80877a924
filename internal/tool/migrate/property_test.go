package migrate

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

var seeds = flag.Uint64("seeds", 60, "how many configurations to generate")

// TestPeerMigrateWritesValidCode has the real CLIs judge the same generator's output.
func TestGeneratedConfigurations(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, migratetest.Generate(seed, 2))
			if seed%2 == 0 {
				for name, text := range f.read() {
					f.write(texts{name: string(hclwrite.Format([]byte(text)))})
				}
			}
			before, listed := f.read(), f.lists()
			f.finish()
			for name, text := range f.read() {
				f.checkFile(name, before[name], text)
			}
			f.checkReferences()
			if left := f.lists().Left; len(left) != len(listed.Left) {
				t.Errorf("%d blocks were listed as left, and the next run lists %d", len(listed.Left), len(left))
			}
		})
	}
}

func (f *folder) parse(name, text string) hclsyntax.Blocks {
	parsed, diags := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
	body, ok := parsed.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		f.Fatalf("%v in:\n%s", diags, text)
	}
	return body.Blocks
}

// mayChange has a word from each block that a step may have reason to edit, for all that it names.
var mayChange = strings.Fields(`random_password aws_ssm_parameter kubernetes_secret aws_secretsmanager_secret_version aws_iam_access_key
	aws_cognito aws_db_instance mayfly required_providers module "secret"`)

func (f *folder) checkFile(name, before, after string) {
	f.parse(name, after)
	isFormatted := func(text string) bool { return string(hclwrite.Format([]byte(text))) == text }
	if isFormatted(before) && !isFormatted(after) {
		f.Errorf("%s is no longer formatted:\n%s", name, after)
	}
	if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		f.Errorf("%s has mixed line ends: %q", name, after)
	}

	// The other blocks, and all that lies between blocks, must still be there in order.
	rest, from := after, 0
	expect := func(piece string) {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			f.Fatalf("%s has lost %q:\n%s", name, piece, after)
		}
	}
	for _, block := range f.parse(name, before) {
		text := string(block.Range().SliceBytes([]byte(before)))
		mayBeEdited := slices.ContainsFunc(mayChange, func(word string) bool { return strings.Contains(text, word) })
		if mayBeEdited {
			expect(strings.TrimSpace(before[from:block.Range().Start.Byte]))
		} else {
			expect(strings.TrimSpace(before[from:block.Range().End.Byte]))
		}
		from = block.Range().End.Byte
	}
	expect(strings.TrimSpace(before[from:]))
}

// checkReferences requires that all that is named is declared, and that an ephemeral value goes only where it may.
func (f *folder) checkReferences() {
	configuration, err := config.Load(f.dir)
	f.ok(err)
	for _, module := range configuration.Modules {
		for _, block := range module.Blocks {
			if block.Kind == config.Import && block.Target("to") == nil {
				f.Errorf("%s:%d imports into nothing", block.File.Path, block.Line)
			}
			if block.Kind != config.Moved {
				f.checkNames(block)
			}
			if block.Kind != config.Ephemeral {
				continue
			}
			for _, ref := range config.Follow(block.Uses) {
				carrier := ref.Carrier()
				allowed := strings.HasSuffix(ref.Argument[0], "_wo") || carrier != nil && (carrier.Kind == config.Local || carrier.Is("ephemeral"))
				if !allowed || ref.HashedBy() != "" {
					f.Errorf("an ephemeral value reaches %s in %s", ref.Argument, ref.From.FullAddress())
				}
			}
		}
	}
}

func (f *folder) checkNames(block *config.Block) {
	_ = hclsyntax.VisitAll(block.Syntax.Body, func(node hclsyntax.Node) hcl.Diagnostics {
		names := config.Names(node)
		if _, ok := node.(*hclsyntax.ScopeTraversalExpr); !ok || len(names) < 2 || block.Kind == config.Import {
			return nil
		}
		length := 2
		if names[0] == "data" || names[0] == "ephemeral" {
			length = 3
		}
		isBlock := matchesAny(names[0], "data", "ephemeral", "var", "local", "module", "aws_*", "kubernetes_*", "random_*", "mayfly_*", "terraform_data")
		if address := strings.Join(names[:length], "."); isBlock && block.Module.Block(address) == nil {
			f.Errorf("%s names %s, which is not declared", block.FullAddress(), address)
		}
		return nil
	})
}
