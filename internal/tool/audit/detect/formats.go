package detect

// format is one way in which a secret is written.
type format struct {
	name string
	// signs are pieces of text, with | between them, of which a match has one. They keep the search quick.
	signs string
	// pattern is a regular expression. Its last group that matched is the secret, or else all of it.
	pattern string
}

// prefixed returns the tokens that start with their sign, and whose pattern is
// for the rest. Vendors lengthen their tokens, so few patterns have an upper bound.
func prefixed() []format {
	const (
		base62 = `[A-Za-z0-9]`
		urlish = `[\w-]`
		hex    = `[0-9a-f]`
	)
	return []format{
		{"1Password", "ops_eyJ", `[\w+/=-]{40,}`},
		{"age", "AGE-SECRET-KEY-1", `[A-Z0-9]{50,}`},
		{"Airtable", "pat", base62 + `{14}\.` + hex + `{64}`},
		{"Aiven", "AVNS_", urlish + `{16,}`},
		{"Amazon's selling and login services", "amzn.mws.|amzn1.oa2-cs.v1.", urlish + `{36,}`},
		{"Anthropic", "sk-ant-", urlish + `{32,}`},
		{"Artifactory", "AKCp|cmVmdGtu", base62 + `{50,}`},
		{"Atlassian", "ATATT3|ATCTT3|ATBB", `[\w=-]{28,}`},
		{"AWS access key, beside its ID", "AKIA|ASIA", `[A-Z0-9]{16}["']?[ ,:;|\t\n]{1,3}["']?([A-Za-z0-9+/]{40})(?:[^\w+/=]|$)`},
		{"AWS Bedrock", "ABSK|bedrock-api-key-", `[A-Za-z0-9+/=]{80,}`},
		{"AWS EKS", "k8s-aws-v1.", urlish + `{100,}`},
		{"AWS session", "IQoJb3JpZ2lu|FwoGZXIvYXdz|FQoGZXIvYXdz", `[A-Za-z0-9+/=]{60,}`},
		{"Braintree", "access_token$production$|access_token$sandbox$", `\w{16}\$(` + hex + `{32})`},
		{"Brevo", "xkeysib-|xsmtpsib-", urlish + `{64,}`},
		{"Buildkite", "bkua_|bkaa_|bkct_", `[\w.-]{30,}`},
		{"CircleCI", "CCIPAT_|CCIPRJ_", `\w{40,}`},
		{"Cloudflare", "cfk_|cfut_|cfat_", base62 + `{40,}`},
		{"Cloudflare Tunnel", "eyJhIjoi", `[A-Za-z0-9+/=]{120,}`},
		{"Cloudflare's origin CA", "v1.0-", hex + `{24}-` + hex + `{146}`},
		{"Databricks", "dapi|dose", base62 + `{32}(?:-\d)?\b`},
		{"DigitalOcean", "dop_v1_|doo_v1_|dor_v1_", base62 + `{40,}`},
		{"Docker Hub", "dckr_pat_|dckr_oat_", urlish + `{24,}`},
		{"Docker Swarm", "SWMTKN-1-", urlish + `{40,}`},
		{"Doppler", "dp.ct.|dp.pt.|dp.st.|dp.sa.|dp.said.|dp.scim.|dp.audit.", `(?:[\w-]{2,35}\.)?` + base62 + `{40,}`},
		{"Dropbox", "sl.", `[\w.-]{130,}`},
		{"Dynatrace", "dt0c01.|dt0s01.|dt0s02.|dt0s16.", base62 + `{8,}\.` + base62 + `{64}`},
		{"Facebook and Square", "EAA", base62 + `{60,}(?:$|[^\w+/=-])`},
		{"Figma", "figd_", urlish + `{36,}`},
		{"Fly.io", "fm2_|fo1_", `[\w+/=-]{40,}`},
		{"GitHub", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", `\w{30,}`},
		{"GitLab", "glpat-|gloas-|gldt-|glrt-|glrtr-|glcbt-|glptt-|glft-|glimt-|glagent-|glsoat-|GR1348941", urlish + `{20,}`},
		{"Google API key", "AIza", urlish + `{35,}`},
		{"Google OAuth", "GOCSPX-|ya29.|1//0", `[\w.-]{24,}`},
		{"Google OAuth, before 2019", "1/", urlish + `{43}(?:$|[^\w./-])`},
		{"Grafana", "glsa_|glc_|eyJrIjoi", `[\w+/=]{32,}`},
		{"Groq", "gsk_", base62 + `{48,}`},
		{"Heroku", "HRKU-", urlish + `{36,}`},
		{"HubSpot", "pat-na1-|pat-na2-|pat-eu1-", urlish + `{36}`},
		{"Hugging Face", "hf_", base62 + `{30,}`},
		{"JSON Web Token", "eyJ", urlish + `{8,}\.` + urlish + `{8,}\.` + urlish + `{16,}`},
		{"k3s", "K10", hex + `{64}::\w+:(\w{16,})`},
		{"Linear", "lin_api_|lin_oauth_", base62 + `{32,}`},
		{"Mailgun", "key-", base62 + `{32}(?:[^\w-]|$)`},
		{"Mapbox", "sk.eyJ", urlish + `{20,}\.` + urlish + `{16,}`},
		{"NATS", "SUA|SAA|SOA", `[A-Z0-9]{55}\b`},
		{"Netlify", "nfp_", base62 + `{32,}`},
		{"New Relic", "NRAK-|NRII-|NRIQ-|NRAA-", urlish + `{25,}`},
		{"Notion", "ntn_", base62 + `{40,}`},
		{"Notion, before 2024", "secret_", base62 + `{43}\b`},
		{"npm", "npm_", base62 + `{32,}`},
		{"NuGet", "oy2", `[a-z0-9]{43}\b`},
		{"OpenAI", "sk-proj-|sk-svcacct-|sk-admin-|sk-or-v1-", urlish + `{32,}`},
		{"OpenAI, before projects", "sk-", base62 + `{32,}`},
		{"OpenShift", "sha256~", urlish + `{43}`},
		{"OpenSSH's private key, without its first line", "b3BlbnNzaC1rZXktdjE", `[A-Za-z0-9+/]{100,}`},
		{"OpenVPN", "-----BEGIN OpenVPN Static key V1-----", `\s+(` + hex + `{32})`},
		{"OpenVPN's login", "<auth-user-pass>", `\s+\w\S*\s+(\w{12}[^\s<]*)`},
		{"PlanetScale", "pscale_tkn_|pscale_pw_|pscale_oauth_", `[\w.=-]{32,}`},
		{"Postman", "PMAK-", urlish + `{50,}`},
		{"Pulumi", "pul-", base62 + `{40}\b`},
		{"PuTTY", "Private-Lines: ", `\d+\s+([A-Za-z0-9+/]{20,})`},
		{"PyPI", "pypi-", urlish + `{50,}`},
		{"Rancher", "token-|kubeconfig-u-|kubeconfig-user-", `[a-z0-9]{5,16}:([a-z0-9]{54})`},
		{"Replicate, Perplexity, Pinecone and xAI", "r8_|pplx-|pcsk_|xai-", `\w{36,}`},
		{"RubyGems", "rubygems_", hex + `{48}`},
		{"SendGrid", "SG.", urlish + `{16,}\.` + urlish + `{32,}`},
		{"Sentry", "sntrys_|sntryu_", `[\w+/=]{40,}`},
		{"Shopify", "shpat_|shpca_|shppa_|shpss_", base62 + `{32,}`},
		{"Slack", "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxe-|xoxo-|xoxc-|xoxe.xoxp-|xoxe.xoxb-|xapp-", urlish + `{20,}`},
		{"SonarQube", "squ_|sqp_|sqa_", base62 + `{40}`},
		{"Square", "sq0atp-|sq0csp-", urlish + `{22,}`},
		{"SSH.com's private key", "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----", `\s+(?:\w+: .*\s+)*([A-Za-z0-9+/]{40,})`},
		{"Stripe", "sk_live_|sk_prod_|sk_test_|rk_live_|rk_test_|whsec_", `[A-Za-z0-9+/]{16,}`},
		{"Supabase", "sbp_|sb_secret_", urlish + `{30,}`},
		{"Tailscale", "tskey-", urlish + `{20,}`},
		{"Twilio's key, beside its ID", "SK", hex + `{32}:(` + base62 + `{32})`},
		{"Twitter", "AAAAAAAAAAAAAAAAAAAAA", `(` + base62 + `{20}[\w%]{50,})`},
		{"Vault", "hvs.|hvb.|hvr.|b.AAAAAQ", urlish + `{24,}`},
		{"Vault, before 1.10", "s.|r.", base62 + `{24}(?:\.` + base62 + `{5})?\b`},

		{"Discord webhook", "discord.com/api/webhooks/|discordapp.com/api/webhooks/", `\w+/(` + urlish + `{24,})`},
		{"Slack webhook", "hooks.slack.com/", `(?:services|workflows|triggers)/(?:\w+/){2,3}(` + base62 + `{20,})`},
		{"Teams webhook", "webhook.office.com/|outlook.office.com/webhook", `\S*?/IncomingWebhook/(` + base62 + `{20,})`},
		{"PagerDuty webhook", "events.pagerduty.com/|events.eu.pagerduty.com/", `(?:integration|x-ere)/(` + base62 + `{32})`},
		{"a blockchain's node", "infura.io/v3/|alchemy.com/v2/", `(` + urlish + `{20,})`},
		{"Sumo Logic's collector", "sumologic.com/receiver/v1/", `\w+/(` + urlish + `{40,})`},
		{"Telegram's address", "api.telegram.org/bot", `(\d+:` + urlish + `{30,})`},
		{"Zapier webhook", "hooks.zapier.com/hooks/catch/", `\d+/(` + base62 + `{6,})`},
	}
}

// embedded returns the secrets that have their sign somewhere inside them, or near them on their line.
func embedded() []format {
	return []format{
		{"Azure client secret", "7Q~|8Q~", `[\w~.-]{3}[78]Q~[\w~.-]{31,34}`},
		{"Azure key", "JQQJ99", `[A-Za-z0-9+/]{32,52}JQQJ99[A-Za-z0-9+/=]{10,}`},
		{"Azure key, before 2024", "+ASt|ACDb|+ABa|+AMC|+ASb|+AEh|+ARm|AzCa|+ACR|AzFu",
			`[\w+/-]{33,76}(?:\+A(?:St|Ba|MC|Sb|Eh|Rm|CR)|ACDb|AzCa|AzFu)[\w+/-]{5,6}==?`},
		{"Azure function key", ".azurewebsites.net/", `\.azurewebsites\.net/\S*[?&]code=([\w%+/=-]{30,})`},
		{"Firebase's server key", ":APA91b", `\bAAAA[\w-]{7}:APA91b[\w-]{100,}`},
		{"Go's MySQL address", "@tcp(|@unix(|@cloudsql(", `[\w.-]+:([^\s"']+)@(?:tcp|unix|cloudsql)\(`},
		{"HCP Terraform", ".atlasv1.", `[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,}`},
		{"JSON Web Key", `"kty"`, `"(?:d|k)": ?"([\w-]{22,})"`},
		{"Mailchimp", "-us1|-us2", `\b[0-9a-f]{32}-us\d\d?\b`},
		{"New Relic licence", "NRAL", `\b[A-Za-z0-9]{36}NRAL\b`},
		{"PgBouncer's users", `" "`, `^"([\w.-]+)" "(?:md5\w{32}|SCRAM\S+|([^"\s]+))"$`},
		{"Kubernetes' file of tokens", `,"system:`, `^\s*([\w-]{16,}),[\w:-]+,[\w-]+,"system:`},
		{"Kafka's users", " user_", `^\s+(user)_(?:\w*id=|[\w-]+="([^"]+)";?$)`},
		{"Signed URL", "sig=|X-Amz-Signature=|X-Goog-Signature=", `[?&;](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{30,})`},
		{"Telegram", ":AA", `\d{8,10}:AA[\w-]{32,}`},
		{"Bearer token", "Bearer |bearer ", `\b[Bb]earer +([\w.~+/=-]{16,})`},
	}
}

// word matches a shell's argument, quoted or not.
const word = `(?:'([^']+)'|"([^"]+)"|([^\s"';|\\-][^\s"';|\\]*))`

// logins returns the forms that put a password beside a user's name. Any password will do.
func logins() []format {
	return []format{
		{"Oracle's JDBC address", "jdbc:oracle:", `jdbc:oracle:\w+:\w+/"?([^\s"@]+)"?@`},
		{"Oracle's client", "sqlplus ", `sqlplus (?:-\w+ )*\w+/"?([^\s"@]+)"?@`},
		{"curl", " -u|-su |-Su |-ku |-Lu |-user", `\bcurl(?: [^|;]*)? (?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?["']?[^\s:"']+:([^\s"']+)`},
	}
}

// commands returns the commands that take a password with no telling name before it. They are suspected, not certain.
func commands() []format {
	return []format{
		{"MySQL's client", "mysql |mysqladmin |mysqldump |mariadb ", `\b(?:mysql|mariadb)[a-z-]* (?:[^|;&]* )?-p` + word},
		{"a login", " login |sshpass |mongosh |mongodump |mongorestore ",
			`(?:(?:docker|podman|az|oc|cf|registry|oras) login|sshpass|mongo(?:sh|dump|restore)) (?:[^|;&]*? )?-p ?` + word},
		{"a password on standard input", "-stdin|realm join|cryptsetup |kinit ",
			`echo (?:-n )?` + word + ` *\|(?:.*-stdin| *(?:sudo )?(?:realm join|cryptsetup|kinit))`},
		{"chpasswd", "chpasswd", `echo (?:-e )?["']?[\w.-]+:([^\s"']+)["']? *\|.*chpasswd|chpasswd *<<< *["']?[\w.-]+:([^\s"']+)`},
		{"htpasswd", "htpasswd|mosquitto_passwd", `(?:ht|mosquitto_)passwd -[a-zA-Z]*b[a-zA-Z]* \S+ \S+ ` + word},
		{"Redis's client", "redis-cli", `redis-cli (?:[^|;&]* )?-a ` + word},
		{"SQL Server's client", "sqlcmd", `sqlcmd (?:[^|;&]* )?-P ?` + word},
		{"RabbitMQ", "rabbitmqctl", `rabbitmqctl (?:add_user|change_password) \S+ ` + word},
		{"SQL", "IDENTIFIED |identified |PASSWORD '|password '| = N'",
			`(?i)(?:identified (?:with \w+ )?by |(?:user|role|login) .* password (?:= N)?)'([^']+)'`},
		{"PowerShell", "ConvertTo-SecureString",
			`ConvertTo-SecureString (?:-String )?` + word + `|` + word + ` *\| *ConvertTo-SecureString`},
		{"net user", "net user", `\bnet user \S+ ` + word},
		{"Vault's client", "vault login |operator unseal ", `vault (?:login|operator unseal) (?:-\S+ )*([\w.+/=-]{20,})`},
		{"LDAP's clients", "ldapsearch|ldapadd|ldapmodify|ldappasswd", `\bldap\w+ (?:[^|;&]* )?-w ?` + word},
		{"Samba's client", "smbclient", `smbclient .*-U ?["']?[^\s%]+%([^\s"']+)`},
		{"MinIO's client", "mc alias set ", `mc alias set \S+ \S+ \S+ ` + word},
		{"an SSM activation", "-register ", `-register .*-code ` + word},
		{"Python's login", "auth=(|Auth(", `[Aa]uth=?\(["'][^"']*["'], *["']([^"']+)["']`},
		{"Redis's users", " on >|auth-pass ", `\b(?:user \S+ on >|sentinel auth-pass \S+ )(\S+)`},
		{"a VPN's users", ": EAP |: XAUTH | l2tpd | pptpd ", `: (?:EAP|XAUTH) ` + word + `|^\S+ (?:l2|pp)tpd ` + word + ` \*`},
		{"SNMP's users", "createUser ", `createUser \S+ (?:MD5|SHA\S*) ` + word},
		{"JavaScript's login", "btoa(|Buffer.from(", `(?:btoa|Buffer\.from)\(["'][\w.-]+:([^"']+)["']`},
		{"Postfix's relay", ":587 |:465 |]:25 ", `:\d+ +[\w.@+-]+:([^\s"']{8,})(?:$|["'])`},
		{"pgpass", ":5432:|:5439:|:6432:|:*:", `(?:^|[\s"'])[\w.*-]+:(?:\d{4}|\*):[\w*-]+:[\w-]+:([^\s"':]+)(?:$|[\s"'])`},
	}
}

// giveaways returns the places where a generated value is suspected, though no telling name comes before it.
func giveaways() []format {
	const toFile = word + ` (?:>|\| (?:sudo )?tee) \S*(?i:token|password|secret|api.?key)\w*(?:\s|$)`
	return []format{
		{"a file that echo writes", " > |tee ", `echo (?:-n )?` + toFile},
		{"a file that printf writes", "printf ", `printf (?:["']?%s["']? )?` + toFile},
		{"a hook's address", "hook/|hooks/|/push/|/ping/", `://\S+/(?:\w*hooks?|push|ping)/([\w-]{20,})(?:[\s"'?]|$)`},
		{"an argument of MySQL's client", "-p", `^[ -]*["']?-p([^\s"']{1,61})["',]*$`}, // A line of wrapped base64 is longer.
	}
}
