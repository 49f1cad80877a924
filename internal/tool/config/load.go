package config

import (
	"cmp"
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

// Load reads the root module or the Terragrunt unit in dir, and every module that it calls.
func Load(dir string) (*Config, error) {
	return loadOne(dir, func(*loader, *Root) {})
}

// LoadOne is Load for a tool that edits. A module that another folder under dir calls too is then not editable.
func LoadOne(dir string) (*Config, error) {
	return loadOne(dir, (*loader).freezeWhatOthersCall)
}

func loadOne(dir string, prepare func(*loader, *Root)) (*Config, error) {
	l, err := newLoader(dir)
	if err != nil {
		return nil, err
	}
	root, err := l.loadRoot(l.realDir)
	if err != nil {
		return nil, err
	}
	prepare(l, root)
	return l.finish([]*Root{root}), nil
}

type loader struct {
	config Config
	// dir is the folder as it was given, and realDir its real path. Nothing outside it is editable.
	dir, realDir string
	// seesAll says that every folder under dir is read, so that all the links to a file are known.
	seesAll bool
	// installed has the folder of each module that `init` fetched for the root in hand, by the names of the calls that lead to it.
	installed map[string]string
	modules   map[string]loaded
	// terragrunt has the files of Terragrunt's settings.
	terragrunt map[string]*File
}

// loaded is the outcome of reading a folder. Both parts are nil while the modules that it calls are being read.
type loaded struct {
	module *Module
	err    error
}

func newLoader(dir string) (*loader, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%s: %w", statefile.Describe(dir), statefile.WithoutPath(err))
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the root module's folder", dir)
	}
	realDir, err := realPath(dir)
	return &loader{dir: dir, realDir: realDir, modules: map[string]loaded{}, terragrunt: map[string]*File{}}, err
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// shown spells a real path from the folder that was given, unless a link in that would lead ".." elsewhere.
func (l *loader) shown(path string) string {
	relative, err := filepath.Rel(l.realDir, path)
	shown := filepath.Join(l.dir, relative)
	if err != nil {
		return path
	} else if !l.isInside(path) {
		if same, _ := realPath(shown); same != path {
			return path
		}
	}
	return shown
}

func (l *loader) isInside(path string) bool {
	return path == l.realDir || strings.HasPrefix(path, strings.TrimSuffix(l.realDir, string(filepath.Separator))+string(filepath.Separator))
}

func (l *loader) loadRoot(dir string) (*Root, error) {
	root := &Root{Dir: l.shown(dir), Prefixes: map[*Module]string{}}
	if err := l.readManifest(dir); err != nil {
		return nil, err
	}
	if isUnit(dir) {
		return root, l.loadUnit(root, dir)
	}
	var err error
	root.Module, err = l.load(dir, "", "")
	return root, err
}

func (l *loader) readManifest(dir string) error {
	l.installed = map[string]string{}
	path := filepath.Join(from(dir, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")), "modules", "modules.json")
	text, err := os.ReadFile(path) //nolint:gosec // The user names the folder.
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if json.Unmarshal(text, &manifest) != nil {
		return fmt.Errorf(`%s is not a list of installed modules: delete it, and run "terraform init"`, l.shown(path))
	}
	for _, module := range manifest.Modules {
		l.installed[module.Key] = from(dir, module.Dir)
	}
	return nil
}

// from resolves a path that a file in dir gives, with either kind of slash.
func from(dir, path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// load reads the module at a real path, unless it has been read already. source is set if it is someone else's.
func (l *loader) load(dir, key, source string) (*Module, error) {
	result, known := l.modules[dir]
	if known && result == (loaded{}) {
		return nil, errors.New("the module calls itself")
	} else if known {
		return result.module, result.err
	}
	l.modules[dir] = loaded{}
	module := l.newModule(dir, source)
	if err := l.read(module, key); err != nil {
		l.modules[dir] = loaded{err: err}
		return nil, err
	}
	l.modules[dir] = loaded{module: module}
	return module, nil
}

func (l *loader) newModule(dir, source string) *Module {
	module := &Module{Dir: l.shown(dir), RealDir: dir, Source: source, byAddress: map[string]*Block{}}
	if source != "" {
		module.WhyNotEditable = "someone else's module, " + source
	} else if !l.isInside(dir) {
		module.WhyNotEditable = OutsideDir
	}
	return module
}

// The values of WhyNotEditable that reading a larger folder can mend.
const (
	OutsideDir      = "a file outside the folder that was given"
	Linked          = "a file that is a link"
	CalledElsewhere = "a module that another folder calls too"
)

func (l *loader) read(module *Module, key string) error {
	entries, err := configurationIn(module.Dir)
	if err != nil {
		return err
	} else if len(entries) == 0 {
		return fmt.Errorf("%s has no .tf files", module.Dir)
	}
	for _, entry := range entries {
		file, err := l.readFile(module.RealDir, entry)
		if err != nil {
			return err
		}
		if err := module.add(file); err != nil {
			return err
		}
	}
	for _, call := range module.Blocks {
		if call.Kind != Call {
			continue
		}
		if call.Callee, err = l.loadCallee(call, strings.TrimPrefix(key+"."+call.Name, ".")); err != nil {
			return fmt.Errorf("%s:%d: module %q: %w", call.File.Path, call.Line, call.Name, err)
		}
	}
	return nil
}

func (l *loader) readFile(dir string, entry fs.DirEntry) (*File, error) {
	name, isLink := entry.Name(), !entry.Type().IsRegular()
	file := &File{Path: filepath.Join(l.shown(dir), name), RealPath: filepath.Join(dir, name)}
	err := file.read()
	if err == nil && isLink {
		file.RealPath, err = realPath(file.RealPath)
	}
	switch {
	case !l.isInside(file.RealPath):
		file.WhyNotEditable = OutsideDir
	case isLink && !l.seesAll:
		file.WhyNotEditable = Linked
	case strings.HasSuffix(name, ".json"):
		file.WhyNotEditable = "a JSON file"
	case rankOf(name) == override:
		file.WhyNotEditable = "an override file"
	case rankOf(name) == tofuOnly:
		file.WhyNotEditable = "a file that only OpenTofu reads"
	case strings.HasPrefix(string(file.Source[:min(len(file.Source), 30)]), "# Generated by Terragrunt"):
		file.WhyNotEditable = generatedFile
	}
	return file, err
}

func (l *loader) loadCallee(call *Block, key string) (*Module, error) {
	source := call.Literal("source")
	if first := call.Module.Block(call.Address()); source == "" && first != call {
		return first.Callee, nil // An override file keeps the source.
	}
	if isLocalSource(source) {
		dir, err := realPath(from(call.Module.RealDir, source))
		if isInEmptyFolder(from(call.Module.RealDir, source)) {
			return l.newModule(call.Module.RealDir, source), nil
		} else if err != nil {
			return nil, fmt.Errorf("there is no folder %s", source)
		}
		return l.load(dir, key, call.Module.Source)
	}
	if dir, listed := l.installed[key]; listed {
		if dir, err := realPath(dir); err == nil {
			return l.load(dir, key, withoutLogin(source))
		}
	}
	return l.newModule(call.Module.RealDir, withoutLogin(source)), nil
}

// isInEmptyFolder reports whether a path leads into an empty folder, which is what git leaves for a submodule that it has not fetched.
func isInEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
		return isInEmptyFolder(filepath.Dir(path))
	}
	return err == nil && len(entries) == 0
}

// finish joins the modules that the roots reach.
func (l *loader) finish(roots []*Root) *Config {
	l.config.Roots = roots
	for _, root := range roots {
		root.Module.TopOf = append(root.Module.TopOf, root)
		l.reach(root, root.Module, "")
	}
	byRealPath := map[string][]*File{}
	for _, module := range l.config.Modules {
		for _, file := range module.Files {
			file.WhyNotEditable = cmp.Or(module.WhyNotEditable, file.WhyNotEditable)
			if file.WhyNotEditable == "" {
				byRealPath[file.RealPath] = append(byRealPath[file.RealPath], file)
			}
		}
		for _, block := range module.Blocks {
			block.link()
		}
	}
	for _, twins := range byRealPath {
		for _, file := range twins {
			file.twins = twins
		}
	}
	return &l.config
}

func (l *loader) reach(root *Root, module *Module, prefix string) {
	if _, reached := root.Prefixes[module]; reached {
		return
	}
	isFirst := len(module.Roots) == 0
	root.Prefixes[module], module.Roots = prefix, append(module.Roots, root)
	if isFirst {
		l.config.Modules = append(l.config.Modules, module)
	}
	for _, call := range module.Calls() {
		if isFirst {
			call.Callee.Callers = append(call.Callee.Callers, call)
		}
		l.reach(root, call.Callee, prefix+call.Address()+".")
	}
}

// Calls returns the module's module blocks.
func (m *Module) Calls() []*Block {
	return slices.DeleteFunc(slices.Clone(m.Blocks), func(block *Block) bool { return block.Kind != Call })
}

// isLocalSource reports whether a module's source is a path, which `init` does not fetch.
func isLocalSource(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return source == "." || source == ".." || strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// withoutLogin takes out the parts of a source address that can hold a password or a key.
func withoutLogin(source string) string {
	source, _, _ = strings.Cut(source, "?")
	if scheme, rest, isURL := strings.Cut(source, "://"); isURL {
		return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
	}
	return cmp.Or(source, "a computed source")
}
