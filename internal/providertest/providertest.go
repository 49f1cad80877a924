// Package providertest drives the provider in this process, through the plugin
// protocol, for tests that need many quick runs or an injected dialer.
package providertest

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/provider"
)

// Unknown is the string that stands for an unknown value in a JSON configuration.
const Unknown = "(known after apply)"

// Provider is a configured provider. Configurations are given as JSON.
type Provider struct {
	Server  tfprotov6.ProviderServer
	Schemas *tfprotov6.GetProviderSchemaResponse

	config *tfprotov6.DynamicValue
}

// Configure validates a provider block and configures a new provider with it.
func Configure(ctx context.Context, block string, dial call.Dialer) (*Provider, error) {
	return Serve(ctx, provider.Mayfly{Dial: dial}.Server(), block)
}

// Serve is Configure for any provider.
func Serve(ctx context.Context, server tfprotov6.ProviderServer, block string) (*Provider, error) {
	p := &Provider{Server: server}
	var err error
	if p.Schemas, err = p.Server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}); err != nil {
		return nil, err
	}
	config, err := Encode(p.Schemas.Provider, block)
	if err != nil {
		return nil, err
	}
	validated, err := p.Server.ValidateProviderConfig(ctx, &tfprotov6.ValidateProviderConfigRequest{Config: config})
	if err := errors.Join(err, failure(p.Schemas.Diagnostics), failure(validated.Diagnostics)); err != nil {
		return nil, err
	}
	p.config = config
	return p, p.Restart(ctx)
}

// Restart configures the provider again. Like a new process, it then remembers nothing.
func (p *Provider) Restart(ctx context.Context) error {
	configured, err := p.Server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: p.config})
	return errors.Join(err, failure(configured.Diagnostics))
}

// Encode converts a JSON configuration. What it leaves out is null.
func Encode(schema *tfprotov6.Schema, config string) (*tfprotov6.DynamicValue, error) {
	value, err := (&tfprotov6.DynamicValue{JSON: []byte(config)}).Unmarshal(schema.ValueType())
	if err != nil {
		return nil, err
	}
	if strings.Contains(config, Unknown) {
		value, _ = tftypes.Transform(value, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if v.Type().Is(tftypes.String) && v.Equal(tftypes.NewValue(tftypes.String, Unknown)) {
				return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
			}
			return v, nil
		})
	}
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), value)
	return &encoded, err
}

// Result is an object that the provider returned.
type Result struct {
	Value    tftypes.Value
	Warnings string
}

// Get returns an attribute, or an entry of one, as text. Null is "<null>", and
// a collection is its length.
func (r Result) Get(path ...string) string {
	value := r.Value
	for _, name := range path {
		var members map[string]tftypes.Value
		if value.As(&members) != nil || members[name].Type() == nil {
			return "<absent>"
		}
		value = members[name]
	}
	var (
		text    string
		truth   bool
		number  big.Float
		members map[string]tftypes.Value
		list    []tftypes.Value
	)
	switch {
	case !value.IsKnown():
		return Unknown
	case value.IsNull():
		return "<null>"
	case value.As(&text) == nil:
		return text
	case value.As(&truth) == nil:
		return fmt.Sprint(truth)
	case value.As(&number) == nil:
		return number.Text('f', -1)
	case value.As(&list) == nil:
		return fmt.Sprint(len(list))
	}
	_ = value.As(&members)
	return fmt.Sprint(len(members))
}

// Open validates and opens an ephemeral resource, named without its prefix.
func (p *Provider) Open(ctx context.Context, name, config string) (Result, error) {
	name = "mayfly_" + name
	schema := p.Schemas.EphemeralResourceSchemas[name]
	encoded, err := Encode(schema, config)
	if err != nil {
		return Result{}, err
	}
	validated, err := p.Server.ValidateEphemeralResourceConfig(ctx, &tfprotov6.ValidateEphemeralResourceConfigRequest{TypeName: name, Config: encoded})
	if err := errors.Join(err, failure(validated.Diagnostics)); err != nil {
		return Result{}, err
	}
	opened, err := p.Server.OpenEphemeralResource(ctx, &tfprotov6.OpenEphemeralResourceRequest{TypeName: name, Config: encoded})
	return result(schema, opened.Result, opened.Diagnostics, err)
}

func result(schema *tfprotov6.Schema, encoded *tfprotov6.DynamicValue, diags []*tfprotov6.Diagnostic, err error) (Result, error) {
	if err := errors.Join(err, failure(diags)); err != nil {
		return Result{}, err
	}
	value, err := encoded.Unmarshal(schema.ValueType())
	return Result{value, messages(diags, tfprotov6.DiagnosticSeverityWarning)}, err
}

func failure(diags []*tfprotov6.Diagnostic) error {
	if text := messages(diags, tfprotov6.DiagnosticSeverityError); text != "" {
		return errors.New(text)
	}
	return nil
}

func messages(diags []*tfprotov6.Diagnostic, severity tfprotov6.DiagnosticSeverity) string {
	var text strings.Builder
	for _, d := range diags {
		if d.Severity == severity {
			text.WriteString(d.Summary + ": " + d.Detail + "\n")
		}
	}
	return text.String()
}
