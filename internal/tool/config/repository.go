package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LoadAll reads every root module and Terragrunt unit under dir. A root is a folder that has a
// backend, a state or a file of variables, or that nothing calls. One that cannot be read is listed in Unread.
func LoadAll(dir string) (*Config, error) {
	l, err := newLoader(dir)
	if err != nil {
		return nil, err
	}
	l.seesAll = true
	var roots []*Root
	folders, isRun := l.folders()
	for _, folder := range folders {
		if root, err := l.loadRoot(folder); err == nil {
			roots = append(roots, root)
		} else if !errors.Is(err, errNoModule) {
			l.config.Unread = append(l.config.Unread, Unread{l.shown(folder), err})
		}
	}
	if len(roots)+len(l.config.Unread) == 0 {
		return nil, fmt.Errorf("there are no .tf files under %s", dir)
	}
	l.freezeWhatIsShared(roots)

	isUsed := map[*Module]bool{}
	for _, root := range roots {
		isUsed[root.Module] = isUsed[root.Module] || root.Unit != nil
		for _, call := range root.Module.Calls() {
			isUsed[call.Callee] = true
		}
	}
	return l.finish(slices.DeleteFunc(roots, func(root *Root) bool {
		return root.Unit == nil && isUsed[root.Module] && !root.Module.hasBackend() && !isRun[root.Module.RealDir]
	})), nil
}

// hasBackend reports whether the module's own files say where its state is kept.
func (m *Module) hasBackend() bool {
	return slices.ContainsFunc(m.Blocks, func(b *Block) bool {
		return b.Kind == Settings && b.File.Generator == nil && (b.Has("backend") || b.Has("cloud"))
	})
}

// folders lists those that hold a unit, or a configuration file that is not only there to be linked to.
// Each comes before the folders inside it, so that a root's installed modules are known when its own are read.
// isRun has those with a state or values for variables, in which somebody runs a CLI.
func (l *loader) folders() (all []string, isRun map[string]bool) {
	filesIn, isLinkedTo, isRun := map[string][]string{}, map[string]bool{}, map[string]bool{}
	_ = filepath.WalkDir(l.realDir, func(path string, entry fs.DirEntry, err error) error { // It records each error.
		switch {
		case err != nil:
			l.config.Unread = append(l.config.Unread, Unread{l.shown(path), err})
		case entry.IsDir() && path != l.realDir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			all = append(all, path)
		case slices.Contains([]string{".tfvars", ".tfstate"}, filepath.Ext(path)):
			isRun[filepath.Dir(path)] = true
		case rankOf(entry.Name()) != notConfiguration || entry.Name() == unitFile:
			filesIn[filepath.Dir(path)] = append(filesIn[filepath.Dir(path)], path)
			if !entry.Type().IsRegular() {
				target, _ := realPath(path) // A broken link fails when its folder is read.
				isLinkedTo[target] = true
			}
		}
		return nil
	})
	return slices.DeleteFunc(all, func(dir string) bool {
		return !slices.ContainsFunc(filesIn[dir], func(path string) bool { return !isLinkedTo[path] || isRun[dir] })
	}), isRun
}

// freezeWhatIsShared keeps every edit away from the modules and files that an unread folder may use.
func (l *loader) freezeWhatIsShared(roots []*Root) {
	sharedFiles := map[string]string{}
	for _, unread := range l.config.Unread {
		why := "what is shared with " + unread.Dir + ", which cannot be read"
		dir, _ := realPath(unread.Dir)
		files, modules := l.sharedBy(dir)
		for _, path := range files {
			sharedFiles[path] = why
		}
		for _, module := range modules {
			module.freeze(why)
		}
		for _, root := range roots {
			if errors.Is(unread.Err, errComputedSource) && root.Unit == nil && root.Module.Block("provider.aws") == nil {
				root.Module.freeze(why)
			}
		}
	}
	for _, root := range roots {
		for _, file := range root.Module.Files {
			if why, isShared := sharedFiles[file.RealPath]; isShared {
				file.WhyNotEditable = why
			}
		}
	}
}

// freezeWhatOthersCall passes over the root module itself, which its examples and tests may call.
func (l *loader) freezeWhatOthersCall(root *Root) {
	folders, _ := l.folders()
	for _, dir := range folders {
		if _, isRead := l.modules[dir]; isRead || dir == l.realDir {
			continue
		}
		_, modules := l.sharedBy(dir)
		for _, module := range modules {
			if module != root.Module {
				module.freeze(CalledElsewhere)
			}
		}
	}
	l.config.Unread = nil
}

// sharedBy returns the real paths of a folder's files, and those of the modules read so far that it may call.
func (l *loader) sharedBy(dir string) (files []string, modules []*Module) {
	entries, _ := os.ReadDir(dir) // What cannot be listed shows nothing that it shares.
	for _, entry := range entries {
		path, _ := realPath(filepath.Join(dir, entry.Name()))
		if rankOf(entry.Name()) == notConfiguration && entry.Name() != unitFile {
			continue
		}
		files = append(files, path)
		text, _ := readSource(path) // The same goes for what cannot be read.
		// The file may not parse, so any text in quotes may be a module's source.
		for piece := range strings.SplitSeq(string(text), `"`) {
			if isLocalSource(piece) {
				callee, _ := realPath(from(dir, piece))
				modules = append(modules, l.modules[callee].module)
			}
		}
	}
	return files, modules
}

func (m *Module) freeze(why string) {
	if m != nil && m.WhyNotEditable == "" {
		m.WhyNotEditable = why
		for _, call := range m.Calls() {
			call.Callee.freeze(why)
		}
	}
}
