package migrate

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// settingNames sorts the arguments and the nested blocks of a peer's provider block. One that is in no list is an obstacle.
type settingNames struct {
	// deciding settings choose the account, the region or the cluster. They are copied, as the others are.
	deciding, others []string
	// needless settings concern nothing that Mayfly does.
	needless []string
}

func settingsOf(p peer) settingNames {
	if p == kubernetes {
		return settingNames{
			deciding: []string{"host", "config_path", "config_paths", "config_context", "config_context_cluster"},
			others: []string{
				"token", "client_certificate", "client_key", "cluster_ca_certificate", "config_context_auth_info",
				"insecure", "proxy_url", "tls_server_name", "exec",
			},
			needless: []string{"alias", "version", "ignore_annotations", "ignore_labels", "experiments", "load_config_file"},
		}
	}
	return settingNames{
		deciding: []string{"region", "profile", "access_key", "assume_role", "assume_role_with_web_identity"},
		others: []string{
			"secret_key", "token", "shared_config_files", "shared_credentials_files", "allowed_account_ids", "forbidden_account_ids",
			"endpoints", "custom_ca_bundle", "use_fips_endpoint", "use_dualstack_endpoint", "max_retries", "retry_mode", "sts_region",
			"insecure", "http_proxy", "https_proxy", "no_proxy", "default_tags", "ignore_tags", "user_agent",
			"ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode",
			"skip_credentials_validation", "skip_metadata_api_check", "skip_region_validation", "skip_requesting_account_id",
		},
		needless: []string{
			"alias", "version", "s3_use_path_style", "s3_us_east_1_regional_endpoint", "token_bucket_rate_limiter_capacity",
			"tag_policy_compliance", "s3_force_path_style", "skip_get_ec2_platforms",
		},
	}
}

// endpointNames are the services that Mayfly calls.
func endpointNames() []string {
	return []string{"secretsmanager", "ssm", "kms", "lambda", "cognitoidentity", "cognitoidp", "eks", "sts", "ecr", "ecrpublic", "iam"}
}

// setting is an argument or a nested block.
type setting struct {
	name  string
	value *hclsyntax.Attribute
	block *hclsyntax.Block
}

func settingsIn(body *hclsyntax.Body) []setting {
	var all []setting
	for _, value := range config.Arguments(body) {
		all = append(all, setting{name: value.Name, value: value})
	}
	for _, block := range body.Blocks {
		name, _ := config.Nested(block)
		all = append(all, setting{name: name, block: block})
	}
	return all
}

// wanted returns the peer's settings that Mayfly's provider block needs too.
func (e end) wanted() []setting {
	if e.theirs == nil || e.theirs.Syntax == nil {
		return nil
	}
	needless := settingsOf(e.peer).needless
	return slices.DeleteFunc(settingsIn(e.theirs.Syntax.Body), func(s setting) bool { return slices.Contains(needless, s.name) })
}

// present returns Mayfly's provider block, if there is one, and what it already says about the peer's side.
func (e end) present() (*config.Block, []setting) {
	ours := e.provider(e.reference())
	if ours == nil || ours.Syntax == nil {
		return ours, nil
	}
	all := settingsIn(ours.Syntax.Body)
	if e.peer == aws {
		return ours, slices.DeleteFunc(all, func(s setting) bool { return matchesAny(s.name, "alias", "timeout", "kubernetes") })
	}
	if at := slices.IndexFunc(all, func(s setting) bool { return s.name == "kubernetes" && s.block != nil }); at >= 0 {
		_, body := config.Nested(all[at].block)
		return ours, append(settingsIn(body), all[at])
	}
	return ours, nil
}

// lacking returns the settings to copy. A block that has its own gets only those without which a moved object's tags would change.
func (e end) lacking() []setting {
	_, present := e.present()
	return slices.DeleteFunc(e.wanted(), func(s setting) bool {
		isPresent := slices.ContainsFunc(present, func(own setting) bool { return own.name == s.name })
		return isPresent || len(present) > 0 && !matchesAny(s.name, "default_tags", "ignore_tags")
	})
}

// check makes sure that Mayfly can be given the peer's settings here, or has them already.
func (e end) check() []obstacle {
	ours, present := e.present()
	if e.theirs == nil && e.unit != nil && len(e.unit.Unread) > 0 {
		if ours != nil || e.unit.Generators[providerName] != nil {
			return nil
		}
		return []obstacle{{"Terragrunt may generate the settings of " + string(e.peer) + ", from text that only it can work out",
			fmt.Sprintf(`beside that block add generate %q, with path = "mayfly_provider_override.tf". Its contents must have `+
				"provider %[1]q with the same settings, for each alias too, and %[1]s = { source = %q } in required_providers",
				providerName, providerSource), e.unit.Unread[0].Place()}}
	}
	wanted, lacking, names := e.wanted(), e.lacking(), settingsOf(e.peer)
	isEditable := ours == nil || whyNotEditable(ours) == "" && len(ours.Twins()) <= 1
	leave := func(block *config.Block, why string) []obstacle {
		return []obstacle{{why, byHand + ", with a configuration of Mayfly for the same account or cluster", block.Place()}}
	}
	switch {
	case e.theirs == nil && e.of(e.peer) != "" && !e.isPassedIn():
		return []obstacle{{"no provider block for " + e.peerReference() + " is in sight", byHand, config.Place{Path: e.module.Dir}}}
	case e.theirs != nil && (e.theirs.Syntax == nil || e.theirs.Overridden):
		return leave(e.theirs, "the provider block is in JSON, or another file overrides it")
	case slices.ContainsFunc(present, func(s setting) bool { return s.name == "eks" }):
		return nil
	case len(present) > 0 && !maps.Equal(inputsOf(ours, present, names.deciding), inputsOf(e.theirs, wanted, names.deciding)):
		return leave(ours, "Mayfly's provider block may reach another account, region or cluster than that of "+string(e.peer))
	case len(lacking) == 0:
		return nil
	case len(present) > 0 && (!isEditable || ours.File.Generator != nil || usesDefaultMayfly(e.theirs)):
		return []obstacle{{"Mayfly's provider block lacks the " + lacking[0].name + " of aws", "add them to it", ours.Place()}}
	case len(present) > 0:
		return nil
	case !isEditable:
		return leave(ours, "Mayfly's provider block lacks the settings of "+string(e.peer)+", and cannot be edited")
	case e.theirs.File.Generator != nil && whyNotEditable(e.theirs.File.Generator) != "":
		generator := e.theirs.File.Generator
		return []obstacle{{"the provider is generated " + whyNotEditable(generator), wayOutOfFile(generator), generator.Place()}}
	case e.theirs.File.Generator != nil && !e.suitsEveryUnit():
		return leave(e.theirs, "the units that share the provider's generate block get different text, or one configures Mayfly itself")
	case e.only == "" && usesDefaultMayfly(e.theirs):
		return []obstacle{{"the provider's settings come from Mayfly, which cannot take its own from itself",
			`add provider "mayfly" with alias = "aws_only" and the settings of aws, and name it in the blocks that they come from`,
			e.theirs.Place()}}
	case e.alias() == "" && len(inputsOf(e.theirs, wanted, names.deciding)) > 0 && usesMayfly(e.module, e.peer):
		return leave(e.theirs, "other blocks use Mayfly with no settings, and those of "+string(e.peer)+" could point them elsewhere")
	}
	for _, s := range wanted {
		if !matchesAny(s.name, slices.Concat(names.deciding, names.others, []string{config.Placeholder + "*"})...) {
			return leave(e.theirs, "the provider block has "+s.name+", which Mayfly's does not take")
		}
	}
	return nil
}

// suitsEveryUnit reports whether a block beside the peer's generate block is right for all the units that would get it.
func (e end) suitsEveryUnit() bool {
	generator := e.theirs.File.Generator
	return !generator.SkippedSomewhere && !slices.ContainsFunc(generator.Generated, func(file *config.File) bool {
		own := file.Module.Block("provider." + e.reference())
		return !bytes.Equal(file.Source, e.theirs.File.Source) && file.Path == e.theirs.File.Path || own != nil && own.File.Generator == nil
	})
}

// isPassedIn reports whether a module with no caller in sight declares that its callers pass it the alias.
func (r route) isPassedIn() bool {
	settings := requirements(r.module)
	return settings != nil && slices.Contains(declaredAliases(settings, string(r.peer)), r.peerReference())
}

func usesDefaultMayfly(provider *config.Block) bool {
	for block := range config.Dependencies(provider.Refs) {
		if isMayflys(block) && !block.Has("provider") {
			return true
		}
	}
	return false
}

// inputsOf returns the references and the strings that the named settings are made from, whatever filters they pass through.
func inputsOf(provider *config.Block, settings []setting, names []string) map[string]bool {
	inputs := map[string]bool{}
	for _, s := range settings {
		var node hclsyntax.Node = s.block
		if s.value != nil {
			node = s.value
		}
		_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
			text := ""
			if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && reference.Traversal.RootName() != s.name {
				text = provider.File.Text(node.Range())
			} else if literal, ok := node.(*hclsyntax.LiteralValueExpr); ok {
				text = config.ConstantString(literal)
			}
			if slices.Contains(names, s.name) && !matchesAny(text, "", "key", "value") {
				inputs[s.name+" "+text] = true
			}
			return nil
		})
	}
	return inputs
}
