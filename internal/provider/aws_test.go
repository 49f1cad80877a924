package provider_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

const invocation = `{"function_name": "echo", "payload": "1"}`

func TestEndpointSettingsReachTheRoleOfAProfileOrOfTheEnvironment(t *testing.T) {
	for _, name := range []string{"profile and variable", "profile and its endpoint_url", "web identity and variable", "variable for STS first"} {
		t.Run(name, func(t *testing.T) {
			s := newServices(t)
			block := object{"access_key": nil, "secret_key": nil, "endpoints": nil, "max_retries": 0}
			profiles := fmt.Sprintf("[profile keys]\naws_access_key_id = %s\naws_secret_access_key = %s\n[profile role]\nsource_profile = keys\nrole_arn = %s\n",
				s.user.AccessKey, s.user.SecretKey, someRole)
			block["profile"] = "role"
			switch name {
			case "profile and variable":
				t.Setenv("AWS_ENDPOINT_URL", s.awsURL)
			case "profile and its endpoint_url":
				profiles += "endpoint_url = " + s.awsURL + "\n"
			case "web identity and variable":
				block["profile"] = nil
				t.Setenv("AWS_ENDPOINT_URL", s.awsURL)
				t.Setenv("AWS_ROLE_ARN", someRole)
				t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", s.file("token"))
			default:
				t.Setenv("AWS_ENDPOINT_URL", "https://elsewhere.example")
				t.Setenv("AWS_ENDPOINT_URL_STS", s.awsURL)
			}
			block["shared_config_files"] = []string{s.file(profiles)}
			if _, err := s.provider(block).Open(t.Context(), "sts_credentials", "{}"); err != nil || len(s.aws.Calls("")) != 1 {
				t.Errorf("got %v after %d calls", err, len(s.aws.Calls("")))
			}
			for address := range s.refusedDials.Range {
				t.Errorf("tried to dial %s", address)
			}
		})
	}
}

func TestRejectedWebIdentityTokenIsTriedAFewTimes(t *testing.T) {
	s := newServices(t)
	block := object{"assume_role_with_web_identity": []object{{"role_arn": someRole, "web_identity_token": hidden}}, "timeout": "20s"}
	rejection := tap.Refuse(http.StatusBadRequest, "InvalidIdentityToken", "Couldn't retrieve verification key from your identity provider")
	s.aws.Inject("", 2, rejection)
	if _, err := s.provider(block).Open(t.Context(), "sts_credentials", "{}"); err != nil {
		t.Error(err)
	}

	s.aws.Forget()
	s.aws.Inject("", tap.Always, rejection)
	_, err := s.provider(block).Open(t.Context(), "sts_credentials", "{}")
	wantError(t, err, "rejected the web identity token")
	if calls := len(s.aws.Calls("")); calls != 5 {
		t.Errorf("a bad token was sent %d times", calls)
	}
}

func TestWrongClockIsCorrected(t *testing.T) {
	for _, ahead := range []time.Duration{time.Hour, -time.Hour} {
		s := newServices(t)
		s.account.SetClockAhead(ahead)
		if _, err := s.provider(object{"assume_role": []object{{"role_arn": someRole}}}).Open(t.Context(), "lambda_invocation", invocation); err != nil {
			t.Errorf("with AWS %s ahead: %v", ahead, err)
		}
	}

	s := newServices(t)
	s.aws.Inject("", tap.Always, tap.Refuse(http.StatusBadRequest, "InvalidSignatureException", "wrong key"))
	_, err := s.provider(nil).Open(t.Context(), "lambda_invocation", invocation)
	wantError(t, err, "rejected the credentials")
	if calls := len(s.aws.Calls("")); calls != 1 {
		t.Errorf("a wrong signature with a right clock was sent %d times", calls)
	}
}

func TestFunctionIsInvokedAgainOnlyIfLambdaRefusedToRunIt(t *testing.T) {
	for _, c := range []struct {
		code, message string
		again         bool
	}{
		{"ResourceNotReadyException", "", true},
		{"SnapStartNotReadyException", "", true},
		{"ENINotReadyException", "", true},
		{"CodeArtifactUserPendingException", "", true},
		{"EC2ThrottledException", "", true},
		{"ResourceConflictException", "The function is currently in the following state: Pending", true},
		{"ResourceConflictException", "The function is currently in the following state: Failed", false},
		{"SnapStartException", "", false},
		{"ServiceException", "", false},
	} {
		s := newServices(t)
		s.account.NotReady("echo", c.code, c.message)
		if _, err := s.provider(nil).Open(t.Context(), "lambda_invocation", invocation); (err == nil) != c.again {
			t.Errorf("%s %s: got %v", c.code, c.message, err)
		}
	}
}

func TestTokenEndpointIsTrustedThroughTheCABundle(t *testing.T) {
	s := newServices(t)
	grant := s.grant(s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"access_token": "granted"}`)
	}), true))
	open := func(block object) error {
		_, err := s.provider(block).Open(t.Context(), "cognito_client_token", grant)
		return err
	}
	wantError(t, open(nil), "certificate is not trusted")
	wantError(t, open(object{"custom_ca_bundle": s.file("no certificate")}), "holds no PEM certificate")
	if err := open(object{"custom_ca_bundle": s.file(s.authority)}); err != nil {
		t.Error(err)
	}
	t.Setenv("AWS_CA_BUNDLE", s.file(s.authority))
	if err := open(nil); err != nil {
		t.Error(err)
	}
}

func TestDeniedOrAbsentSecretExplainsARNs(t *testing.T) {
	const partial = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-secret"
	for _, c := range []struct {
		id, code string
		want     map[string]bool
	}{
		{"db", "AccessDeniedException", map[string]bool{"may not exist": true, "-??????": true, "whole ARN": false}},
		{partial, "AccessDeniedException", map[string]bool{"may not exist": true, "whole ARN": true}},
		{partial, "ResourceNotFoundException", map[string]bool{"-??????": false, "whole ARN": true}},
		{"db", "ResourceNotFoundException", map[string]bool{"does not exist": true, "whole ARN": false}},
	} {
		s := newServices(t)
		s.account.Withhold(c.id, c.code)
		_, err := s.provider(nil).Open(t.Context(), "secretsmanager_secret_version", fmt.Sprintf(`{"secret_id": %q}`, c.id))
		for phrase, want := range c.want {
			if strings.Contains(fmt.Sprint(err), phrase) != want {
				t.Errorf("%s, %s: want %q to be there: %t, in %v", c.id, c.code, phrase, want, err)
			}
		}
	}
}

func TestHugeReplyIsRefusedOnceAndTheLargestRealOneIsNot(t *testing.T) {
	s := newServices(t)
	huge := tap.Reply(strings.Repeat(" ", 20<<20))
	for name, config := range map[string]string{
		"ssm_parameter": named, "lambda_invocation": invocation, "kubernetes_secret": named, "cognito_client_token": s.grant(s.awsURL),
		"secretsmanager_secret_version": `{"secret_id": "x"}`,
	} {
		for _, server := range []*tap.Tap{s.aws, s.kube} {
			server.Heal()
			server.Forget()
			server.Inject("", tap.Always, huge)
		}
		_, err := s.provider(nil).Open(t.Context(), name, config)
		wantError(t, err, "The reply is larger than")
		if calls := len(s.aws.Calls("")) + len(s.kube.Calls("")); calls != 1 {
			t.Errorf("%s asked %d times", name, calls)
		}
	}

	s.aws.Heal()
	s.account.SetFunction("echo", func([]byte) ([]byte, bool) { return []byte(strings.Repeat("1", 6<<20+100)), false })
	if _, err := s.provider(nil).Open(t.Context(), "lambda_invocation", invocation); err != nil {
		t.Error(err)
	}
}

func TestSecretInARequestIDHeaderIsNotPrinted(t *testing.T) {
	const id = "0b6f2c9e-41d7-4a53-9c1e-7d2a8f5e3b60"
	for _, c := range []struct {
		header, payload string
		shown           bool
	}{{hidden, "1", false}, {id, `"` + id + `"`, false}, {id, "1", true}} {
		s := newServices(t)
		server := s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amzn-Requestid", c.header)
			w.WriteHeader(http.StatusBadRequest)
		}), false)
		_, err := s.provider(object{"endpoints": []object{{"lambda": server}}}).
			Open(t.Context(), "lambda_invocation", fmt.Sprintf(`{"function_name": "f", "payload": %q}`, c.payload))
		if err == nil || strings.Contains(err.Error(), c.header) != c.shown {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestOnlyABlockThatHasWaitForIsAdvisedToUseIt(t *testing.T) {
	s := newServices(t)
	s.aws.Inject("ssm:GetParameters", tap.Always, tap.Reply(`{"InvalidParameters": ["x"]}`))
	s.aws.Inject("", tap.Always, tap.Refuse(http.StatusBadRequest, "ResourceNotFoundException", ""))
	s.kube.Inject("", tap.Always, tap.Refuse(http.StatusNotFound, "", ""))
	p := s.provider(nil)
	for name, config := range map[string]string{
		"secretsmanager_secret_version": `{"secret_id": "x"}`, "kubernetes_secret": named, "ssm_parameters": `{"names": ["x"]}`,
	} {
		_, err := p.Open(t.Context(), name, config)
		for _, advice := range []string{"`wait_for`", "`allow_missing`", "-refresh=false"} {
			wantError(t, err, advice)
		}
	}
	_, err := p.Open(t.Context(), "lambda_invocation", invocation)
	if said := fmt.Sprint(err); !strings.Contains(said, "`wait_for`") || strings.Contains(said, "allow_missing") {
		t.Errorf("a function's absence gave %v", err)
	}

	// Neither a missing secret nor a missing cluster may lead a sink to that advice.
	onEKS := s.provider(object{"kubernetes": []object{{"eks": []object{{"name": "absent"}}}}})
	for name, config := range map[string]object{
		"mayfly_secretsmanager_secret_version": {"secret_id": "x", "secret_string_wo": "v"},
		"mayfly_kubernetes_secret":             {"metadata": []object{{"name": "x"}}},
	} {
		said := usesOf(onEKS)["resource"].try(t.Context(), name, "", config).String()
		if !strings.Contains(said, "does not exist") || strings.Contains(said, "`wait_for`") {
			t.Errorf("%s said %s", name, said)
		}
	}
}
