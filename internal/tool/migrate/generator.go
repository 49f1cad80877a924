package migrate

// A generated value exists only in state, so its move carries it into a new secret. From this:
//
//	resource "random_password" "db" { length = 32 }
//
// to this, with every use reading the last block:
//
//	ephemeral "random_password" "db" { length = 32 }
//
//	resource "aws_secretsmanager_secret" "db_password" { name_prefix = "shop-db-password-" }
//
//	resource "mayfly_secretsmanager_secret_data" "db_password" {
//	  secret_id        = aws_secretsmanager_secret.db_password.arn
//	  data_wo          = { password = ephemeral.random_password.db.result }
//	  data_wo_revision = 1
//	  keep_existing    = true
//	}
//
//	moved {
//	  from = random_password.db
//	  to   = mayfly_secretsmanager_secret_data.db_password
//	}
//
//	ephemeral "mayfly_secretsmanager_secret_version" "db_password" { … }

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

type generatorType struct {
	// to is the ephemeral resource that makes later values, and since its first release.
	to    string
	since release
	form  form
	// renamed has the arguments that the ephemeral resource knows by another name.
	renamed map[string]string
	// members are what can be stored. The first always is, and the others if they are used.
	members []member
	// mayBeAName says that the type is also used for names, which are no secret.
	mayBeAName bool
}

// member is a key of the new secret.
type member struct {
	key string
	// attributes are the old resource's that have this value. The first is the one that is carried.
	attributes []string
	// value makes it from the ephemeral resource, which %s stands for.
	value    string
	isPublic bool
}

// sameName is a member whose name is the same everywhere.
func sameName(name string, isPublic bool) member {
	return member{name, []string{name}, "%s." + name, isPublic}
}

func generatorTypeOf(kind string) *generatorType {
	password := func(members ...member) *generatorType {
		return &generatorType{
			to: "random_password", since: release{"hashicorp/random", "3.7.0"}, members: members, renamed: map[string]string{"number": "numeric"},
			form: form{needless: []string{"keepers"}, kept: []string{
				"length", "lower", "upper", "number", "numeric", "special", "override_special", "min_lower", "min_upper", "min_numeric", "min_special",
			}},
			mayBeAName: kind == "random_string",
		}
	}
	bytes := func(members ...member) *generatorType {
		return &generatorType{
			to: "random_bytes", since: release{"hashicorp/random", "3.9.0"}, members: members, renamed: map[string]string{"byte_length": "length"},
			form: form{needless: []string{"keepers"}, kept: []string{"length", "byte_length"}}, mayBeAName: kind == "random_id",
		}
	}
	switch kind {
	case "random_password":
		return password(member{"password", []string{"result"}, "%s.result", false}, sameName("bcrypt_hash", false))
	case "random_string":
		return password(member{"result", []string{"result", "id"}, "%s.result", false})
	case "random_bytes":
		return bytes(sameName("base64", false), sameName("hex", false))
	case "random_id":
		return bytes(sameName("hex", false), member{"b64_std", []string{"b64_std"}, "%s.base64", false},
			member{"b64_url", []string{"b64_url", "id"}, `replace(replace(trim(%s.base64, "="), "+", "-"), "/", "_")`, false})
	case "tls_private_key":
		return &generatorType{
			to: "tls_private_key", since: release{"hashicorp/tls", "4.1.0"}, form: form{kept: []string{"algorithm", "ecdsa_curve", "rsa_bits"}},
			members: []member{
				sameName("private_key_pem", false), sameName("private_key_openssh", false), sameName("private_key_pem_pkcs8", false),
				sameName("public_key_pem", true), sameName("public_key_openssh", true),
				sameName("public_key_fingerprint_md5", true), sameName("public_key_fingerprint_sha256", true),
			},
		}
	}
	return nil
}

type generator struct {
	*candidate
	*generatorType
	name, ephemeral string
	isUsed          map[string]bool
	reader          reader
}

func newGenerator(c *candidate) rewrite {
	g := &generator{candidate: c, generatorType: generatorTypeOf(c.Type), isUsed: map[string]bool{}}
	if g.mayBeAName && !c.isUsedAsSecret() {
		return nil
	}
	g.name = c.storeName(c.Type[strings.LastIndex(c.Type, "_")+1:])
	c.to, g.ephemeral = sinkType+"."+g.name, c.address("ephemeral."+g.generatorType.to, c.Name)
	c.unknownAtPlan = true
	return g
}

func (g *generator) check() {
	g.checkVersions(g.since)
	g.checkBody(g.form)
	g.routeToStore()
	if slices.ContainsFunc(ignoredPaths(g.Block, "keepers"), func(path []string) bool { return len(path) > 1 }) {
		g.leave(g.Line, "ignore_changes covers only a part of keepers", "take that part out of both")
	}
}

func (g *generator) read(_ *config.Ref, pick config.Pick) reading {
	at := slices.IndexFunc(g.members, func(m member) bool { return slices.Contains(m.attributes, pick.Path[0]) })
	if at < 0 {
		return g.kept(pick)
	}
	m := g.members[at]
	// OpenSSH has no form for the default curve, so hashicorp/tls leaves those attributes empty.
	isOnDefaultCurve := g.Literal("algorithm") == "ECDSA" && (!g.Has("ecdsa_curve") || g.Literal("ecdsa_curve") == "P224")
	if isOnDefaultCurve && matchesAny(m.key, "*_openssh", "*_fingerprint_*") {
		return reading{}
	}
	if g.isUsed[m.key] = true; m.isPublic {
		return reading{address: g.candidate.to, accessor: ".plain." + m.key}
	}
	return g.reader.read(g.candidate, versionType, g.name, ".values."+m.key)
}

// Keepers that are ignored are dropped, so they may be given anything.
func (g *generator) takes(ref *config.Ref) bool {
	return ref.In("keepers") && ignores(g.Block, "keepers")
}

func (g *generator) edit() {
	pin := "1"
	if g.Argument("keepers") != nil && !ignores(g.Block, "keepers") { // A caller out of sight may set what is null in every call here.
		keepers := g.expression("keepers")
		if objectIn(g.Syntax, "keepers") == nil {
			keepers = "merge({}, " + keepers + ")"
		}
		// Keepers are a map of strings, so neither 1 for "1" nor {} for null may rotate the value.
		pin = "jsonencode({ for key, value in " + keepers + " : key => tostring(value) if value != null })"
	}
	g.retype(g.ephemeral)
	g.editBody(g.form)
	for from, to := range g.renamed {
		if value := g.Argument(from); value != nil && g.Has(to) {
			g.step.editor.Remove(g.Block, value.Range)
		} else if value != nil {
			g.step.editor.Replace(g.Block, value.NameRange, to)
		}
	}
	if lifecycle := g.Nested("lifecycle"); lifecycle != nil {
		// Only the conditions mean anything on an ephemeral resource.
		for _, value := range lifecycle.Body.Attributes {
			g.step.editor.Remove(g.Block, value.SrcRange)
		}
		if len(lifecycle.Body.Blocks)+len(g.preconditions) == 0 {
			g.step.editor.Remove(g.Block, lifecycle.Range())
		}
	}
	g.editLifecycle(keepEntry)

	g.step.providers.need(g.route)
	secret := g.addSecret(g.name, "The value of "+g.Address())
	g.addAlike(g.candidate.to, g.route.argument(), append([]string{secret}, g.content()...),
		[]string{"# The stored value is kept until this pin changes.", "data_wo_revision = " + pin, "keep_existing = true"})
	g.addBlock(movedBlock(g.Address(), g.candidate.to))
	g.reader.addForSecret(g.candidate)
}

// content returns the sink's arguments that say what it stores.
func (g *generator) content() []string {
	var values, moved, plain []string
	for i, m := range g.members {
		if i > 0 && !g.isUsed[m.key] {
			continue
		}
		values = append(values, m.key+" = "+fmt.Sprintf(m.value, g.ephemeral+ownKey(g.Block)))
		if m.key != m.attributes[0] {
			moved = append(moved, m.key+" = "+quote(m.attributes[0]))
		}
		if m.isPublic {
			plain = append(plain, quote(m.key))
		}
	}
	lines := []string{blockText("data_wo =", values)}
	if len(moved) > 0 && len(values) > 1 {
		lines = append(lines, "moved_values = { "+strings.Join(moved, ", ")+" }")
	}
	if len(plain) > 0 {
		lines = append(lines, "plain_keys = ["+strings.Join(plain, ", ")+"]")
	}
	return lines
}
