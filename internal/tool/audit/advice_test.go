package audit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func inModule(module, resource string) string {
	return strings.Replace(resource, "{", `{"module": `+quote(module)+`,`, 1)
}

func TestADataSourceWhoseValueIsUnusedIsSentToARevision(t *testing.T) {
	const read = "data.aws_secretsmanager_secret_version.it"
	document := state(resource(read, `{"secret_string": "`+password+`"}`))
	for use, isUnused := range map[string]bool{".arn": true, ".secret_string": false, "": false} {
		writeFiles(t, map[string]string{"main.tf": "data \"aws_secretsmanager_secret_version\" \"it\" {}\nlocals { a = " + read + use + " }"})
		if fix := entries(t, document, "-config", ".")[0].Fix; (fix == fixRevision) != isUnused {
			t.Errorf("%s: the way out is %q", use, fix)
		}
	}
	if fix := entries(t, document)[0].Fix; !strings.Contains(fix, "ephemeral") || !strings.Contains(fix, "mayfly_revision") {
		t.Errorf("without a configuration, the way out is %q", fix)
	}
}

func TestModulesThatAreNotInstalledOrLieOutside(t *testing.T) {
	writeFiles(t, map[string]string{
		"root/main.tf":   "module \"shared\" { source = \"../common\" }\nmodule \"db\" { source = \"terraform-aws-modules/rds/aws\" }",
		"common/main.tf": "resource \"aws_db_instance\" \"it\" {\n  password = var.password\n}",
	})
	database := resource("aws_db_instance.it", `{"password": "v"}`)
	var got []string
	for _, e := range entries(t, state(inModule("module.db.module.db_instance", database), inModule("module.shared", database)), "-config", "root") {
		got = append(got, fmt.Sprint(e.Path, ":", e.Line, " ", e.Module, " ", strings.Contains(e.Fix, "7.0")))
	}
	if got := strings.Join(got, ", "); got != "root/main.tf:2 terraform-aws-modules/rds/aws true, common/main.tf:2  false" {
		t.Errorf("got %s", got)
	}
}

func TestAPlanSaysWhichCommunityModuleAFindingIsIn(t *testing.T) {
	for source, want := range map[string][2]string{
		"terraform-aws-modules/rds/aws": {"aws_db_instance", "release 7.0"},
		"git::https://github.com/terraform-aws-modules/terraform-aws-rds-aurora.git?ref=v9": {"aws_rds_cluster", "release 10.1"},
		"terraform-aws-modules/secrets-manager/aws":                                         {"aws_secretsmanager_secret_version", "release 2.0"},
		"terraform-aws-modules/redshift/aws":                                                {"aws_redshift_cluster", "refuses"},
		"terraform-aws-modules/ssm-parameter/aws":                                           {"aws_ssm_parameter", "refuses"},
		"corp/rds/aws": {"aws_db_instance", "use password_wo"},
	} {
		plan := fmt.Sprintf(`{"format_version": "1.2", "planned_values": {}, "resource_changes": [{"address": "module.a[0].module.b.%[1]s.it[0]",
			"type": %[1]q, "change": {"after": {"password": "v", "master_password": "v", "secret_string": "v", "value": "v"}}}],
			"configuration": {"root_module": {"module_calls": {"a": {"source": %[2]q, "module": {"module_calls": {"b": {"source": "./b",
			"module": {"resources": [{"address": "%[1]s.it", "type": %[1]q}]}}}}}}}}}`, want[0], source)
		if got := runOn(plan).stdout; !strings.Contains(got, want[1]) {
			t.Errorf("%s: got:\n%s", source, got)
		}
	}
}

func TestADigestKeepsTheWarningOfItsPlace(t *testing.T) {
	trigger := resource("null_resource.it", fmt.Sprintf(`{"triggers": {"a": "%x"}}`, sha256.Sum256([]byte(password))))
	if fix := entries(t, state(trigger, generated(password)))[0].Fix; !strings.HasPrefix(fix, fixDigest) || !strings.Contains(fix, "this replaces") {
		t.Errorf("the way out is %q", fix)
	}
}
