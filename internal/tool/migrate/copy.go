package migrate

// A copy is a resource that is given a secret and stores it. It moves to the sink for the same object. From this:
//
//	resource "aws_ssm_parameter" "url" {
//	  name  = "/shop/url"
//	  value = local.url
//	}
//
// to this, with a moved block:
//
//	resource "mayfly_ssm_parameter" "url" {
//	  name     = "/shop/url"
//	  value_wo = local.url
//	}
//
// The sink tracks its value. One that was under ignore_changes stays so, and its uses read the live value.

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

type copyType struct {
	to string
	// values are the arguments that become write-only. The ephemeral resource of the sink's type gives the first.
	values []string
	form   form
	// attributes are those that the sink gives too.
	attributes []string
	// reader pairs the arguments of that ephemeral resource with the sink's attributes.
	reader [][2]string
}

func copyTypeOf(kind string) *copyType {
	switch kind {
	case "aws_ssm_parameter":
		return &copyType{
			to: "mayfly_ssm_parameter", values: []string{"value"},
			// The peer's overwrite concerns a create, but ours would let the move replace the live value.
			form: form{needless: []string{"overwrite"}, kept: []string{
				"value", "name", "type", "description", "key_id", "tier", "data_type", "allowed_pattern", "tags", "region",
			}},
			attributes: []string{"id", "arn", "name", "type", "version", "region"},
			reader:     [][2]string{{"name", "name"}, {"wait_for", "version"}},
		}
	case "aws_secretsmanager_secret_version":
		return &copyType{
			to: versionType, values: []string{"secret_string", "secret_binary"},
			form:       form{kept: []string{"secret_string", "secret_binary", "secret_id", "region"}},
			attributes: []string{"id", "arn", "secret_id", "version_id", "region"},
			reader:     [][2]string{{"secret_id", "secret_id"}, {"wait_for", "version_id"}},
		}
	case "kubernetes_secret", "kubernetes_secret_v1":
		return &copyType{
			to: "mayfly_kubernetes_secret", values: []string{"data", "binary_data"},
			form: form{needless: []string{"timeouts"}, kept: []string{
				"data", "binary_data", "type", "immutable", "wait_for_service_account_token",
				"metadata.name", "metadata.generate_name", "metadata.namespace", "metadata.labels", "metadata.annotations",
			}},
			attributes: []string{"id", "type", "metadata.name", "metadata.namespace", "metadata.uid"},
			reader:     [][2]string{{"name", "metadata[0].name"}, {"namespace", "metadata[0].namespace"}, {"wait_for", "revision"}},
		}
	case "kubernetes_secret_v1_data":
		return &copyType{
			to: "mayfly_kubernetes_secret_data", values: []string{"data"},
			form:       form{needless: []string{"force", "field_manager"}, kept: []string{"data", "metadata.name", "metadata.namespace"}},
			attributes: []string{"metadata.name", "metadata.namespace"},
		}
	}
	return nil
}

type secretCopy struct {
	*candidate
	kind *copyType
	// given are the values that the block sets.
	given []string
	// isSuperseded says that something else writes later versions of the secret.
	isSuperseded bool
	readBack     readBack
	reader       reader
}

func newCopy(c *candidate) rewrite {
	p := &secretCopy{candidate: c, kind: copyTypeOf(c.Type)}
	p.given = slices.DeleteFunc(slices.Clone(p.kind.values), func(name string) bool { return !isSet(c.Block, name) })
	// A Secret's state has the keys that others write, so it holds a secret with no argument for one.
	isWriteOnlyAlready := slices.ContainsFunc(p.kind.values, func(name string) bool { return c.Has(name + "_wo") })
	if len(p.given) == 0 && (!p.isKeyed() || isWriteOnlyAlready) {
		return nil
	}
	if compact(argumentText(c.Block, "version_stages")) == `["AWSCURRENT"]` {
		p.kind.form.needless = []string{"version_stages"}
	}
	c.to = c.address(p.kind.to, c.Name)
	return p
}

func (p *secretCopy) isKeyed() bool {
	return p.kind.values[0] == "data"
}

func (p *secretCopy) isIgnored() bool {
	return slices.ContainsFunc(p.kind.values, func(name string) bool {
		return ignores(p.Block, name) && (len(p.given) == 0 || slices.Contains(p.given, name))
	})
}

func (p *secretCopy) needsPin() bool {
	return p.isSuperseded && !p.isIgnored()
}

func (p *secretCopy) check() {
	p.checkVersions()
	p.checkBody(p.kind.form)
	p.routeLikePeer()
	for _, name := range p.kind.values {
		if slices.ContainsFunc(ignoredPaths(p.Block, name), func(path []string) bool { return len(path) > 1 }) {
			p.leave(p.Line, "ignore_changes covers only a part of "+name,
				"put all of it there; or take the keys that others write out of both, run migrate, and list them in release_keys before you apply")
		} else if value := p.valueOf(name); !p.isIgnored() && isMadeFrom(p.Module, value, differsOnEachCall) {
			p.leave(value.Range().Start.Line, differsEachRun, pinByHand)
		}
	}
	if len(p.given) == 0 && !p.isIgnored() && p.Literal("type") != "kubernetes.io/service-account-token" {
		p.leave(p.Line, "the Secret declares no data, so something else fills it", "add lifecycle { ignore_changes = [data] } to it")
	}
	if (p.Is("overwrite") || p.Is("force")) && !p.isIgnored() {
		p.remark = " Once every workspace has applied, add overwrite = true if a new one may find another value there."
	}
	p.isSuperseded = p.kind.to == versionType && p.isRotatedElsewhere()
	if p.movesWithNoUpdate() {
		p.updates = nil
	}
}

const (
	differsEachRun = "the value differs on every run, so its move could never find it unchanged"
	pinByHand      = "put it under ignore_changes, or " + byHand + ", with overwrite = true"
)

// receive hears of each candidate whose value reaches the copy.
func (p *secretCopy) receive(source *candidate) {
	if r, ok := source.rewrite.(*read); ok && r.kind.isMinted && !p.isIgnored() {
		p.leaveAt(source.Place(), differsEachRun, pinByHand)
	}
}

func (p *secretCopy) read(use *config.Ref, pick config.Pick) reading {
	name := pick.Path[0]
	if name == "secret_arn" {
		return reading{address: p.to, accessor: ".arn"}
	}
	isValue := slices.Contains(p.kind.values, name)
	// A Secret may have keys that the block does not declare.
	_, isObject := p.valueOf(name).(*hclsyntax.ObjectConsExpr)
	if isValue && (!p.isKeyed() || isObject && p.Literal("type") != "kubernetes.io/service-account-token") {
		if r := p.readBack.read(p.candidate, use, name); r.address != "" {
			return r
		}
	}
	if why, wayOut := p.versionRefusal(use, name); why != "" {
		return reading{why: why, wayOut: wayOut}
	} else if name != p.kind.values[0] || p.kind.reader == nil {
		return p.kept(pick, p.kind.attributes...)
	}
	return p.reader.read(p.candidate, p.kind.to, p.Name, "")
}

func (p *secretCopy) valueOf(name string) hclsyntax.Expression {
	if value := argument(p.Syntax, name); value != nil {
		return value.Expr
	}
	return nil
}

func (p *secretCopy) takes(ref *config.Ref) bool {
	return slices.ContainsFunc(p.kind.values, ref.In)
}

func (p *secretCopy) edit() {
	p.readBack.edit(p.candidate)
	if p.needsPin() {
		name := p.given[0]
		p.step.editor.AddLines(p.Block, p.Syntax, argument(p.Syntax, name), name+"_wo_version = "+p.pinFor(p.valueOf(name), p.expression(name)))
	}
	for _, name := range p.kind.values {
		if value := p.Argument(name); value != nil {
			p.step.editor.Replace(p.Block, value.NameRange, name+"_wo")
		}
	}
	if p.isIgnored() && len(p.given) == 0 && !p.Has("data") {
		p.addLines("data_wo = {}")
	}
	p.moveResource(p.kind.form, func(path []string) string {
		if slices.Contains(p.kind.values, path[0]) {
			return path[0] + "_wo"
		}
		return ""
	})
	p.reader.add(p.candidate, p.kind.reader...)
}
