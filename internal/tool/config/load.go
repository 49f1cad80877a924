package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// Load reads the root module in dir, and every module that it calls.
func Load(dir string) (*Config, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%s: %w", statefile.Describe(dir), statefile.WithoutPath(err))
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the root module's folder", dir)
	}
	root, err := realPath(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	l := &loader{dir: dir, root: root, byPath: map[string]*Module{}, loading: map[*Module]bool{}}
	if err := l.readManifest(); err != nil {
		return nil, err
	}
	if l.config.Root, err = l.load(dir, "", ""); err != nil {
		return nil, err
	}
	for _, module := range l.config.Modules {
		for _, block := range module.Blocks {
			block.link()
		}
	}
	return &l.config, nil
}

type loader struct {
	config Config
	// dir is the root's folder as it was given, and root its real path.
	dir, root string
	// installed has the folder of each module that `init` fetched, by the names of the calls that lead to it.
	installed map[string]string
	byPath    map[string]*Module
	loading   map[*Module]bool
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (l *loader) dataDir() string {
	if dir := os.Getenv("TF_DATA_DIR"); dir != "" {
		return dir
	}
	return ".terraform"
}

func (l *loader) fromRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.dir, path)
}

func (l *loader) readManifest() error {
	path := l.fromRoot(filepath.Join(l.dataDir(), "modules", "modules.json"))
	text, err := os.ReadFile(path) //nolint:gosec // The user names the folder.
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if json.Unmarshal(text, &manifest) != nil {
		return fmt.Errorf(`%s is not a list of installed modules: delete it, and run "terraform init"`, path)
	}
	l.installed = map[string]string{}
	for _, module := range manifest.Modules {
		l.installed[module.Key] = l.fromRoot(filepath.FromSlash(module.Dir))
	}
	return nil
}

// isOwn reports whether a real path is in the root's folder, and not among what `init` installs.
func (l *loader) isOwn(path string) bool {
	relative, err := filepath.Rel(l.root, path)
	return err == nil && (relative == "." || filepath.IsLocal(relative)) &&
		!slices.Contains(strings.Split(filepath.ToSlash(relative), "/"), ".terraform")
}

// load reads a module unless it has been read already. source is set if the module is known to be someone else's.
func (l *loader) load(dir, key, source string) (*Module, error) {
	path, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if module := l.byPath[path]; module != nil {
		if l.loading[module] {
			return nil, errors.New("the module calls itself")
		}
		return module, nil
	}
	module := &Module{Dir: dir, Source: source, byAddress: map[string]*Block{}}
	l.byPath[path], l.loading[module] = module, true
	defer delete(l.loading, module)
	l.config.Modules = append(l.config.Modules, module)
	if err := module.readFiles(); err != nil {
		return nil, err
	}
	for _, call := range module.Blocks {
		if call.Kind != Call {
			continue
		}
		if call.Callee, err = l.loadCallee(call, strings.TrimPrefix(key+"."+call.Name, ".")); err != nil {
			return nil, fmt.Errorf("%s:%d: module %q: %w", call.File.Path, call.Line, call.Name, err)
		}
		call.Callee.Callers = append(call.Callee.Callers, call)
	}
	return module, nil
}

func (l *loader) loadCallee(call *Block, key string) (*Module, error) {
	source := call.Literal("source")
	if first := call.Module.Block(call.Address()); source == "" && first != call {
		return first.Callee, nil // An override file keeps the source.
	}
	if IsLocalSource(source) {
		caller, err1 := realPath(call.Module.Dir)
		path, err2 := realPath(filepath.Join(caller, strings.ReplaceAll(source, `\`, "/")))
		if errors.Join(err1, err2) != nil {
			return nil, fmt.Errorf("there is no folder %s", source)
		}
		relative, err := filepath.Rel(l.root, path)
		if err != nil {
			return nil, err
		}
		// The real folder names the module, since a path through a link may not lead back by "..".
		dir := filepath.Join(l.dir, relative)
		if same, _ := realPath(dir); same != path {
			dir = path
		}
		owner := call.Module.Source
		if owner == "" && !l.isOwn(path) {
			owner = source
		}
		return l.load(dir, key, owner)
	}
	dir, listed := l.installed[key]
	if _, err := os.Stat(dir); !listed || err != nil {
		return nil, errors.New(`it is not installed: run "terraform init"`)
	}
	return l.load(dir, key, withoutLogin(source))
}

// IsLocalSource reports whether a module's source is a path, which `init` does not fetch.
func IsLocalSource(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// withoutLogin takes out the parts of a source address that can hold a password or a key.
func withoutLogin(source string) string {
	source, _, _ = strings.Cut(source, "?")
	if scheme, rest, isURL := strings.Cut(source, "://"); isURL {
		return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
	}
	if source == "" {
		return "a computed source"
	}
	return source
}
