package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// settingNames sorts the arguments and the nested blocks of a peer's provider block. One that is in no list is an obstacle.
type settingNames struct {
	// deciding settings choose the account, the region or the cluster. They are copied, as the others are.
	deciding, others string
	// needless settings concern nothing that Mayfly does.
	needless string
}

func settingsOf(p peer) settingNames {
	if p == kubernetes {
		return settingNames{
			deciding: "host config_path config_paths config_context config_context_cluster",
			others: `token client_certificate client_key cluster_ca_certificate config_context_auth_info
				insecure proxy_url tls_server_name exec`,
			needless: "alias version ignore_annotations ignore_labels experiments",
		}
	}
	return settingNames{
		deciding: "region profile access_key assume_role assume_role_with_web_identity",
		others: `secret_key token shared_config_files shared_credentials_files allowed_account_ids forbidden_account_ids endpoints
			custom_ca_bundle use_fips_endpoint use_dualstack_endpoint max_retries retry_mode sts_region insecure http_proxy https_proxy no_proxy
			default_tags ignore_tags user_agent ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode
			skip_credentials_validation skip_metadata_api_check skip_region_validation skip_requesting_account_id`,
		needless: "alias version s3_use_path_style s3_us_east_1_regional_endpoint token_bucket_rate_limiter_capacity tag_policy_compliance",
	}
}

// endpointNames are the services that Mayfly calls.
const endpointNames = "secretsmanager ssm kms lambda cognitoidentity cognitoidp eks sts ecr ecrpublic iam"

// setting is an argument or a nested block.
type setting struct {
	name, text string
	block      *hclsyntax.Block
	offset     int
}

func (p *providers) settingsIn(owner *config.Block, body *hclsyntax.Body) []setting {
	var all []setting
	for _, argument := range body.Attributes {
		all = append(all, setting{argument.Name, p.editor.text(owner, argument.SrcRange), nil, argument.SrcRange.Start.Byte})
	}
	for _, block := range body.Blocks {
		name, _ := config.Nested(block)
		all = append(all, setting{name, p.editor.text(owner, block.Range()), block, block.TypeRange.Start.Byte})
	}
	slices.SortFunc(all, func(a, b setting) int { return a.offset - b.offset })
	return all
}

// settingsToAdd returns the lines that Mayfly's provider block needs in order to reach what the peer's does.
func (p *providers) settingsToAdd(r route) ([]string, error) {
	theirs, ours := r.module.Block("provider."+dotted(string(r.peer), r.of(r.peer))), r.module.Block("provider."+r.reference())
	wanted, err := p.peerSettings(theirs, r.peer)
	if err != nil {
		return nil, err
	}
	var present []setting
	if ours != nil {
		if ours.Syntax == nil || ours.Overridden {
			return nil, fmt.Errorf("the provider block at %s is %s", lineOf(ours), whyNotEditable(ours))
		}
		present = p.ownSettings(ours, r.peer)
	}
	deciding := decidingText(wanted, r.peer)
	switch findsCluster := slices.ContainsFunc(present, func(s setting) bool { return s.name == "eks" }); {
	case len(present) > 0 && !findsCluster && decidingText(present, r.peer) != deciding:
		return nil, fmt.Errorf("the provider block at %s may reach another account, region or cluster than %s does", lineOf(ours), r.peer)
	case len(present) > 0, len(wanted) == 0:
		return nil, nil
	case ours != nil && whyNotEditable(ours) != "":
		return nil, fmt.Errorf("the provider block at %s lacks the settings of %s, and is %s", lineOf(ours), r.peer, whyNotEditable(ours))
	case dependsOnMayfly(theirs):
		return nil, fmt.Errorf("the provider block at %s takes its settings from Mayfly, which cannot take them from itself", lineOf(theirs))
	case deciding != "" && r.alias() == "" && usesMayfly(r.module, r.peer):
		return nil, fmt.Errorf("other blocks use Mayfly with no settings, and those of %s could point them elsewhere", r.peer)
	}
	var lines []string
	for _, s := range wanted {
		if s.block != nil && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, s.text)
	}
	if r.peer == kubernetes {
		return []string{blockText("kubernetes", lines)}, nil
	}
	return lines, nil
}

func dependsOnMayfly(settings *config.Block) bool {
	for block := range config.Dependencies([]*config.Block{settings}) {
		if strings.HasPrefix(block.Type, providerName+"_") && !strings.HasSuffix(argumentText(block, "provider"), "aws_only") {
			return true
		}
	}
	return false
}

func (p *providers) peerSettings(block *config.Block, of peer) ([]setting, error) {
	if block == nil {
		return nil, nil
	}
	if block.Syntax == nil || block.Overridden {
		return nil, fmt.Errorf("its provider block, at %s, is %s", lineOf(block), whyNotEditable(block))
	}
	names := settingsOf(of)
	var copied []setting
	for _, s := range p.settingsIn(block, block.Syntax.Body) {
		isDynamic := s.block != nil && s.block.Type == "dynamic"
		switch {
		case matchesAny(names.needless, s.name):
		case !matchesAny(names.deciding+" "+names.others, s.name), s.name == "endpoints" && isDynamic:
			return nil, fmt.Errorf("its provider block, at %s, has %s in a form that Mayfly's does not take", lineOf(block), s.name)
		case s.name == "endpoints" && s.block != nil:
			if lines := endpointsIn(block.File, s.block); len(lines) > 0 {
				s.text = blockText("endpoints", lines)
				copied = append(copied, s)
			}
		case s.name == "assume_role" && s.block != nil && len(s.block.Body.Attributes) == 0: // The peer ignores it.
		default:
			copied = append(copied, s)
		}
	}
	return copied, nil
}

func endpointsIn(file *config.File, endpoints *hclsyntax.Block) []string {
	var lines []string
	for _, argument := range config.Arguments(endpoints.Body) {
		name := argument.Name
		if name == "cognitoidentityprovider" && endpoints.Body.Attributes["cognitoidp"] == nil {
			name = "cognitoidp"
		}
		if matchesAny(endpointNames, name) {
			lines = append(lines, name+" = "+file.Text(argument.Expr.Range()))
		}
	}
	return lines
}

// ownSettings returns what Mayfly's provider block already says about a peer's side.
func (p *providers) ownSettings(block *config.Block, of peer) []setting {
	all := p.settingsIn(block, block.Syntax.Body)
	if of == aws {
		return slices.DeleteFunc(all, func(s setting) bool { return matchesAny("alias timeout kubernetes", s.name) })
	}
	for _, s := range all {
		if s.name == "kubernetes" && s.block != nil {
			_, body := config.Nested(s.block)
			return append(p.settingsIn(block, body), s)
		}
	}
	return nil
}

func decidingText(settings []setting, of peer) string {
	settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return !matchesAny(settingsOf(of).deciding, s.name) })
	slices.SortStableFunc(settings, func(a, b setting) int { return strings.Compare(a.name, b.name) })
	var text strings.Builder
	for _, s := range settings {
		text.WriteString(compact(s.text))
	}
	return text.String()
}
