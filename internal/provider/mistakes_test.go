package provider_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// These tests pass a secret to every argument that takes text, as someone might
// by mistake. They find the arguments in the schemas, so a new one is covered too.

const misplaced = "Zq7Xw2Kp9Lm4Vt8Rb3Nc6Hd5"

// misplacedSecrets has one of several lines, one of one line, and one that has
// only the characters of a name. The redact package tests other shapes.
var misplacedSecrets = map[string]string{
	"a kubeconfig": "apiVersion: v1\nusers:\n- user:\n    token: " + misplaced + "\n",
	"JSON":         `{"password":"` + misplaced + `"}`,
	"a JWT":        "eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJjaSJ9." + misplaced,
}

// object is a configuration as JSON.
type object = map[string]any

// samples fills the required arguments for which an arbitrary word would end the call early.
var samples = object{
	"role_arn": "arn:aws:iam::123456789012:role/r", "format": "dotenv", "payload": "1234", "signing_algorithm": "RS256",
	"api_version": "client.authentication.k8s.io/v1", "token_url": "http://127.0.0.1:9/oauth2/token",
}

func sample(name string, kind tftypes.Type) any {
	switch kind := kind.(type) {
	case tftypes.List:
		return []any{sample(name, kind.ElementType)}
	case tftypes.Set:
		return []any{sample(name, kind.ElementType)}
	case tftypes.Map:
		return object{"key": sample(name, kind.ElementType)}
	}
	switch {
	case samples[name] != nil:
		return samples[name]
	case kind.Is(tftypes.Number):
		return 1
	case kind.Is(tftypes.Bool):
		return true
	}
	return "mayfly-sample"
}

// member is an argument or a nested block.
type member struct {
	name     string
	required bool
	kind     tftypes.Type
	members  []member // nil unless it is nested
}

func membersOf(attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) (members []member) {
	for _, a := range attributes {
		m := member{name: a.Name, required: a.Required, kind: a.ValueType()}
		if a.NestedType != nil {
			m.members = membersOf(a.NestedType.Attributes, nil)
		}
		if a.Required || a.Optional {
			members = append(members, m)
		}
	}
	for _, b := range blocks {
		// The protocol does not say which blocks are required.
		required := b.TypeName == "metadata"
		members = append(members, member{b.TypeName, required, b.ValueType(), membersOf(b.Block.Attributes, b.Block.BlockTypes)})
	}
	return members
}

// holding gives a value the shape of the member: a collection of one, or the value itself.
func (m member) holding(value any) any {
	switch m.kind.(type) {
	case tftypes.List, tftypes.Set:
		return []any{value}
	case tftypes.Map:
		return object{"key": value}
	}
	return value
}

// leastOf adds the required members that base lacks.
func leastOf(members []member, base object) object {
	config := object{}
	for _, m := range members {
		if m.members != nil && m.required {
			config[m.name] = m.holding(leastOf(m.members, object{"name": "mayfly-sample"}))
		} else if m.required {
			config[m.name] = sample(m.name, m.kind)
		}
		if given, ok := base[m.name]; ok {
			config[m.name] = given
		}
	}
	return config
}

// misplace returns, by path, one configuration for each place that can take the secret.
func misplace(secret string, members []member, base object) map[string]object {
	configs := map[string]object{}
	add := func(path string, m member, value any) {
		configs[path] = leastOf(members, base)
		configs[path][m.name] = value
	}
	for _, m := range members {
		switch {
		case m.members != nil:
			inner, _ := leastOf(members, base)[m.name].(object)
			if list, ok := leastOf(members, base)[m.name].([]any); ok {
				inner, _ = list[0].(object)
			}
			for path, config := range misplace(secret, m.members, inner) {
				add(m.name+"."+path, m, m.holding(config))
			}
		case strings.Contains(m.kind.String(), "String"):
			add(m.name, m, m.holding(secret))
			if _, isMap := m.kind.(tftypes.Map); isMap {
				add(m.name+".(key)", m, object{secret: "value"})
			}
		}
	}
	return configs
}

// transcript is all that the provider said and logged.
type transcript struct {
	bytes.Buffer
}

// note records diagnostics, and reports whether they hold no error.
func (tr *transcript) note(diags []*tfprotov6.Diagnostic) bool {
	for _, d := range diags {
		_, _ = fmt.Fprintln(tr, d.Summary, d.Detail)
	}
	return !slices.ContainsFunc(diags, func(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError })
}

func (tr *transcript) check(t *testing.T, what string) {
	t.Helper()
	if len(leakscan.Places{"": tr.Bytes()}.Search(misplaced)) > 0 {
		t.Errorf("%s is printed:\n%s", what, tr)
	}
}

// use is how one kind of block is validated, and then run.
type use struct {
	schemas  map[string]*tfprotov6.Schema
	validate func(ctx context.Context, name string, config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic
	run      func(ctx context.Context, name string, config *tfprotov6.DynamicValue, tr *transcript)
}

func usesOf(p *providertest.Provider) map[string]use {
	server := p.Server
	return map[string]use{
		"ephemeral": {
			p.Schemas.EphemeralResourceSchemas,
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
				return sure(server.ValidateEphemeralResourceConfig(ctx, &tfprotov6.ValidateEphemeralResourceConfigRequest{TypeName: name, Config: config})).Diagnostics
			},
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue, tr *transcript) {
				tr.note(sure(server.OpenEphemeralResource(ctx, &tfprotov6.OpenEphemeralResourceRequest{TypeName: name, Config: config})).Diagnostics)
			},
		},
		"data": {
			p.Schemas.DataSourceSchemas,
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
				return sure(server.ValidateDataResourceConfig(ctx, &tfprotov6.ValidateDataResourceConfigRequest{TypeName: name, Config: config})).Diagnostics
			},
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue, tr *transcript) {
				tr.note(sure(server.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{TypeName: name, Config: config})).Diagnostics)
			},
		},
		"resource": {
			p.Schemas.ResourceSchemas,
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
				return sure(server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
					TypeName: name, Config: config, ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
				})).Diagnostics
			},
			func(ctx context.Context, name string, config *tfprotov6.DynamicValue, tr *transcript) {
				none := sure(providertest.Encode(p.Schemas.ResourceSchemas[name], "null"))
				planned := sure(server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: name, Config: config, ProposedNewState: config, PriorState: none}))
				if tr.note(planned.Diagnostics) {
					tr.note(sure(server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
						TypeName: name, Config: config, PriorState: none,
						PlannedState: planned.PlannedState, PlannedPrivate: planned.PlannedPrivate, PlannedIdentity: planned.PlannedIdentity,
					})).Diagnostics)
				}
			},
		},
	}
}

// try validates a block and, unless the argument at the path is refused, runs it.
// A sample that another argument refuses must not keep this one from being tried.
func (u use) try(ctx context.Context, name, path string, config object) (tr *transcript) {
	tr = &transcript{}
	ctx, cancel := context.WithTimeout(tflogtest.RootLogger(ctx, tr), 2*time.Second)
	defer cancel()
	encoded := sure(providertest.Encode(u.schemas[name], string(sure(json.Marshal(config)))))
	diags := u.validate(ctx, name, encoded)
	if !tr.note(diags) {
		argument, _, _ := strings.Cut(path, ".")
		if slices.ContainsFunc(diags, func(d *tfprotov6.Diagnostic) bool {
			return d.Attribute != nil && len(d.Attribute.Steps()) > 0 && d.Attribute.Steps()[0] == tftypes.AttributeName(argument)
		}) {
			return tr
		}
		// Terraform would not have gone on, so the block may rely on what was refused.
		defer func() { _ = recover() }()
	}
	u.run(ctx, name, encoded, tr)
	return tr
}

// carelessAnswers are the ways in which the servers refuse. One quotes the request.
var carelessAnswers = map[string]tap.Fault{
	"denied": tap.Deny,
	"quoted": func(x tap.Exchange) {
		tap.Refuse(http.StatusBadRequest, "ValidationException", fmt.Sprintf("no to %s %s", x.Path, x.Body))(x)
	},
}

func TestNoBlockPrintsASecretThatWasPassedByMistake(t *testing.T) {
	for answer, fault := range carelessAnswers {
		s := newServices(t)
		s.aws.Inject("", tap.Always, fault)
		s.kube.Inject("", tap.Always, fault)
		p := s.provider(object{"max_retries": 0})
		for kind, u := range usesOf(p) {
			for name, schema := range u.schemas {
				t.Run(answer+"/"+kind+"/"+name, func(t *testing.T) {
					members := membersOf(schema.Block.Attributes, schema.Block.BlockTypes)
					for what, secret := range misplacedSecrets {
						for path, config := range misplace(secret, members, object{"token_url": s.awsURL + "/oauth2/token"}) {
							u.try(t.Context(), name, path, config).check(t, what+" in "+path)
						}
						if kind == "resource" {
							tr := &transcript{}
							ctx := tflogtest.RootLogger(t.Context(), tr)
							tr.note(sure(p.Server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: name, ID: secret})).Diagnostics)
							tr.check(t, what+" as an import ID")
						}
					}
				})
			}
		}
		for _, server := range []*tap.Tap{s.aws, s.kube} {
			if !slices.ContainsFunc(server.Calls(""), func(c tap.Call) bool { return bytes.Contains(c.Body, []byte(misplaced)) }) {
				t.Error("no secret got as far as the server, so its answers were not tested")
			}
		}
	}
}

func TestProviderBlockPrintsNoSecretThatWasPassedByMistake(t *testing.T) {
	s := newServices(t)
	s.aws.Inject("", tap.Always, carelessAnswers["quoted"])
	s.kube.Inject("", tap.Always, carelessAnswers["quoted"])
	block := s.provider(nil).Schemas.Provider.Block
	members := membersOf(block.Attributes, block.BlockTypes)
	clusters := map[string]object{
		"by host": s.cluster(), "by kubeconfig": {"config_path": s.file(s.kubeconfig())}, "with no cluster": {},
	}
	for way, cluster := range clusters {
		base := s.block(object{"max_retries": 0, "timeout": "300ms", "kubernetes": []any{cluster}})
		for what, secret := range misplacedSecrets {
			configs := misplace(secret, members, base)
			for _, path := range slices.Sorted(maps.Keys(configs)) {
				if way != "by host" && !strings.HasPrefix(path, "kubernetes.") {
					continue
				}
				tr := &transcript{}
				ctx := tflogtest.RootLogger(t.Context(), tr)
				if p, err := providertest.Configure(ctx, string(sure(json.Marshal(configs[path]))), s.dial); err != nil {
					_, _ = fmt.Fprintln(tr, err)
				} else {
					for name, config := range map[string]string{"ssm_parameter": named, "kubernetes_secret": named, "cognito_client_token": s.grant(s.awsURL)} {
						_, err := p.Open(ctx, name, config)
						_, _ = fmt.Fprintln(tr, err)
					}
				}
				tr.check(t, what+" in "+path+", "+way+",")
			}
		}
	}
}

func TestVariablesPrintNoSecretThatWasPassedByMistake(t *testing.T) {
	s := newServices(t)
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/r")
	for _, variable := range []string{"AWS_CA_BUNDLE", "AWS_PROFILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBE_HOST"} {
		for what, secret := range misplacedSecrets {
			t.Run(variable+"/"+what, func(t *testing.T) {
				t.Setenv(variable, secret)
				name := "ssm_parameter"
				if strings.HasPrefix(variable, "KUBE") {
					name = "kubernetes_secret"
				}
				_, err := s.provider(object{"access_key": nil, "secret_key": nil, "kubernetes": nil}).Open(t.Context(), name, named)
				tr := &transcript{}
				_, _ = fmt.Fprintln(tr, err)
				tr.check(t, what)
				wantError(t, err, "Cannot read")
			})
		}
	}
}

func TestAMisplacedSecretIsDescribedAndAnOrdinaryNameIsQuoted(t *testing.T) {
	s := newServices(t)
	s.aws.Inject("", tap.Always, tap.Deny)
	document := "token:\n" + hidden
	for _, c := range []struct {
		block  object
		name   string
		config object
		want   string
	}{
		{nil, "secretsmanager_secret_version", object{"secret_id": document}, "read secret (not shown: it has a line break"},
		{nil, "secretsmanager_secret_version", object{"secret_id": hidden + "#1"}, "a character that no such name can have"},
		{nil, "secretsmanager_secret_version", object{"secret_id": "rds!db-1"}, `read secret "rds!db-1"`},
		{nil, "ssm_parameters", object{"names": []string{"/a", hidden + " 1"}}, "Cannot read the listed parameters"},
		{nil, "file", object{"path": document}, "read file (not shown: it has a line break"},
		{nil, "file", object{"path": "My Keys (old)/clé.pem"}, `read file "My Keys (old)/clé.pem"`},
		{object{"custom_ca_bundle": document}, "ssm_parameter", object{"name": "x"}, "`custom_ca_bundle` must be a file's path"},
		{object{"kubernetes": []object{{"config_path": document}}}, "kubernetes_secret", object{"name": "x"}, "`config_raw`"},
	} {
		_, err := s.provider(c.block).Open(t.Context(), c.name, string(sure(json.Marshal(c.config))))
		wantError(t, err, c.want)
	}
}
