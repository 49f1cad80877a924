package audit

import (
	"strings"
	"testing"
)

func TestARandomValueThatFeedsASecretIsItsOrigin(t *testing.T) {
	seed := resource("random_id.key", `{"id": "nzKhx0RbEY7_2A", "hex": "9f32a1c7445b118effd8", "b64_std": "nzKhx0RbEY7/2A==", "byte_length": 10}`)
	got := entries(t, state(seed, resource("kubernetes_secret.it", `{"data": {"SESSION": "9f32a1c7445b118effd8"}}`), note("nzKhx0RbEY7/2A==")))
	expect(t, got, "random_id.key id known", "random_id.key hex known", "random_id.key b64_std known",
		"kubernetes_secret.it data.SESSION copy of random_id.key.hex", "other_thing.it note copy of random_id.key.b64_std")
	if fix := got[len(got)-1].Fix; !strings.HasSuffix(fix, "ephemeral random_bytes") {
		t.Errorf("the way out is %q", fix)
	}

	suffix := resource("random_string.it", `{"id": "x7k2p9qa", "result": "x7k2p9qa"}`)
	expect(t, entries(t, state(suffix, resource("aws_db_instance.it", `{"password": "Aa1!x7k2p9qa"}`))),
		"random_string.it id known", "random_string.it result known", "aws_db_instance.it password copy of random_string.it.result")
	expect(t, entries(t, state(suffix, resource("kubernetes_secret.it", `{"data": {"ASSETS": "shop-x7k2p9qa"}}`))),
		"kubernetes_secret.it data.ASSETS known")
}

func randomString(name, value string, more ...string) string {
	return resource("random_string."+name, `{"id": "`+value+`", "result": "`+value+`"}`, more...)
}

func TestARandomValueInANameIsNoSecretAndHasNoCopies(t *testing.T) {
	const hex, uuid = "9f32a1c7445b118e", "3501d083-c142-464e-9c4d-cdb0691fa914"
	for inName, generator := range map[string]string{
		hex:                    resource("random_id.key", `{"id": "nzKhx0RbEY4", "hex": "`+hex+`"}`),
		uuid[:8]:               resource("random_uuid.token", `{"id": "`+uuid+`", "result": "`+uuid+`"}`),
		strings.ToLower(token): randomString("secret", token),
	} {
		name := "shop-" + inName
		got := entries(t, state(generator,
			resource("aws_eks_cluster.it", `{"name": "`+name+`", "arn": "arn:aws:eks:eu-west-1:1:cluster/`+name+`"}`),
			resource("aws_iam_role.it", `{"name": "`+name+`-nodes", "tags": {"cluster": "`+name+`"}}`),
			resource("mayfly_ssm_parameter.it", `{}`, `"dependencies": ["random_id.key", "random_uuid.token", "random_string.secret"]`),
			resource("kubernetes_secret.it", `{"data": {"CLUSTER": "`+name+`", "SECRET": "`+inName+`", "ROLES": "[\"`+name+`-nodes\"]",
				"PASSWORD": "`+password+inName+`"}}`),
			note(password+inName)))
		expect(t, got, "kubernetes_secret.it data.CLUSTER known", "kubernetes_secret.it data.SECRET known", "kubernetes_secret.it data.ROLES known",
			"kubernetes_secret.it data.PASSWORD known", "other_thing.it note copy of kubernetes_secret.it.data.PASSWORD")
	}
}

func TestARandomValueThatIsNoNameMayBeASecret(t *testing.T) {
	const dependent = `"dependencies": ["random_string.it"]`
	for name, test := range map[string]struct {
		resources []string
		isSecret  bool
	}{
		"unused":                  {[]string{randomString("it", token)}, false},
		"a sink depends on it":    {[]string{randomString("it", token), resource("mayfly_kubernetes_secret.it", `{}`, dependent)}, true},
		"a write-only argument":   {[]string{randomString("it", token), resource("a_b.it", `{"password_wo_version": 0}`, dependent)}, true},
		"an ordinary dependent":   {[]string{randomString("it", token), resource("a_b.it", `{"password_wo_version": null}`, dependent)}, false},
		"its name":                {[]string{randomString("cookie_key", token)}, true},
		"its instance key":        {[]string{randomString("it", token, `"index_key": "db_password"`)}, true},
		"too short":               {[]string{randomString("token", "a7x")}, false},
		"a name about a secret":   {[]string{randomString("secret_suffix", token)}, false},
		"a URL is no name for it": {[]string{randomString("token", token), resource("data.http.it", `{"id": "https://a/`+token+`"}`)}, true},
	} {
		got := entries(t, state(test.resources...))
		if (len(got) > 0) != test.isSecret || test.isSecret && !strings.HasSuffix(got[len(got)-1].Fix, "ephemeral random_password") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	shown := `{"format_version": "1.0", "values": {"root_module": {"child_modules": [{"resources": [
		{"address": "module.m[0].random_string.it[1]", "type": "random_string", "values": {"result": "` + token + `"}},
		{"address": "module.m[0].mayfly_ssm_parameter.it", "type": "mayfly_ssm_parameter", "values": {}, "depends_on": ["module.m.random_string.it"]}]}]}}}`
	expect(t, entries(t, shown), "module.m[0].random_string.it[1] result known")
}
