package migrate

// A Cognito identity provider moves with its details split in two. From this:
//
//	resource "aws_cognito_identity_provider" "google" {
//	  provider_details = { client_id = "shop", client_secret = var.secret }
//	}
//
// to this, with a moved block:
//
//	resource "mayfly_cognito_identity_provider" "google" {
//	  provider_details    = { client_id = "shop" }
//	  provider_details_wo = { client_secret = var.secret }
//	}

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

const details = "provider_details"

func identityProviderForm() form {
	return form{kept: []string{"user_pool_id", "provider_name", "provider_type", details, "attribute_mapping", "idp_identifiers", "region"}}
}

func isSecretDetail(key string) bool {
	return key == "client_secret" || key == "private_key"
}

type identityProvider struct {
	*candidate
	secrets   []hclsyntax.ObjectConsItem
	isIgnored bool
}

func newIdentityProvider(c *candidate) rewrite {
	p := &identityProvider{candidate: c}
	object := objectIn(c.Syntax, details)
	if object != nil {
		p.secrets = slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
			return !isSecretDetail(config.ConstantString(item.KeyExpr))
		})
	}
	if object != nil && len(p.secrets) == 0 || c.Literal("provider_type") == "SAML" {
		return nil
	}
	p.isIgnored = slices.ContainsFunc(ignoredPaths(c.Block, details), func(path []string) bool {
		return len(path) == 1 || isSecretDetail(path[1])
	})
	c.to = c.address("mayfly_cognito_identity_provider", c.Name)
	return p
}

func (p *identityProvider) check() {
	p.checkVersions()
	p.checkBody(identityProviderForm())
	p.routeLikePeer()
	if len(p.secrets) == 0 {
		p.leave(p.Line, details+" is not written as an object, so its secret cannot be told apart", "write it as an object with plain keys")
	}
	for _, item := range p.secrets {
		if showsNull(p.Module, item.ValueExpr) {
			p.leave(item.KeyExpr.Range().Start.Line, "the secret in "+details+" may be null, which a sink refuses", byHand)
		}
	}
}

func (p *identityProvider) read(_ *config.Ref, pick config.Pick) reading {
	return p.kept(pick, "user_pool_id", "provider_name", "provider_type", "region")
}

func (p *identityProvider) takes(ref *config.Ref) bool {
	return ref.In(details) && isSecretDetail(ref.Member)
}

func (p *identityProvider) edit() {
	editor := p.step.editor
	var items, pin []string
	for _, item := range p.secrets {
		// Cognito never shows a private key, so there is nothing to track.
		if config.ConstantString(item.KeyExpr) == "private_key" && !p.isIgnored {
			pin = []string{details + "_wo_version = " + p.pinFor(item.ValueExpr, p.text(item.ValueExpr))}
		}
		// A comment at the end of the line goes with the item.
		items = append(items, editor.Text(p.Block, edit.ItemRange(item))+editor.RemoveItem(p.Block, edit.ItemRange(item)))
	}
	editor.AddLines(p.Block, p.Syntax, argument(p.Syntax, details), slices.Concat([]string{details + "_wo = {"}, items, []string{"}"}, pin)...)
	p.moveResource(identityProviderForm(), func(path []string) string {
		if path[0] != details || len(path) > 1 && !isSecretDetail(path[1]) {
			return ""
		} else if len(path) > 1 {
			return details + "_wo"
		}
		return details + ", " + details + "_wo"
	})
}
