package migrate

// A data source that reads a secret becomes the ephemeral resource of the same name. From this:
//
//	data "aws_ssm_parameter" "key" { name = "/shop/key" }
//
// to this:
//
//	ephemeral "mayfly_ssm_parameter" "key" { name = "/shop/key" }
//
// The uses of its ARN or its name read this block, which takes its place if there are no others:
//
//	data "mayfly_revision" "key" { parameter_name = "/shop/key" }

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

type readType struct {
	to   string
	form form
	// attributes are those that the ephemeral resource gives.
	attributes []string
	// object is the argument that names what is read, and asData its name in Mayfly's data sources.
	object, asData string
	// metadata has the attribute of mayfly_revision for each that it gives too.
	metadata map[string]string
	// isMinted says that each read gives another value.
	isMinted bool
}

func readTypeOf(kind string) *readType {
	keeps := func(names ...string) form { return form{kept: append(names, "region")} }
	to := "mayfly_" + strings.TrimPrefix(kind, "data.aws_")
	switch kind {
	case "data.aws_ssm_parameter":
		return &readType{
			to: to, form: keeps("name", "with_decryption"), attributes: []string{"value", "arn", "name", "type", "version", "region"},
			object: "name", asData: "parameter_name", metadata: map[string]string{"arn": "arn", "name": "name", "id": "name"},
		}
	case "data.aws_secretsmanager_secret_version":
		return &readType{
			to: to, form: keeps("secret_id", "version_id", "version_stage"),
			attributes: []string{"secret_string", "version_id", "version_stages", "region"}, object: "secret_id", asData: "secret_id",
			metadata: map[string]string{"arn": "arn", "secret_arn": "arn", "secret_id": "secret_id", "version_id": "version"},
		}
	case "data.kubernetes_secret", "data.kubernetes_secret_v1":
		return &readType{
			to: "mayfly_kubernetes_secret", form: form{kept: []string{"metadata.name", "metadata.namespace"}}, attributes: []string{"data", "type"},
		}
	case "data.aws_kms_secrets":
		return &readType{to: to, attributes: []string{"plaintext", "region"}, form: keeps(
			"secret.name", "secret.payload", "secret.context", "secret.encryption_algorithm", "secret.grant_tokens", "secret.key_id")}
	case "data.aws_cognito_user_pool_client":
		return &readType{
			to: to, form: keeps("user_pool_id", "client_id"), attributes: []string{"client_secret", "name", "user_pool_id", "client_id"},
		}
	case "data.aws_eks_cluster_auth":
		return &readType{to: to, form: keeps("name"), attributes: []string{"token", "name", "region"}, isMinted: true}
	case "data.aws_ecr_authorization_token":
		return &readType{
			to: to, form: keeps(), attributes: []string{"password", "authorization_token", "user_name", "proxy_endpoint"}, isMinted: true,
		}
	case "data.aws_ecrpublic_authorization_token":
		return &readType{to: to, form: keeps(), attributes: []string{"password", "authorization_token", "user_name"}, isMinted: true}
	}
	return nil
}

type read struct {
	*candidate
	kind *readType
	// isEphemeral is false if nothing reads the secret, so that the block becomes a mayfly_revision.
	isEphemeral bool
	// revision is the address of the mayfly_revision, once something needs one.
	revision string
	plain    plainMembers
}

func newRead(c *candidate) rewrite {
	if isPublicParameter(c.Block) {
		return nil
	}
	r := &read{candidate: c, kind: readTypeOf(kindOf(c.Block))}
	if !r.readsCurrent() {
		delete(r.kind.metadata, "version_id")
	}
	if r.kind.asData == "parameter_name" && !r.namesPlainParameter() {
		r.kind.asData, r.kind.metadata = "", nil
	}
	r.isEphemeral = r.kind.metadata == nil || slices.ContainsFunc(c.Uses, r.needsSecret)
	if r.isEphemeral {
		c.to = c.address("ephemeral."+r.kind.to, c.Name)
	} else {
		c.to = r.revisionAddress()
	}
	return r
}

// isPublicParameter reports whether a data source reads what AWS publishes to everyone, such as the ID of an image.
func isPublicParameter(block *config.Block) bool {
	isPublic := func(o config.Origin) bool {
		if template, ok := o.Expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
			return strings.HasPrefix(config.ConstantString(template.Parts[0]), "/aws/service/")
		}
		return false
	}
	return strings.HasPrefix(block.Type, "aws_ssm_") && slices.ContainsFunc([]string{"name", "path"}, func(name string) bool {
		return block.Argument(name) != nil && block.Module.Always(block.Argument(name).Expr, isPublic)
	})
}

// namesPlainParameter reports whether the code shows nothing in the name that mayfly_revision would refuse:
// an ARN, a version, a label, or a reference to Secrets Manager.
func (r *read) namesPlainParameter() bool {
	return r.Argument("name") != nil && !isMadeFrom(r.Module, r.Argument("name").Expr, func(node hclsyntax.Expression) bool {
		if text, ok := node.(*hclsyntax.LiteralValueExpr); ok {
			return matchesAny(config.ConstantString(text), "*:*", "/aws/reference/*")
		}
		return matchesAny(strings.Join(config.Names(node), "."), "*arn")
	})
}

func (r *read) readsCurrent() bool {
	return !isSet(r.Block, "version_id") && (!isSet(r.Block, "version_stage") || r.Literal("version_stage") == "AWSCURRENT")
}

func (r *read) needsSecret(use *config.Ref) bool {
	return slices.ContainsFunc(use.Picks, func(pick config.Pick) bool { return r.kind.metadata[pick.Path[0]] == "" })
}

func (r *read) revisionAddress() string {
	if r.revision == "" {
		r.revision = r.address("data.mayfly_revision", r.Name)
	}
	return r.revision
}

func (r *read) check() {
	r.checkVersions()
	r.checkBody(r.kind.form)
	r.routeLikePeer()
	if dynamic := r.Nested("dynamic"); dynamic != nil && r.kind.form.keeps("metadata") {
		r.leave(dynamic.TypeRange.Start.Line, "the data source's metadata is a dynamic block", "write it as a plain block")
	}
	if r.kind.object != "" && !r.Has(r.kind.object) {
		r.leave(r.Line, "the block lacks its "+r.kind.object, "add it")
	}
	if r.isEphemeral {
		r.checkOrder()
	}
}

func (r *read) read(use *config.Ref, pick config.Pick) reading {
	name := pick.Path[0]
	switch {
	case use.In("depends_on"):
		return reading{address: r.to}
	case r.kind.metadata != nil && !r.needsSecret(use) && name == "":
		return reading{address: r.revisionAddress()}
	case r.kind.metadata != nil && !r.needsSecret(use):
		return reading{address: r.revisionAddress(), accessor: "." + r.kind.metadata[name]}
	case name == "" || slices.Contains(r.kind.attributes, name) || r.kind.metadata[name] == name:
		return reading{address: r.to, ephemeral: true}
	}
	return reading{}
}

// An ephemeral resource takes ephemeral arguments, unless a data source has to be given them too.
func (r *read) takes(ref *config.Ref) bool {
	return r.isEphemeral && r.revision == "" && r.plain.address == "" && r.kind.form.keeps(strings.Join(ref.Argument, "."))
}

func (r *read) edit() {
	editor := r.step.editor
	r.plain.edit(r)
	if r.isEphemeral && r.revision != "" {
		r.addDataSource(r.revision)
	}
	r.retype(r.to)
	r.useMayfly()
	if !r.isEphemeral {
		editor.Replace(r.Block, r.Argument(r.kind.object).NameRange, r.kind.asData)
		r.editBody(form{kept: []string{r.kind.object, "region"}, needless: r.kind.form.kept})
		return
	}
	r.editBody(r.kind.form)
	r.editLifecycle(keepEntry)
	if metadata := r.Nested("metadata"); metadata != nil {
		// Ours takes these arguments at the top level. The peer gives null for a Secret that is missing.
		inside := hcl.Range{Start: metadata.OpenBraceRange.End, End: metadata.CloseBraceRange.Start}
		editor.Replace(r.Block, metadata.Range(), strings.TrimSpace(editor.Text(r.Block, inside)))
		editor.AddLines(r.Block, r.Syntax, nil, "allow_missing = true")
	}
	if awaited := r.awaited(); awaited != "" {
		r.addLines("wait_for = " + awaited)
	}
}

// addDataSource adds one of Mayfly's, for the same secret or parameter.
func (r *read) addDataSource(address string, more ...string) {
	lines := slices.Concat([]string{r.kind.asData + " = " + r.expression(r.kind.object)}, r.copyOf("region"), more)
	r.addAlike(address, r.route.argument(), lines, r.copyOf("depends_on"))
}
