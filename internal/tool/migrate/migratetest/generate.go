package migratetest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Untouchable starts each block and comment that migrate has no reason to edit. Generate lays those out badly.
const Untouchable = "# untouchable"

const providers = `terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    kubernetes = { source = "hashicorp/kubernetes" }
    random     = { source = "hashicorp/random" }
  }
}

provider "aws" {
  region = "us-east-1"
  dynamic "assume_role" {
    for_each = []
    content {
      role_arn = assume_role.value
    }
  }
}

provider "aws" {
  alias  = "west"
  region = "us-west-2"
}

provider "kubernetes" { config_path = "kubeconfig" }

provider "kubernetes" {
  alias       = "blue"
  config_path = "blue"
}
`

// Generate returns a valid configuration with the given number of secrets. Each
// has an origin, a way through locals and modules, and some users, all by chance.
func Generate(seed uint64, secrets int) Files {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: Files{}} //nolint:gosec // It has to be repeatable.
	g.files["providers.tf"] = providers
	for i := range secrets {
		g.secret(fmt.Sprintf("s%d", i))
	}
	for name, text := range g.files {
		if name != "providers.tf" && rand.New(rand.NewPCG(seed, uint64(len(text)))).IntN(4) == 0 { //nolint:gosec // Likewise.
			g.files[name] = strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n")
		}
	}
	return g.files
}

type generator struct {
	*rand.Rand
	files Files
	// file is where add writes, and names counts the blocks so far.
	file  string
	names int
}

func (g *generator) pick(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprintf("n%d", g.names)
}

func (g *generator) inRoot() bool {
	return !strings.Contains(g.file, "/")
}

// add writes a block. Lines that chance left empty are dropped.
func (g *generator) add(format string, args ...any) {
	text := fmt.Sprintf(format, args...) + "\n"
	for strings.Contains(text, "\n\n") {
		text = strings.ReplaceAll(text, "\n\n", "\n")
	}
	if g.IntN(5) > 0 {
		text = string(hclwrite.Format([]byte(text)))
	}
	if g.IntN(3) == 0 {
		text = fmt.Sprintf("%s é\nlocals   {\n\t%s=[ 1,2 ] /* odd */\n}\n\n%s", Untouchable, g.name(), text)
	}
	if g.files[g.file] != "" {
		g.files[g.file] += "\n"
	}
	g.files[g.file] += text
}

// repetition returns a meta-argument, or none, and a key that picks one instance.
func (g *generator) repetition() (argument, key string) {
	switch g.IntN(4) {
	case 0:
		return "count = 2", "[1]"
	case 1:
		return "for_each = toset([\n\"a\", # first\n\"b\",\n])", `["a"]`
	}
	return "", ""
}

func (g *generator) provider(reference string) string {
	if g.inRoot() {
		return g.pick("", "", "provider = "+reference)
	}
	return ""
}

func (g *generator) secret(name string) {
	g.file = name + ".tf"
	var value string
	if g.IntN(3) == 0 {
		value = g.fromModule(name + "_origin")
	} else {
		value = g.origin()
	}
	if g.IntN(2) == 0 {
		local := g.name()
		g.add("locals {\n%s = { secret = %s, host = \"db\" } # both\n}", local, value)
		g.add("output %q { value = local.%s.host }", g.name(), local)
		value = "local." + local + ".secret"
	}
	if g.IntN(3) == 0 {
		g.intoModule(name+"_user", value)
	}
	for range 1 + g.IntN(2) {
		g.user(value)
	}
}

// origin returns the expression of a new secret.
func (g *generator) origin() string {
	name := g.name()
	repeat, key := g.repetition()
	meta := repeat + "\n" + g.provider("aws.west")
	switch g.IntN(7) {
	case 0:
		g.add("resource \"random_password\" %q { length = 8 }", name)
		return "random_password." + name + ".result"
	case 1, 2:
		g.add("resource \"random_password\" %q {\n%s\nlength = 8 # long enough\n%s\n%s\n}", name, repeat,
			g.pick("", "keepers = { a = 1 }", "keepers = {\na = <<-EOT\n  one\nEOT\n}"),
			g.pick("", "", "lifecycle { ignore_changes = all }", "lifecycle {\nprevent_destroy = true\n}"))
		if repeat != "" && g.IntN(2) == 0 {
			return "[for it in random_password." + name + " : it.result][0]"
		}
		return "random_password." + name + key + ".result"
	case 3:
		g.add("data \"aws_secretsmanager_secret_version\" %q {\n%s\nsecret_id = \"x\"\n}", name, meta)
		return "jsondecode(data.aws_secretsmanager_secret_version." + name + key + `.secret_string)["key"]`
	case 4:
		g.add("data \"kubernetes_secret_v1\" %q {\n%s\n%s\nmetadata {\nname = \"x\" # its name\n}\n}", name, repeat, g.provider("kubernetes.blue"))
		return "data.kubernetes_secret_v1." + name + key + ".data.key"
	case 5:
		g.add("resource \"aws_iam_access_key\" %q {\n%s\nuser = \"x\"\n}", name, meta)
		return "aws_iam_access_key." + name + key + g.pick(".secret", ".ses_smtp_password_v4")
	}
	g.add("resource \"aws_cognito_user_pool_client\" %q {\n%s\nname = \"x\"\nuser_pool_id = \"us-east-1_x\"\ngenerate_secret = true\n%s\n}", name, meta,
		g.pick("", "dynamic \"token_validity_units\" {\nfor_each = [1]\ncontent { id_token = \"hours\" }\n}"))
	return "aws_cognito_user_pool_client." + name + key + ".client_secret"
}

// inModule writes a module, and returns how a module block starts that calls it.
func (g *generator) inModule(dir string, write func()) (source string) {
	caller := g.file
	g.file = dir + "/main.tf"
	passes := g.pick("", "providers = { aws = aws.west }", "providers = {\naws = aws\nkubernetes = kubernetes.blue # there\n}")
	if passes != "" {
		g.add("terraform {\nrequired_providers {\naws = { source = \"hashicorp/aws\" }\nkubernetes = { source = \"hashicorp/kubernetes\" }\n}\n}")
	}
	write()
	g.file = caller
	return fmt.Sprintf("source = \"./%s\"\n%s", dir, passes)
}

func (g *generator) fromModule(dir string) string {
	source := g.inModule(dir, func() {
		value := g.origin()
		g.user(value)
		g.add("output \"secret\" {\nvalue = %s\nsensitive = true\n}", value)
	})
	repeat, key := g.repetition()
	g.add("module %q {\n%s\n%s\n}", dir, source, repeat)
	return "module." + dir + key + ".secret"
}

func (g *generator) intoModule(dir, value string) {
	source := g.inModule(dir, func() {
		g.add("variable \"secret\" %s", g.pick("{}", "{ sensitive = true }", "{\ntype = string\n}"))
		g.user("var.secret")
	})
	for range 1 + g.IntN(2) {
		repeat, _ := g.repetition()
		g.add("module %q {\n%s\n%s\nsecret = %s\n}", g.name(), source, repeat, value)
		value = g.pick(value, `"a constant"`, g.origin())
	}
}

// user writes a block that takes the value. Some keep it from becoming ephemeral.
func (g *generator) user(value string) {
	name := g.name()
	repeat, key := g.repetition()
	meta := repeat + "\n" + g.provider("aws.west")
	text := g.pick(value, value, `"x:${`+value+`}"`, "<<-EOT\n  key = ${"+value+"}\nEOT")
	switch g.IntN(12) {
	case 0, 1, 2:
		g.add("resource \"aws_ssm_parameter\" %q {\n%s\nname = \"/x\"\ntype = \"SecureString\"\n# the value\nvalue = %s\n%s\n}", name, meta, text,
			g.pick("", "", "lifecycle { ignore_changes = [value] }", "lifecycle {\nignore_changes = [tags_all, description, value]\n}", "arn = null"))
		g.mention("aws_ssm_parameter."+name, key, ".arn")
	case 3, 4, 5:
		g.add("resource \"kubernetes_secret_v1\" %q {\n%s\n%s\nmetadata { name = \"x\" }\ndata = {\nkey = %s\n}\n%s\n}", name, repeat,
			g.provider("kubernetes.blue"), text, g.pick("", "", "lifecycle { ignore_changes = all }", "timeouts {}"))
		g.mention("kubernetes_secret_v1."+name, key, ".metadata[0].name")
	case 6, 7:
		g.add("resource \"aws_secretsmanager_secret_version\" %q {\n%s\nsecret_id = \"x\"\nsecret_string = %s\n}", name, meta, text)
		g.mention("aws_secretsmanager_secret_version."+name, key, ".arn")
	case 8, 9:
		g.add("resource \"aws_db_instance\" %q {\n%s\ninstance_class = \"x\"\npassword = %s # in place\n}", name, meta, value)
	case 10:
		g.add("resource \"aws_cognito_identity_provider\" %q {\n%s\nuser_pool_id = \"us-east-1_x\"\nprovider_name = \"Google\"\n"+
			"provider_type = \"Google\"\nprovider_details = %s\n}", name, meta,
			g.pick("{ client_id = \"x\", client_secret = "+value+" }", "{\nclient_secret = "+text+"\nclient_id = \"x\"\n}"))
	default:
		g.add(g.pick("resource \"terraform_data\" %q { input = %s }", "locals {\n%s = templatefile(\"${path.root}/providers.tf\", { a = %s })\n}",
			"resource \"aws_security_group\" %q {\ndynamic \"timeouts\" {\nfor_each = nonsensitive([length(%s)])\ncontent {}\n}\n}"), name, value)
	}
}

// mention may write a block that names a copy.
func (g *generator) mention(address, key, attribute string) {
	switch kind, _, _ := strings.Cut(address, "."); g.IntN(6) {
	case 0:
		g.add("output %q { value = %s }", g.name(), address+key+attribute)
	case 1:
		g.add("resource \"terraform_data\" %q {\ndepends_on = [%s]\n}", g.name(), address)
	case 2:
		g.add("moved {\nfrom = %s.%s\nto = %s\n}", kind, g.name(), address+key)
	case 3:
		if g.inRoot() {
			g.add("import {\nto = %s\nid = \"x\"\n}", address+key)
		}
	}
}
