package audit

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// creation is a resource that a plan creates. Its fields are the members of JSON objects.
type creation struct{ address, known, unknown, marked, expressions string }

func planOf(creations ...creation) string {
	var changes, blocks []string
	for _, c := range creations {
		kind, _, _ := strings.Cut(c.address, ".")
		changes = append(changes, fmt.Sprintf(`{"address": %q, "type": %q, "change": {"after": {%s}, "after_unknown": {%s}, "after_sensitive": {%s}}}`,
			c.address, kind, c.known, c.unknown, c.marked))
		blocks = append(blocks, fmt.Sprintf(`{"address": %q, "type": %q, "expressions": {%s}}`, statefile.BlockOf(c.address), kind, c.expressions))
	}
	return `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` + strings.Join(changes, ",") +
		`], "configuration": {"root_module": {"resources": [` + strings.Join(blocks, ",") + `]}}}`
}

func refers(argument, address string) string {
	return fmt.Sprintf(`%q: {"references": ["%s.result", %[2]q]}`, argument, address)
}

func TestWhatAPlanWillPutInState(t *testing.T) {
	const data, value, secret = `"data": true`, `"value": true`, `"client_secret": true`
	for want, creations := range map[string][]creation{
		"data":          {{"kubernetes_secret.a[0]", "", data, data, refers("data", "a.b")}, {"kubernetes_secret.a", `"type": "kubernetes.io/service-account-token"`, data, data, ""}},
		"value":         {{"aws_ssm_parameter.a", "", value + `, "insecure_value": true`, value, refers("value", "a.b")}},
		"client_secret": {{"aws_cognito_user_pool_client.a", `"generate_secret": true`, secret, secret, ""}},
		"secret":        {{"aws_iam_access_key.a", `"pgp_key": null`, `"secret": true, "encrypted_secret": true`, "", ""}},
		"rule[1].pin":   {{"a_b.a", "", `"id": true, "rule": [false, {"pin": true}]`, `"rule": [{"pin": true}, {"pin": true}]`, ""}},
		"": {
			{"kubernetes_secret.a", "", data, data, ""}, {"kubernetes_secret.a", `"data_wo_revision": 1`, data, data, refers("data", "a.b")},
			{"aws_ssm_parameter.a", "", value, value, refers("value_wo", "a.b")},
			{"aws_ssm_parameter.a", "", value + `, "insecure_value": true`, value, refers("value", "a.b") + "," + refers("insecure_value", "a.b")},
			{"aws_cognito_user_pool_client.a", "", secret, secret, ""},
			{"aws_iam_access_key.a", "", `"secret": true, "pgp_key": true`, `"secret": true`, refers("pgp_key", "a.b")},
			{"aws_db_instance.a", "", `"password_wo_version": true, "master_user_secret": true`, `"password_wo_version": true`, ""},
		},
	} {
		for _, c := range creations {
			if got := entries(t, planOf(c)); want == "" {
				expect(t, got)
			} else {
				expect(t, got, c.address+" "+want+" planned")
			}
		}
	}
}

func TestAValueThatIsAlreadyInStateKeepsItsReason(t *testing.T) {
	plan := planOf(creation{"random_password.db", "", `"result": true`, "", ""})
	if got := runOn(plan).stdout; strings.Contains(got, reminder) || !strings.Contains(got, "1 distinct secret,") {
		t.Errorf("got:\n%s", got)
	}
	expect(t, entries(t, strings.Replace(plan, `"after":`, `"before": {"result": "`+password+`"}, "after":`, 1)), "random_password.db result known")
}

func TestAPlannedRandomValueGoesByItsReferences(t *testing.T) {
	generator := creation{address: "random_string.it[0]", unknown: `"result": true`}
	sink := creation{address: "mayfly_ssm_parameter.it", expressions: refers("value_wo", "random_string.it")}
	expect(t, entries(t, planOf(generator)))
	expect(t, entries(t, planOf(generator, sink)), "random_string.it[0] result planned")
	expect(t, entries(t, planOf(generator, creation{address: "aws_db_instance.it", expressions: refers("password", "random_string.it")})),
		"random_string.it[0] result planned")
	expect(t, entries(t, planOf(generator, sink, creation{address: "aws_s3_bucket.it", expressions: refers("bucket", "random_string.it")})))
	expect(t, entries(t, planOf(creation{address: "random_id.cookie_key", unknown: `"hex": true`})), "random_id.cookie_key hex planned")
}

func TestACarriedValueIsReported(t *testing.T) {
	const sink = "mayfly_secretsmanager_secret_data"
	private := `"private": ` + quote(inBase64(`{"mayfly": "`+inBase64(quote(privateKey))+`"}`))
	for _, document := range []string{
		state(resource(sink+".it", `{"carrying": true}`)), state(resource(sink+".it", `{"carrying": true}`, private)),
		`{"format_version": "1.0", "values": {"root_module": {"resources": [{"address": "` + sink + `.it", "type": "` + sink + `", "values": {"carrying": true}}]}}}`,
	} {
		got := entries(t, document)
		if expect(t, got, sink+".it (private) known"); len(got) == 1 && got[0].Fix != fixCarried {
			t.Errorf("the way out is %q", got[0].Fix)
		}
	}
}
