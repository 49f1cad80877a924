package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// report is the result of one audit.
type report struct {
	// files were audited, and unread could not be.
	files, unread   []string
	hasSeveralFiles bool
	resources       int
	findings        []*finding
	// hasPlan is true if a file is a plan, which shows the configuration even if it has no resources.
	hasPlan bool
	// lacksMarks is true if a file has data sources whose marks OpenTofu left out.
	lacksMarks bool
}

// open returns the findings that are not allowed.
func (r *report) open() []*finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f *finding) bool { return f.allowedBy != nil })
}

func (r *report) writeJSON(out io.Writer) error {
	type entry struct {
		Address    string `json:"address"`
		Attribute  string `json:"attribute"`
		Reason     reason `json:"reason"`
		CopyOf     string `json:"copy_of"`
		Fix        string `json:"fix"`
		File       string `json:"file,omitempty"`
		CopyOfFile string `json:"copy_of_file,omitempty"`
		Path       string `json:"path,omitempty"`
		Line       int    `json:"line,omitempty"`
		Module     string `json:"module,omitempty"`
		Until      string `json:"until,omitempty"`
	}
	document := struct {
		Findings []entry `json:"findings"`
		Allowed  []entry `json:"allowed"`
		// Unread names the files that could not be read. It is left out if there are none, as in every run that exits 0 or 2.
		Unread []string `json:"unread,omitempty"`
	}{[]entry{}, []entry{}, r.unread}
	for _, f := range r.findings {
		e := entry{
			Address: f.address, Attribute: f.attribute, Reason: f.reason, Fix: f.fix,
			Path: filepath.ToSlash(f.line().Path), Line: f.line().Line, Module: f.written.Source,
		}
		if r.hasSeveralFiles {
			e.File = f.file
		}
		if f.origin != nil {
			e.CopyOf = f.origin.address + "." + f.origin.attribute
			if f.origin.file != f.file {
				e.CopyOfFile = f.origin.file
			}
		}
		if f.allowedBy != nil {
			e.Until = f.allowedBy.until
			document.Allowed = append(document.Allowed, e)
		} else {
			document.Findings = append(document.Findings, e)
		}
	}
	return NewEncoder(out).Encode(document)
}

// NewEncoder returns the encoder with which the subcommands print JSON.
func NewEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder
}

// summary is the last lines of a report for people.
func (r *report) summary() (lines []string) {
	open := r.open()
	if r.lacksMarks {
		lines = append(lines, `OpenTofu stores no marks for data sources. To have them, audit what "tofu show -json" prints as well.`)
	}
	if slices.ContainsFunc(r.findings, func(f *finding) bool { return f.reason != reasonPlanned }) {
		lines = append(lines, reminder)
	}
	if len(open) > 0 {
		lines = append(lines, counted(countSecrets(open), "distinct secret")+", "+counted(countBlocks(open), "block")+" to edit.")
	}
	total := counted(len(open), "finding")
	if allowed := len(r.findings) - len(open); allowed > 0 {
		total += fmt.Sprintf(" (%d more allowed)", allowed)
	}
	lines = append(lines, total+", "+counted(r.resources, "resource")+" read.")
	if len(r.unread) > 0 {
		lines = append(lines, "This audit is not complete: "+counted(len(r.unread), "file")+" could not be read.")
	}
	return lines
}

const reminder = "Rotate any secret that was ever in state: older versions, backups and saved plans still hold it."

// countSecrets counts the values that the findings come from. All that one resource generates or carries is one secret.
func countSecrets(findings []*finding) int {
	values, instances := map[string]bool{}, map[place]bool{}
	for _, f := range findings {
		f = cmp.Or(f.origin, f)
		switch s := cmp.Or(f.twin, f).first; {
		case s.makesSecret() || s.isCarried:
			instances[s.place.instance()] = true
		case f.isSetting || f.reason == reasonLimit || f.reason == reasonHash || f.reason == reasonPlanned:
		case (f.reason == reasonShape || f.reason == reasonSuspected) && len(s.parts) > 0:
			values[s.parts[0].text] = true
		default:
			values[strings.TrimSpace(s.text)] = true
		}
	}
	return len(values) + len(instances)
}

// countBlocks goes by the configuration where it can, since one block may be behind two module calls or two files.
func countBlocks(findings []*finding) int {
	type block struct {
		file, address string
		line          int
	}
	blocks := map[block]bool{}
	for _, f := range findings {
		if f.block.Path != "" {
			blocks[block{file: f.block.Path, line: f.block.Line}] = true
		} else {
			blocks[block{file: f.file, address: statefile.BlockOf(f.address)}] = true
		}
	}
	return len(blocks)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// meanings complete a sentence that starts with a finding's address and attribute.
func meanings() map[reason]string {
	return map[reason]string{
		reasonSensitive: "is marked sensitive",
		reasonKnown:     "is known to hold a secret",
		reasonShape:     "holds a private key, a token or a login",
		reasonSuspected: "holds a value whose name says that it is secret",
		reasonCopy:      "holds a copy of a secret",
		reasonPlanned:   "will hold a secret after the apply",
		reasonLimit:     "could not be searched to its end",
		reasonHash:      "puts a hash of an ephemeral value in a saved plan",
	}
}

// sentence describes a finding by itself, for an annotation.
func (r *report) sentence(f *finding) string {
	text := f.address + " " + f.attribute + " " + meanings()[f.reason]
	if f.origin != nil {
		text += " from " + f.origin.address + " " + f.origin.attribute
	}
	if r.hasSeveralFiles && f.file != "" {
		text += " (in " + f.file + ")"
	}
	if f.written.Source != "" {
		text += ", inside the module " + f.written.Source
	}
	return text + ". Way out: " + f.fix + "."
}
