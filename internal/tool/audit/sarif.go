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

// These are the few parts of SARIF 2.1.0 that the report uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifRule struct {
		ID    reason    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule         reason            `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// writeSARIF leaves out the allowed findings, since GitHub would show a suppressed result as open.
func (r *report) writeSARIF(out io.Writer) error {
	run := sarifRun{Invocations: []sarifInvocation{{len(r.unread) == 0}}, Results: []sarifResult{}}
	run.Tool.Driver.Name = "Mayfly audit"
	for _, why := range slices.Sorted(maps.Keys(meanings())) {
		short := "An attribute " + meanings()[why]
		full := short + ". Whoever can read the state or a saved plan, or an older copy of either, can read what is there."
		const help = "Take the way out that the message gives, and rotate any secret that was in state. " +
			`"terraform-provider-mayfly migrate" makes most such changes. To accept the finding, list it in the file that -allow names.`
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{why, sarifText{short}, sarifText{full}, sarifText{help}})
	}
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
			run.Results = append(run.Results, sarifResult{
				Rule: f.reason, Level: "error", Message: sarifText{asText.Replace(r.sentence(f))},
				Locations: []sarifLocation{locationOf(f)},
				// GitHub reads only the second name.
				Fingerprints: map[string]string{"place/v1": fingerprint, "primaryLocationLineHash": fingerprint},
			})
		}
	}
	return NewEncoder(out).Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// locationOf falls back on the audited file, since GitHub refuses a result that has no location.
func locationOf(f *finding) (l sarifLocation) {
	uri := url.URL{Path: fromWorkingDirectory(cmp.Or(f.line().Path, f.file))}
	if filepath.IsAbs(uri.Path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	l.Physical.Artifact.URI, l.Physical.Region.Line = uri.String(), max(f.line().Line, 1)
	return l
}
