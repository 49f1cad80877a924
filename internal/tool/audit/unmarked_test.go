package audit

import (
	"strings"
	"testing"
)

func function(name, variables string) string {
	return resource("aws_lambda_function."+name, `{"environment": [{"variables": `+variables+`}]}`)
}

func TestReasonsOfUnmarkedSecrets(t *testing.T) {
	for want, texts := range map[string][]string{
		"shape": {
			"ghp_" + password + token, "jdbc:postgresql://db/app?user=app&password=" + password, "Server=db;Password=" + password + ";",
			"app:" + password + "@tcp(db)/shop", `{"auths": {"a": {"auth": "` + inBase64("a:"+password) + `"}}}`,
			"Authorization: Basic " + inBase64("a:"+password), "Authorization: Bearer " + password,
			inBase64("write_files:\n- encoding: gz+b64\n  content: " + inBase64(zipped(privateKey))),
		},
		"suspected": {"DB_HOST=db DB_PASSWORD=" + password, "auth:\n  token: " + password, `{"apiKey": "` + password + `"}`},
	} {
		for _, text := range texts {
			expect(t, entries(t, state(note(text))), "other_thing.it note "+want)
			if left := entries(t, state(note(text)), "-no-suspected"); (len(left) == 0) != (want == "suspected") {
				t.Errorf("%s: -no-suspected leaves %+v", text, left)
			}
		}
	}
}

func TestASectionOfAnINIFileNamesItsEntries(t *testing.T) {
	for text, isFound := range map[string]bool{
		"[passwords]\r\nalice = hello\r\n\r\nbob = " + password + "\r\n":         true,
		"content: |\n  [a]\n  b = c\n  [api_tokens]\n  ci=" + password + "\n":    true,
		"[passwords]\nalice = hello\n[builds]\nlatest = " + password:             false,
		"content: |\n  [passwords]\n  alice = hello\nlatest: " + password + "\n": false,
		"[credentials]\nclient_id = " + password + "\nregion = eu-west-1\n":      false,
	} {
		if got := entries(t, state(note(text))); (len(got) > 0) != isFound {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestUnmarkedSecretsAreFollowed(t *testing.T) {
	document := state(
		function("a", `{"DB_PASSWORD": "`+password+`", "A": "ghp_`+token+token+`"}`),
		resource("a_b.it", `{"x": "`+inBase64(password)+`", "y": "see ghp_`+token+token+`"}`),
	)
	const holder = "aws_lambda_function.a environment[0].variables"
	shape, copied := holder+".A shape", " copy of "+strings.Replace(holder, " ", ".", 1)
	expect(t, entries(t, document), holder+".DB_PASSWORD suspected", "a_b.it x"+copied+".DB_PASSWORD", shape, "a_b.it y"+copied+".A")
	expect(t, entries(t, document, "-no-suspected"), shape, "a_b.it y"+copied+".A")
}

func TestAnotherResourcesNameIsNoSuspect(t *testing.T) {
	holder := function("a", `{"DB_PASSWORD": "shopdb7"}`)
	expect(t, entries(t, state(holder)), "aws_lambda_function.a environment[0].variables.DB_PASSWORD suspected")
	expect(t, entries(t, state(holder, resource("aws_secretsmanager_secret.it", `{"name": "shopdb7"}`))))
	// A pod's annotation is often named after the Secret whose revision it holds.
	pod := resource("kubernetes_pod.it", `{"annotations": {"credentials": "`+token+`"}}`)
	expect(t, entries(t, state(pod)), "kubernetes_pod.it annotations.credentials suspected")
	expect(t, entries(t, state(pod, resource("mayfly_kubernetes_secret.it", `{"revision": "`+token+`"}`))))
	expect(t, entries(t, state(resource("a_b.it", `{"id": "`+token+`", "api_key": "`+token+`"}`))),
		"a_b.it api_key suspected", "a_b.it id copy of a_b.it.api_key")
}

func TestAMemberIsNotCutAtAnAmpersand(t *testing.T) {
	for _, form := range []string{"A=1\nPW=%s\n", "a: 1\npw: %s\n", "A=1\nOTHER=%s\n"} {
		value := "q7&Zr;2LmX9vTe4KbW"
		holder := resource("aws_secretsmanager_secret_version.it", `{"secret_string": `+quote(strings.Replace(form, "%s", value, 1))+`}`)
		expect(t, entries(t, state(holder, note(value))), "aws_secretsmanager_secret_version.it secret_string known",
			"other_thing.it note copy of aws_secretsmanager_secret_version.it.secret_string")
	}
}

func TestAssignmentsInsideAssignmentsAreTakenApartOnce(t *testing.T) {
	holder := resource("kubernetes_secret.it", `{"data": {"all": "`+strings.Repeat("name=value|", 2000)+` token=`+token+`"}}`)
	expect(t, entries(t, state(holder, note(token))), "kubernetes_secret.it data.all known",
		"other_thing.it note copy of kubernetes_secret.it.data.all")
}

func TestALimitIsAFinding(t *testing.T) {
	deep := "password=" + password
	for range 18 {
		deep = inBase64(deep)
	}
	for _, text := range []string{deep, inBase64(zipped(strings.Repeat(" ", 1<<20) + privateKey))} {
		expect(t, entries(t, state(note(text))), "other_thing.it note limit")
		expect(t, entries(t, state(note(text)), "-allow", file(t, "other_thing.it note")))
	}
	expect(t, entries(t, state(note(inBase64(zipped(strings.Repeat(" ", 1<<15)))))))
}

func TestWeakSecretsAreMasked(t *testing.T) {
	for _, holder := range []string{
		resource("aws_db_instance.it", `{"password": "sunshine"}`),
		resource("kubernetes_secret.it", `{"data": {"motto": "Sunshine"}}`),
		resource("aws_secretsmanager_secret_version.it", `{"secret_string": "{\"password\": \"sunshine\"}"}`),
		function("a", `{"DB_PASSWORD": "sunshine"}`),
	} {
		for _, key := range []string{"app:sunshine", "SUNSHINE", "a/SunShine/b"} {
			document := state(holder, resource("aws_mq_broker.it", `{"password": "x"}`, `"index_key": `+quote(key)))
			for _, format := range []string{"text", "json", "sarif", "github"} {
				got := runOn(document, "-format", format).stdout
				if strings.Contains(strings.ToLower(got), "sunshine") || !strings.Contains(got, "aws_mq_broker.it[(secret)]") {
					t.Errorf("got:\n%s", got)
				}
			}
			// A line that was written before the key was masked still works.
			if left := entries(t, document, "-allow", file(t, "aws_mq_broker.it["+quote(key)+"]")); len(left) != 1 {
				t.Errorf("got %+v", left)
			}
		}
	}
	expect(t, entries(t, state(resource("kubernetes_secret.it", `{"data": {"pw": "abc", "x-ABC": "1", "DB_PASSWORD": "password", "tabc": "2"}}`))),
		"kubernetes_secret.it data.pw known", "kubernetes_secret.it data[(secret)] known",
		"kubernetes_secret.it data.DB_PASSWORD known", "kubernetes_secret.it data.tabc known")
}

// A mark is random, so it may read like a name with the object's ID for its value.
func TestMayflysOwnMarksAreNoSuspects(t *testing.T) {
	const owner = `{"owner": "ONTHEREISANDERSTATIONSEPWD 0b1f6c52-7d3e-4a89-9c14-e5a2d8f3b670"}`
	expect(t, entries(t, state(resource("a_b.it", owner))), "a_b.it owner suspected")
	expect(t, entries(t, state(resource("mayfly_kubernetes_secret.it", owner))))
}
