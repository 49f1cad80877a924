package audit

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"  //nolint:gosec // Planted, not relied on.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func inBase64(text string) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func zipped(text string) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write([]byte(text))
	_ = zipper.Close()
	return out.String()
}

func note(text string) string {
	return resource("other_thing.it", `{"note": `+quote(text)+`}`)
}

func TestCopiesInEveryForm(t *testing.T) {
	const awkward = `p<"ä\ /&?~'$,:+🔑` + password
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("Set-It " + awkward)
	sum, long := sha256.Sum256([]byte(awkward)), inBase64(strings.Repeat("x", 40)+awkward)
	for name, text := range map[string]string{
		"plain":                 awkward,
		"inside":                "before" + awkward + "after",
		"JSON":                  `{"a": ` + quote(awkward) + `}`,
		"JSON in JSON":          quote(`{"a": ` + quote(awkward) + `}`),
		"JSON in a script":      "cat <<EOF\n" + strings.ReplaceAll(quote(awkward), "/", `\/`) + "\nEOF",
		"query":                 "100% at https://example.com/?p=" + url.QueryEscape(awkward),
		"base64":                inBase64(awkward),
		"base64, offset 1":      inBase64("a" + awkward + "z"),
		"base64, offset 2":      "Basic " + inBase64("a:"+awkward),
		"base64 in a word":      "key-x" + inBase64(awkward),
		"base64, wrapped":       "data: |\n  " + long[:64] + "\r\n  " + long[64:],
		"base64 for URLs":       base64.RawURLEncoding.EncodeToString([]byte("???>>>" + awkward)),
		"base64 of binary":      inBase64("\x00\xff" + awkward + "\xfe"),
		"base64 of JSON":        inBase64(`{"auth": "` + inBase64("user:"+awkward) + `"}`),
		"gzip in base64":        inBase64("write_files:\n- encoding: gz+b64\n  content: " + inBase64(zipped(awkward)) + "\n  path: /a"),
		"gzip in gzip":          inBase64(zipped("content: " + inBase64(zipped(zipped(awkward))))),
		"gzip in MIME":          "Content-Transfer-Encoding: base64\r\n\r\n" + inBase64(zipped(awkward)) + "\r\n--boundary",
		"XML":                   "<a b='" + html.EscapeString(awkward) + "'/>",
		"XML in JSON":           quote(html.EscapeString(awkward)),
		"PowerShell":            "powershell -EncodedCommand " + inBase64(wide),
		"PowerShell's quotes":   strings.NewReplacer("$", "`$", `"`, "`\"").Replace(awkward),
		"helm":                  strings.NewReplacer(`\`, `\\`, ",", `\,`).Replace(awkward),
		"properties":            strings.NewReplacer(`\`, `\\`, " ", `\ `, ":", `\:`, "ä", `\u00e4`, "🔑", `\ud83d\udd11`).Replace(awkward),
		"shell, double quotes":  strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(awkward),
		"shell, single quotes":  strings.ReplaceAll(awkward, "'", `'\''`),
		"Python's shell quotes": strings.ReplaceAll(awkward, "'", `'"'"'`),
		"YAML's single quotes":  strings.ReplaceAll(awkward, "'", "''"),
		"Compose":               strings.ReplaceAll(awkward, "$", "$$"),
		"path":                  url.PathEscape(awkward),
		"gzip":                  inBase64(zipped("#cloud-config\npassword: " + awkward)),
		"MD5":                   fmt.Sprintf("%x", md5.Sum([]byte(awkward))),  //nolint:gosec // See the imports.
		"SHA-1, upper case":     fmt.Sprintf("%X", sha1.Sum([]byte(awkward))), //nolint:gosec // As above.
		"SHA-256 in JSON":       fmt.Sprintf(`{"checksum":"sha256:%x"}`, sum),
		"SHA-256, base64":       "sha256-" + inBase64(string(sum[:])),
		"SHA-256, cut":          fmt.Sprintf("app-%x", sum[:8]),
		"SHA-512":               fmt.Sprintf("%x", sha512.Sum512([]byte(awkward))),
	} {
		t.Run(name, func(t *testing.T) {
			got := entries(t, state(note(text), generated(awkward)))
			expect(t, got, "random_password.db result known", "other_thing.it note copy of random_password.db.result")
			if isDigest := strings.HasPrefix(name, "SHA") || name == "MD5"; isDigest != (got[0].Fix == fixDigest) {
				t.Errorf("the way out is %q", got[0].Fix)
			}
		})
	}
}

func TestWhichPartsOfASecretAreFollowed(t *testing.T) {
	parts := map[bool][][2]string{
		true: {
			{"password", password}, {"password", "hunter2"}, {"password", "correct-horse-battery"}, {"stripe", "sk_live_" + token},
			{"apiKey", "not-very-random"}, {"clientSecret", "3501d083-c142-464e-9c4d-cdb0691fa914"}, {"other", "aB!x_Q#k-z"},
			{"webhook", "https://hooks.example.com/services/T0/B0/" + token}, {"aws", "/Rf3NF/Vbo74cYLy9m85hHQgzNXa/oceECvUNdCj"},
		},
		false: {
			{"ssl", "true"}, {"port", "5432"}, {"engine", "postgres"}, {"password", "postgres"}, {"password", "changeme"}, {"stage", "production-eu"},
			{"writer", "shop.c9akciq32rga.us-east-1.rds.amazonaws.com"}, {"username", "shop_admin_x7Kq2P9z"}, {"dbInstanceIdentifier", "shop-prod-2024"},
			{"masterarn", "arn:aws:secretsmanager:us-east-1:123456789012:secret:a-Ab3dE9"}, {"client_id", "9a5cb987881f410cbeec7b9cb5"},
			{"access_key", "AKIAROSDW5AATBBDMGYE"}, {"network", "vpc-0a1b2c3d4e5f6a7b8"}, {"pool", "us-east-1_Ab3dE9xYz"}, {"owner", "123456789012"},
			{"api", "https://a1b2c3d4e5.execute-api.us-east-1.amazonaws.com/prod"}, {"cache", "10.0.12.7:6379"}, {"mode", "ReadWriteOnce"},
			{"ca", certificate}, {"ca", inBase64(certificate)}, {"kind", inBase64("postgres")}, {"key", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB3x"},
			{"token", "(sensitive value)"}, {"password_file", "/run/secrets/db"}, {"created", "2024-05-01T10:00:00Z"}, {"made", "Zk3Lp9Qw2Xr7"},
		},
	}
	for followed, pairs := range parts {
		for _, pair := range pairs {
			key, value := pair[0], pair[1]
			holders := map[string]string{
				"JSON": resource("aws_secretsmanager_secret_version.it", `{"secret_string": `+quote(`{"db": {"`+key+`": `+quote(value)+`}}`)+`}`),
				"map":  resource("kubernetes_secret.it", `{"data": {"`+key+`": `+quote(value)+`}}`),
			}
			if !strings.Contains(value, "\n") {
				holders["dotenv"] = resource("kubernetes_secret.it", `{"data": {"env": `+quote("A=1\nexport "+key+`="`+value+"\"\n")+`}}`)
			}
			for form, holder := range holders {
				got := entries(t, state(holder, note("set to "+value+" here"), resource("other_thing.made", `{"id": "Zk3Lp9Qw2Xr7"}`)))
				if want := map[bool]int{false: 1, true: 2}[followed]; len(got) != want {
					t.Errorf("%s = %s in %s: got %+v", key, value, form, got)
				}
			}
		}
	}
}

func TestShapes(t *testing.T) {
	for want, texts := range map[int][]string{
		1: {
			privateKey, "key: |\n  " + strings.ReplaceAll(privateKey, "\n", "\n  "), quote(privateKey), "client-key-data: " + inBase64(privateKey),
			"-----BEGIN RSA PRIVATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,00\r\n\r\nMIIEowIBAAKCAQEAx3",
			"postgres://postgres:postgres@db/shop", "URL=redis://:" + password + "@cache:6379", "amqp://a:b#c?d@[::1]", `{"u": "https:\/\/a:b@c"}`,
		},
		0: {
			certificate, "starts with -----BEGIN PRIVATE KEY----- and ends likewise", "https://example.com:8443/a@b", "https://example.com:8443?to=a@b.c",
			"ssh://git@example.com:22/a", "postgres://shop:${PASSWORD}@db", "postgres://shop:$(PASSWORD)@db", "postgres://{{username}}:{{password}}@db",
			"mysql://shop:****@db", "mongodb+srv://shop:<password>@db", "docker://shop:1.0@sha256:00", `["http://a:80","b@c"]`, "http://a:80,b@c",
		},
	} {
		for _, text := range texts {
			if got := entries(t, state(note(text))); len(got) != want || want == 1 && got[0].Reason != "shape" {
				t.Errorf("%s: got %+v", text, got)
			}
		}
	}
}

func TestFindings(t *testing.T) {
	secret, origin := quote(password), "random_password.db result known"
	const copied = " copy of random_password.db.result"
	for name, test := range map[string]struct{ resources, want []string }{
		"marks reach into blocks, and cover what is below them": {
			[]string{resource("a_b.it", `{"rule": [{"pin": 1234}, {"pin": 99}], "map": {"x": "y", "empty": ""}, "unset": null, "none": []}`, marked("rule.0.pin", "map", "unset", "none"))},
			[]string{"a_b.it rule[0].pin sensitive", "a_b.it map.x sensitive"},
		},
		"a mark on a set's element covers the set": {
			[]string{resource("a_b.it", `{"set": [{"x": "y"}]}`, `"sensitive_attributes": [[{"value": "set"}, {"value": {"value": {"x": "y"}, "type": []}}, {"value": "x"}]]`)},
			[]string{"a_b.it set[0].x sensitive"},
		},
		"an attribute of any type": {
			[]string{resource("terraform_data.it", fmt.Sprintf(`{"input": %s, "output": %[1]s}`, `{"value": {"pw": `+secret+`, "a": "b"}, "type": ["object", {}]}`), marked("input.pw"))},
			[]string{"terraform_data.it input.pw sensitive", "terraform_data.it output.pw copy of terraform_data.it.input.pw"},
		},
		"public attributes, unless they hold a secret": {
			[]string{
				resource("aws_iot_certificate.it", `{"certificate_pem": `+quote(certificate)+`, "public_key": `+quote(privateKey)+`}`, marked("certificate_pem", "public_key")),
				resource("aws_db_instance.it", `{"password_wo_version": 3, "manage_master_user_password": true, "tags": {"password": "rotated"}}`, marked("password_wo_version")),
				resource("data.aws_ssm_parameter.ami", `{"name": "/aws/service/ami", "type": "String", "value": "ami-0a1b2c3d"}`, marked("value")),
			},
			[]string{"aws_iot_certificate.it public_key shape"},
		},
		"a boolean is no secret, and nor is a sealed value": {
			[]string{
				resource("aws_mq_broker.it", `{"user": [{"console_access": true, "replication_user": false, "password": "v"}]}`, marked("user")),
				resource("github_actions_secret.it", `{"encrypted_value": `+quote(token+token)+`}`, marked("encrypted_value")),
			},
			[]string{"aws_mq_broker.it user[0].password sensitive"},
		},
		"Mayfly's lists of keys are no secrets": {
			[]string{resource("mayfly_secretsmanager_secret_data.it", `{"carrying": false, "moved_values": {"password": "result"}}`)}, nil,
		},
		"a plain parameter is reported but not followed": {
			[]string{resource("aws_ssm_parameter.it", `{"type": "String", "value": "shop-assets"}`), note("arn:aws:s3:::shop-assets")},
			[]string{"aws_ssm_parameter.it value known"},
		},
		"a secure parameter is followed": {
			[]string{resource("aws_ssm_parameter.it", `{"type": "SecureString", "value": "open-sesame"}`), note("open-sesame")},
			[]string{"aws_ssm_parameter.it value known", "other_thing.it note copy of aws_ssm_parameter.it.value"},
		},
		"the settings in a marked document are not followed": {
			[]string{resource("helm_release.it", `{"values": [`+quote("commit: 3f2a1b9c7d\ntoken: "+token)+`]}`, marked("values")), note("3f2a1b9c7d"), resource("a_b.it", `{"x": `+quote(token)+`}`)},
			[]string{"helm_release.it values[0] sensitive", "a_b.it x copy of helm_release.it.values[0]"},
		},
		"a manifest is secret only if it is a Secret": {
			[]string{
				resource("kubernetes_manifest.a", `{"manifest": {"value": {"kind": "Secret", "stringData": {"k": "v"}}, "type": ["object", {}]}}`),
				resource("kubernetes_manifest.b", `{"manifest": {"value": {"kind": "ConfigMap", "data": {"k": "v"}}, "type": ["object", {}]}}`),
			},
			[]string{"kubernetes_manifest.a manifest.stringData.k known"},
		},
		"one row for each provider": {
			[]string{
				resource("data.vault_generic_secret.it", `{"data": {"k": "v"}, "path": "a"}`), resource("google_sql_user.it", `{"password": "v"}`),
				resource("azurerm_storage_account.it", `{"primary_access_key": "v"}`), resource("mysql_user.it", `{"plaintext_password": "v"}`),
				resource("mssql_login.it", `{"server": [{"login": [{"password": "v"}]}]}`), resource("mongodbatlas_database_user.it", `{"password": "v"}`),
			},
			[]string{
				"data.vault_generic_secret.it data.k known", "google_sql_user.it password known", "azurerm_storage_account.it primary_access_key known",
				"mysql_user.it plaintext_password known", "mssql_login.it server[0].login[0].password known", "mongodbatlas_database_user.it password known",
			},
		},
		"a copy of a copy goes under the first origin": {
			[]string{generated(password), resource("aws_ssm_parameter.url", `{"value": "x `+password+`"}`), note(fmt.Sprintf("%x", sha256.Sum256([]byte("x "+password))))},
			[]string{origin, "aws_ssm_parameter.url value" + copied, "other_thing.it note" + copied},
		},
		"a URL's password is followed": {
			[]string{note("mysql://a:" + password + "%21@db"), resource("a_b.it", `{"x": "`+password+`!"}`)},
			[]string{"other_thing.it note shape", "a_b.it x copy of other_thing.it.note"},
		},
		"private state and identity": {
			[]string{generated(password), resource("a_b.it", `{}`, `"private": `+quote(inBase64(`{"k": "`+inBase64(secret)+`"}`)), `"identity": {"id": `+secret+`}`)},
			[]string{origin, "a_b.it (private)" + copied, "a_b.it (identity).id" + copied},
		},
		"a deposed object beside the current one": {
			[]string{generated(password), resource("random_password.db", `{"result": `+quote(token)+`}`, `"deposed": "00a1b2c3"`)},
			[]string{origin, origin},
		},
		"flat attributes": {
			[]string{`{"mode": "managed", "type": "aws_mq_broker", "name": "it", "instances": [{"attributes_flat": {"user.#": "1", "user.17.password": "v", "skip_password": "true"}}]}`},
			[]string{"aws_mq_broker.it user[17].password known"},
		},
		"keys that are secrets are masked": {
			[]string{
				generated(password + "${"), resource("a_b.it", `{"tags": {"`+password+`${": "x"}}`, `"index_key": "`+password+`${"`),
				`{"module": "module.m[\"x-` + password + `$${\"]", "mode": "managed", "type": "aws_db_instance", "name": "it", "instances": [{"index_key": "a.b", "attributes": {"password": "tiny"}}]}`,
				resource("kubernetes_secret.it", `{"data": {"`+token+`": "v"}}`, `"index_key": "tiny"`),
			},
			[]string{
				origin, "a_b.it[(secret)] (key)" + copied, "a_b.it[(secret)] tags[(secret)]" + copied, "kubernetes_secret.it[(secret)] data[(secret)] known",
				`module.m[(secret)].aws_db_instance.it["a.b"] (key)` + copied, `module.m[(secret)].aws_db_instance.it["a.b"] password known`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, entries(t, state(test.resources...)), test.want...) })
	}
}

func TestPlan(t *testing.T) {
	plan := strings.NewReplacer("PASSWORD", quote(password), "TOKEN", quote(token)).Replace(`{"format_version": "1.2",
		"variables": {"pw": {"value": PASSWORD}, "region": {"value": "us-east-1"}},
		"planned_values": {"root_module": {"child_modules": [{"address": "module.m", "resources": [
			{"address": "a_b.new", "index": 0, "mode": "managed", "type": "a_b", "values": {"x": PASSWORD}}]}]}},
		"prior_state": {"values": {"root_module": {"resources": [
			{"address": "data.a_b.old", "mode": "data", "type": "a_b", "values": {"x": ["a", "b"]}, "sensitive_values": {"x": [false, true]}}]}}},
		"resource_changes": [{"address": "a_b.changed", "mode": "managed", "type": "a_b", "change": {
			"before": {"x": TOKEN}, "before_sensitive": {"x": true}, "after": {"x": "new", "y": TOKEN}, "after_sensitive": {"x": true}, "importing": {"id": PASSWORD}}}],
		"resource_drift": [{"address": "a_b.drifted", "mode": "managed", "type": "a_b", "change": {"before": {"x": PASSWORD}, "before_sensitive": false}}],
		"action_invocations": [{"address": "action.a_b.run", "type": "a_b", "config_values": {"x": "a", "y": TOKEN}, "config_sensitive": {"x": true}}],
		"deferred_action_invocations": [{"action_invocation": {"address": "action.a_b.later", "type": "a_b", "config_values": {"x": PASSWORD}}}],
		"output_changes": {"gone": {"before": "x", "before_sensitive": true, "after": null}},
		"checks": [{"instances": [{"problems": [{"message": PASSWORD}]}]}],
		"configuration": {
			"provider_config": {"aws": {"expressions": {"secret_key": {"constant_value": "x"}, "token": {"references": ["var.t"]}}}},
			"root_module": {
				"variables": {"pw": {"sensitive": true}, "other": {"sensitive": true, "default": "x"}},
				"resources": [{"address": "a_b.literal", "mode": "managed", "type": "a_b", "provisioners": [{"expressions": {"command": {"constant_value": PASSWORD}}}],
					"expressions": {"login": [{"password_wo": {"constant_value": "x"}}], "password_wo_version": {"constant_value": "1"},
						"data_wo": {"constant_value": {"host": "db", "mode": "fast", "password": "x"}}, "value_wo": {"references": ["ephemeral.a.b"]}}}],
				"module_calls": {"m": {"expressions": {"key": {"constant_value": "x"}, "size": {"constant_value": "x"}}, "module": {
					"variables": {"key": {"sensitive": true}}, "outputs": {"o": {"sensitive": true, "expression": {"constant_value": "x"}}}}}}}}}`)
	const copied = " copy of var.pw.value"
	expect(t, entries(t, plan),
		"var.pw value sensitive", "var.other value sensitive", "module.m.var.key value sensitive", "module.m.output.o value sensitive",
		"module.m.a_b.new[0] x"+copied, "data.a_b.old x[1] sensitive", "a_b.drifted x"+copied, "output.gone value sensitive",
		"a_b.changed x sensitive", "a_b.changed y copy of a_b.changed.x", "a_b.changed (import).id"+copied,
		"action.a_b.run x sensitive", "action.a_b.run y copy of a_b.changed.x", "action.a_b.later x"+copied,
		"checks value[0].instances[0].problems[0].message"+copied, "provider.aws secret_key known",
		"a_b.literal login[0].password_wo known", "a_b.literal data_wo.password known", "a_b.literal (provisioner)[0].expressions.command.constant_value"+copied)
}

// With two letters, values overlap and share their anchors all the time.
func TestMatcherAgreesWithAPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[.!]{8,25}`), 1, 6).Draw(t, "values")
		noise := rapid.StringMatching(`[.! ]{0,30}`)
		planted := rapid.SampledFrom(values).Draw(t, "planted")
		text := noise.Draw(t, "before") + planted[rapid.IntRange(0, 1).Draw(t, "cut"):] + noise.Draw(t, "after")
		m := newMatcher(0)
		var want *finding
		for rank, value := range values {
			origin := &finding{rank: rank}
			if m.add(value, origin); want == nil && strings.Contains(text, value) {
				want = origin
			}
		}
		m.build()
		if got := m.search(text).origin; got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
