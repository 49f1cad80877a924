package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// members is an object of SARIF 2.1.0, which nests too deeply for a type each.
type members = map[string]any

// writeSARIF leaves out the allowed findings, since GitHub would show a suppressed result as open.
func (r *report) writeSARIF(out io.Writer) error {
	results := []members{}
	// Braces would be read as a placeholder, and brackets before a parenthesis as a link.
	asText := strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")
	seen := map[string]int{}
	for _, f := range r.findings {
		// A fingerprint is made of printed names alone. It survives a rotation, a new reason and a moved line.
		name := f.address + "\n" + f.attribute
		if r.hasSeveralFiles {
			name += "\n" + f.file
		}
		// Masked keys, and a deposed object, can share a name.
		if seen[name]++; f.allowedBy == nil {
			sum := sha256.Sum256([]byte(name))
			fingerprint := fmt.Sprintf("%x:%d", sum[:16], seen[name])
			results = append(results, members{
				"ruleId":    f.reason,
				"level":     "error",
				"message":   members{"text": asText.Replace(r.sentence(f))},
				"locations": []members{{"physicalLocation": locationOf(f)}},
				// GitHub reads only the second name.
				"partialFingerprints": members{"place/v1": fingerprint, "primaryLocationLineHash": fingerprint},
			})
		}
	}
	run := members{
		"tool":        members{"driver": members{"name": "Mayfly audit", "rules": sarifRules()}},
		"invocations": []members{{"executionSuccessful": len(r.unread) == 0}},
		"results":     results,
	}
	const schema = "https://json.schemastore.org/sarif-2.1.0.json"
	return NewEncoder(out).Encode(members{"$schema": schema, "version": "2.1.0", "runs": []members{run}})
}

func sarifRules() (rules []members) {
	const help = "Take the way out that the message gives, and rotate any secret that was in state. " +
		`"terraform-provider-mayfly migrate" makes most such changes. To accept the finding, list it in the file that -allow names.`
	for _, why := range slices.Sorted(maps.Keys(meanings())) {
		short := "An attribute " + meanings()[why]
		full := short + ". Whoever can read the state or a saved plan, or an older copy of either, can read what is there."
		rules = append(rules, members{
			"id": why, "shortDescription": members{"text": short}, "fullDescription": members{"text": full}, "help": members{"text": help},
		})
	}
	return rules
}

// locationOf falls back on the audited file, since GitHub refuses a result that has no location.
func locationOf(f *finding) members {
	uri := url.URL{Path: fromWorkingDirectory(cmp.Or(f.line().Path, f.file))}
	if filepath.IsAbs(uri.Path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return members{"artifactLocation": members{"uri": uri.String()}, "region": members{"startLine": max(f.line().Line, 1)}}
}
