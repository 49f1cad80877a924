// Package migratetest makes configurations and states for migrate's tests and its benchmark.
package migratetest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// Secret is the value of every secret in a state that Apply writes, unless its block has a literal.
const Secret = "hunter2-in-the-state"

// Attributes are those of a resource instance, each in JSON.
type Attributes map[string]json.RawMessage

// Files are the texts of a configuration, by path.
type Files map[string]string

// Write puts the files in a folder.
func (f Files) Write(dir string) error {
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

type resource struct {
	Module    string     `json:"module,omitempty"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key        json.RawMessage `json:"index_key,omitempty"`
	Attributes Attributes      `json:"attributes"`
}

// Apply writes the terraform.tfstate that an apply in dir would leave, as far as migrate reads it.
// Whatever is repeated gets two instances. changes has further attributes, by address without keys.
func Apply(dir string, changes map[string]Attributes) error {
	configuration, err := config.Load(dir)
	if err != nil {
		return err
	}
	state, err := json.Marshal(struct {
		Version   int        `json:"version"`
		Lineage   string     `json:"lineage"`
		Resources []resource `json:"resources"`
	}{4, "test", resourcesOf(configuration.Root, "", changes)})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "terraform.tfstate"), state, 0o600)
}

func resourcesOf(module *config.Module, prefix string, changes map[string]Attributes) []resource {
	all := []resource{}
	for _, block := range module.Blocks {
		switch block.Kind {
		case config.Call:
			for _, key := range keysOf(block) {
				all = append(all, resourcesOf(block.Callee, prefix+block.Address()+strings.Replace("["+key+"].", "[]", "", 1), changes)...)
			}
		case config.Resource, config.Data:
			r := resource{Module: strings.TrimSuffix(prefix, "."), Mode: "managed", Type: block.Type, Name: block.Name}
			if block.Kind == config.Data {
				r.Mode = "data"
			}
			attributes := attributesOf(block)
			maps.Copy(attributes, changes[block.FullAddress()])
			for _, key := range keysOf(block) {
				r.Instances = append(r.Instances, instance{json.RawMessage(key), attributes})
			}
			all = append(all, r)
		default:
		}
	}
	return all
}

func keysOf(block *config.Block) []string {
	switch {
	case block.Argument("count") != nil:
		return []string{"0", "1"}
	case block.Argument("for_each") != nil:
		return []string{`"a"`, `"b"`}
	}
	return []string{""}
}

func attributesOf(block *config.Block) Attributes {
	secret := json.RawMessage(`"` + Secret + `"`)
	attributes := Attributes{"id": json.RawMessage(`"id"`), "version_id": json.RawMessage(`"v"`)}
	for _, name := range []string{"value", "secret_string", "password", "master_password", "private_key_pem"} {
		if argument := block.Argument(name); argument != nil {
			attributes[name] = valueOf(argument.Expr)
		}
	}
	for _, name := range []string{"password_wo_version", "master_password_wo_version", "data_wo_revision"} {
		if block.Argument(name) != nil {
			attributes[name] = json.RawMessage(`1`)
		}
	}
	issued := map[string]string{
		"resource random_password": "result", "resource random_bytes": "base64 hex", "resource tls_private_key": "private_key_pem",
		"resource aws_iam_access_key": "secret ses_smtp_password_v4", "data aws_ssm_parameter": "value", "data aws_eks_cluster_auth": "token",
		"data aws_secretsmanager_secret_version": "secret_string", "data kubernetes_secret_v1": "data", "data aws_kms_secrets": "plaintext",
	}
	for name := range strings.FieldsSeq(issued[string(block.Kind)+" "+block.Type]) {
		attributes[name] = secret
	}
	if block.Is("generate_secret") {
		attributes["client_secret"] = secret
	}
	for _, name := range []string{"data", "binary_data", "provider_details"} {
		if argument := block.Argument(name); argument != nil {
			entries := Attributes{}
			if object, ok := argument.Expr.(*hclsyntax.ObjectConsExpr); ok {
				for _, item := range object.Items {
					entries[config.ConstantString(item.KeyExpr)] = valueOf(item.ValueExpr)
				}
			}
			attributes[name], _ = json.Marshal(entries) // Each entry is valid.
		}
	}
	return attributes
}

func valueOf(expr hcl.Expression) json.RawMessage {
	value, _ := json.Marshal(cmp.Or(config.ConstantString(expr), Secret)) // A string always encodes.
	return value
}
