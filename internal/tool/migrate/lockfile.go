package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// lockedVersions has the release of each provider that `init` chose, by namespace/name.
type lockedVersions map[string]string

func readLockFile(dir string) (lockedVersions, error) {
	path, locked := filepath.Join(dir, ".terraform.lock.hcl"), lockedVersions{}
	text, err := os.ReadFile(path) //nolint:gosec // The user names the folder.
	if errors.Is(err, fs.ErrNotExist) {
		return locked, nil
	} else if err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, fmt.Errorf("%s: not valid HCL", path)
	}
	for _, block := range body.Blocks {
		if version := argument(block, "version"); version != nil && len(block.Labels) == 1 {
			_, provider, _ := strings.Cut(block.Labels[0], "/")
			locked[provider] = config.ConstantString(version.Expr)
		}
	}
	return locked, nil
}

// isOlder is false for a provider that is not locked.
func (l lockedVersions) isOlder(provider, than string) bool {
	return l[provider] != "" && slices.Compare(numbers(l[provider]), numbers(than)) < 0
}

func numbers(version string) []int {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // What is missing counts as 0.
	return []int{major, minor, patch}
}
