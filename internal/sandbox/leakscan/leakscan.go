// Package leakscan searches what Terraform leaves behind for known values. It
// shares no code with the provider's redaction, which it is there to check.
package leakscan

import (
	"archive/zip"
	"bytes"
	"crypto/md5"  //nolint:gosec // Searched for, not relied on.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// Finding is one form of a value in one place.
type Finding struct {
	Place, Form string
}

// Forms returns, by name, each spelling of value that counts as a leak.
func Forms(value string) map[string]string {
	raw := []byte(value)
	asJSON, _ := json.Marshal(value)
	forms := map[string]string{
		"raw":            value,
		"JSON":           string(asJSON[1 : len(asJSON)-1]),
		"hex":            hex.EncodeToString(raw),
		"upper-case hex": strings.ToUpper(hex.EncodeToString(raw)),
		"Go bytes":       strings.Trim(fmt.Sprintf("%d", raw), "[]"),
		"Go literal":     strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%#v", raw), "[]byte{"), "}"),
	}
	for skip := range min(3, len(raw)) {
		// Whole groups only: the ends depend on the neighbouring bytes.
		groups := raw[skip : skip+(len(raw)-skip)/3*3]
		forms[fmt.Sprintf("base64, alignment %d", skip)] = base64.StdEncoding.EncodeToString(groups)
		forms[fmt.Sprintf("URL base64, alignment %d", skip)] = base64.URLEncoding.EncodeToString(groups)
	}
	md5Sum, sha1Sum := md5.Sum(raw), sha1.Sum(raw) //nolint:gosec // See the imports.
	sha256Sum, sha512Sum := sha256.Sum256(raw), sha512.Sum512(raw)
	for name, digest := range map[string][]byte{"MD5": md5Sum[:], "SHA-1": sha1Sum[:], "SHA-256": sha256Sum[:], "SHA-512": sha512Sum[:]} {
		forms[name] = string(digest)
		forms[name+" in hex"] = hex.EncodeToString(digest)
		forms[name+" in base64"] = base64.RawStdEncoding.EncodeToString(digest)
	}
	return forms
}

// Places is content to search, by name.
type Places map[string][]byte

// AddFile adds a file, with a saved plan's members and a state's private parts decoded.
func (p Places) AddFile(name, path string) error {
	content, err := os.ReadFile(path) //nolint:gosec // A file of the sandbox's own.
	if err != nil {
		return err
	}
	return p.add(name, content)
}

func (p Places) add(name string, content []byte) error {
	p[name] = content
	if strings.Contains(name, "tfstate") {
		p.addPrivate(name, content)
	}
	if !bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		return nil
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		reader, err := member.Open()
		if err != nil {
			return err
		}
		unzipped, err := io.ReadAll(reader)
		if err := errors.Join(err, reader.Close(), p.add(name+"/"+member.Name, unzipped)); err != nil {
			return err
		}
	}
	return nil
}

func (p Places) addPrivate(name string, content []byte) {
	var state struct {
		Resources []struct {
			Instances []struct{ Private []byte }
		}
	}
	_ = json.Unmarshal(content, &state) // An empty file has no private state.
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			// The framework encodes each of its keys once more.
			var keys map[string][]byte
			_ = json.Unmarshal(instance.Private, &keys)
			p[name+" (private)"] = slices.Concat(p[name+" (private)"], instance.Private, bytes.Join(slices.Collect(maps.Values(keys)), nil))
		}
	}
}

// Search returns where each form of the values occurs. Where a place holds only
// a piece of a value, the form is "fragment".
func (p Places) Search(values ...string) []Finding {
	index := indexFragments(values)
	partly := map[string]map[int]bool{}
	for place, content := range p {
		partly[place] = index.in(content)
	}
	var findings []Finding
	for i, value := range values {
		for form, spelling := range Forms(value) {
			for place, content := range p {
				if spelling != "" && bytes.Contains(content, []byte(spelling)) {
					findings = append(findings, Finding{place, form})
					delete(partly[place], i)
				}
			}
		}
	}
	for place, owners := range partly {
		for range owners {
			findings = append(findings, Finding{place, "fragment"})
		}
	}
	return findings
}
