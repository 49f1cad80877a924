package secretmap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// EnvKeys renames each key as an environment variable: db/read-host becomes
// DB_READ_HOST. Two keys that would get one name are an error.
func EnvKeys[V any](values map[string]V) (map[string]V, error) {
	renamed := make(map[string]V, len(values))
	origins := make(map[string]string, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := envName(key)
		if other, taken := origins[name]; taken {
			return nil, fmt.Errorf("the keys %q and %q both become %s", other, key, name)
		}
		renamed[name], origins[name] = values[key], key
	}
	return renamed, nil
}

func envName(key string) string {
	name := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return r - 'a' + 'A'
		case 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			return r
		default:
			return '_'
		}
	}, strings.TrimLeft(key, "/"))
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}
