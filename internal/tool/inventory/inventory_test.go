package inventory

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const password = "q7Zr2LmX9vTe4KbW8sNd"

func runOn(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errors strings.Builder
	code = Run(args, strings.NewReader(stdin), &out, &errors)
	return code, out.String(), errors.String()
}

func state(resources ...string) string {
	return `{"version": 4, "lineage": "x", "resources": [` + strings.Join(resources, ",") + `]}`
}

func resource(kind, attributes string, more ...string) string {
	return fmt.Sprintf(`{"mode": "managed", "type": %q, "name": "it", "instances": [{%s}]}`,
		kind, strings.Join(append(more, `"attributes": {`+attributes+`}`), ","))
}

func private(content string) string {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	return `"private": "` + encode(`{"mayfly": "`+encode(content)+`"}`) + `"`
}

func stack() string {
	var keys []string
	for i := range 8 {
		keys = append(keys, fmt.Sprintf(`"A_RATHER_LONG_KEY_%d"`, i))
	}
	return state(
		resource("random_password", `"result": "`+password+`"`),
		resource("mayfly_secretsmanager_secret_data",
			`"secret_id": "arn:aws:secretsmanager:eu-west-1:1:secret:db-Ab3dE9", "data_wo_revision": "1", `+
				`"changed_at": "2020-01-01T10:00:00Z", "rotate_after": "90d", "exposed": true`,
			private(`{"keys": ["password"]}`),
			`"dependencies": ["aws_secretsmanager_secret.db", "data.aws_region.this", "module.a.ephemeral.random_password.db"]`),
		resource("mayfly_kubernetes_secret", `"id": "shop/app", "data_wo_revision": null, "changed_at": "2021-02-03T00:00:00Z"`,
			private(`{"inherited": [`+strings.Join(keys, ",")+`]}`), `"index_key": "`+password+`"`,
			`"dependencies": ["data.aws_ssm_parameter.a", "kubernetes_namespace.shop", "random_password.it"]`),
		resource("mayfly_receipt", `"of": "opaque"`),
		resource("mayfly_ssm_parameter", `"id": "/old"`, `"deposed": "00a1b2c3"`),
		resource("mayfly_iam_access_key", `"id": "AKIA", "secret_id": "mail", "keys": {"secret": "SECRET"}`),
		resource("mayfly_cognito_user_pool_client", `"id": "web", "user_pool_id": "pool"`, `"index_key": 0`),
		resource("mayfly_cognito_user_pool_client", `"id": "api", "user_pool_id": "pool", "generate_secret": true`, `"index_key": 1`),
	)
}

func TestTable(t *testing.T) {
	const want = `CHANGED     DUE         PINNED  RESOURCE
-           -           no      mayfly_cognito_user_pool_client.it[1]
    writes  pool/api
-           -           yes     mayfly_iam_access_key.it
    writes  mail: AWS_ACCESS_KEY_ID, SECRET
2021-02-03  -           no      mayfly_kubernetes_secret.it[(secret)]
    writes  shop/app: A_RATHER_LONG_KEY_0, A_RATHER_LONG_KEY_1, A_RATHER_LONG_KEY_2,
            A_RATHER_LONG_KEY_3, A_RATHER_LONG_KEY_4, A_RATHER_LONG_KEY_5, A_RATHER_LONG_KEY_6,
            A_RATHER_LONG_KEY_7
    from    data.aws_ssm_parameter.a, random_password.it
2020-01-01  2020-03-31  yes     mayfly_secretsmanager_secret_data.it
    writes  db-Ab3dE9: password
    from    module.a.ephemeral.random_password.db
    EXPOSED
    OVERDUE

An earlier release stored no dates. "terraform apply -refresh-only" adds them.
Older copies of the state still hold each exposed value. Rotate it.
4 written, 2 pinned, 1 late, 1 exposed.
`
	if code, got, _ := runOn(stack()); code != Late || got != want {
		t.Errorf("got %d:\n%s", code, got)
	}
}

func TestJSON(t *testing.T) {
	_, printed, _ := runOn(stack(), "-json")
	got := strings.Join(strings.Fields(printed), "")
	for _, want := range []string{
		`{"secrets":[{"address":"mayfly_cognito_user_pool_client.it[1]","object":"pool/api","keys":[],"pinned":false,"fed_by":[],` +
			`"changed_at":null,"due_at":null,"exposed":false}`,
		`"changed_at":"2020-01-01T10:00:00Z","due_at":"2020-03-31T10:00:00Z","exposed":true,"problem":"overdue"}]}`,
	} {
		if !strings.Contains(got, want) || strings.Contains(got, password) {
			t.Errorf("got %s", got)
		}
	}
	if code, got, _ := runOn(state(), "-json"); code != InTime || got != "{\n  \"secrets\": []\n}\n" {
		t.Errorf("got %d: %s", code, got)
	}
}

func TestWhatIsLate(t *testing.T) {
	monthOld := `"changed_at": "` + time.Now().AddDate(0, 0, -30).Format(time.RFC3339) + `"`
	const pin = `"value_wo_version": "1"`
	for _, test := range []struct {
		attributes, maxAge string
		want               int
	}{
		{pin + "," + monthOld, "31d", InTime}, {pin + "," + monthOld, "29d", Late}, {monthOld, "29d", InTime},
		{pin, "29d", Late}, {`"id": "tracking"`, "29d", InTime},
		{pin + `, "rotate_after": "29d",` + monthOld, "90d", Late}, {pin + `, "rotate_after": "31d",` + monthOld, "90d", InTime},
	} {
		if code, got, _ := runOn(state(resource("mayfly_ssm_parameter", test.attributes)), "-max-age", test.maxAge); code != test.want {
			t.Errorf("%+v: got %d:\n%s", test, code, got)
		}
	}
}

func TestAnExposedValueFailsOnlyWhenAsked(t *testing.T) {
	for exposed, want := range map[string]int{"true": Late, "false": InTime, "null": InTime} {
		document := state(resource("mayfly_ssm_parameter", `"exposed": `+exposed))
		unasked, _, _ := runOn(document)
		if code, got, _ := runOn(document, "-fail-exposed"); code != want || unasked != InTime || strings.Contains(got, "EXPOSED") != (want == Late) {
			t.Errorf("%s: got %d and %d:\n%s", exposed, unasked, code, got)
		}
	}
}

func TestWhatLiesBehindAnotherResourceIsNotNamedAsASource(t *testing.T) {
	const (
		generator, read = `"ephemeral.random_password.root"`, `"ephemeral.mayfly_secretsmanager_secret_version.other"`
		stored          = `"mayfly_secretsmanager_secret_data.it", ` + generator
		database        = `"aws_db_instance.it", "random_password.it", ` + stored
	)
	for dependencies, want := range map[string]string{
		database:                             "[] [aws_db_instance.it]",
		database + ", " + read:               "[ephemeral.mayfly_secretsmanager_secret_version.other] [aws_db_instance.it]",
		stored:                               "[] [mayfly_secretsmanager_secret_data.it]",
		stored + ", " + read:                 "[mayfly_secretsmanager_secret_data.it ephemeral.mayfly_secretsmanager_secret_version.other] []",
		`"random_password.it", "aws_vpc.it"`: "[random_password.it] []",
	} {
		_, printed, _ := runOn(state(
			resource("mayfly_secretsmanager_secret_data", "", `"dependencies": [`+generator+`]`),
			resource("aws_db_instance", "", `"dependencies": ["random_password.it", `+stored+`]`),
			resource("mayfly_ssm_parameter", "", `"dependencies": [`+dependencies+`]`),
		), "-json")
		var got struct{ Secrets []secret }
		if err := json.Unmarshal([]byte(printed), &got); err != nil || fmt.Sprint(got.Secrets[1].FedBy, got.Secrets[1].Via) != want {
			t.Errorf("%s: got %s", dependencies, printed)
		}
	}
}

func TestStatesOfEarlierReleases(t *testing.T) {
	files, _ := filepath.Glob("../../e2e/testdata/state/v[12]*/terraform.tfstate")
	code, printed, _ := runOn("", append(files, "-json")...)
	var got struct{ Secrets []secret }
	if err := json.Unmarshal([]byte(printed), &got); err != nil || code != InTime || len(got.Secrets) < 12 {
		t.Fatalf("got %d, %v: %s", code, err, printed)
	}
	for _, s := range got.Secrets {
		lacksKeys := strings.HasPrefix(s.Address, "mayfly_kubernetes") && len(s.Keys) == 0
		if s.ChangedAt != nil || s.Object == "" || s.File == "" || lacksKeys || strings.Contains(s.Address, "pinned") && !s.Pinned {
			t.Errorf("got %+v", s)
		}
	}
	if code, _, _ := runOn("", append(files, "-max-age", "90d")...); code != Late {
		t.Errorf("got %d", code)
	}
}

func TestWhatCannotBeListedNeverReadsAsInTime(t *testing.T) {
	for _, test := range []struct {
		stdin, message string
		args           []string
	}{
		{stdin: "", message: "it is empty"},
		{stdin: `{"format_version": "1.0", "values": {}}`, message: "state pull"},
		{stdin: state(resource("mayfly_ssm_parameter", "", private(password))), message: "private state is damaged"},
		{stdin: state(resource("mayfly_ssm_parameter", `"changed_at": "`+password+`"`)), message: "changed_at or rotate_after is damaged"},
		{stdin: state(resource("mayfly_ssm_parameter", `"keys": "`+password+`"`)), message: "attributes are damaged"},
		{stdin: state(), args: []string{"-max-age", password}, message: "positive duration"},
		{stdin: state(), args: []string{"-max-age", ""}, message: "positive duration"},
		{stdin: state(), args: []string{"-max-age", "junk", "-max-age", "90d"}, message: "positive duration"},
		{stdin: "a.b c", message: `order mark: give it what "terraform state pull"`},
		{stdin: strings.Replace(stack(), "managed", password, 1), message: "a mode that Mayfly does not know"},
		{stdin: state(), args: []string{"-" + password}, message: "bad flag"},
	} {
		code, stdout, stderr := runOn(test.stdin, test.args...)
		if code != CouldNotTell || stdout != "" || !strings.Contains(stderr, test.message) || strings.Contains(stderr, password) {
			t.Errorf("expected %q, got %d: %s%s", test.message, code, stdout, stderr)
		}
	}
	if code, got, _ := runOn(stack(), "-", "missing"); code != CouldNotTell || !strings.Contains(got, "not complete") {
		t.Errorf("got %d:\n%s", code, got)
	}
}
