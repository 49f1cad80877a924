package awsclient

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/fault"
)

const parametersPerBatch = 10

// Parameter is one version of an SSM parameter.
type Parameter struct {
	Name     string
	ARN      string
	Type     string
	DataType string
	Version  int64
	Value    string
}

// GetParameter reads a parameter by name or ARN, with or without a selector.
func (c *Client) GetParameter(ctx context.Context, id string, decrypt bool) (Parameter, error) {
	out, err := ssm.NewFromConfig(c.Config).GetParameter(ctx, &ssm.GetParameterInput{Name: &id, WithDecryption: &decrypt})
	if err != nil {
		return Parameter{}, err
	}
	p := out.Parameter
	if p == nil || p.Value == nil {
		return Parameter{}, c.Fail(ctx, fault.Malformed())
	}
	return Parameter{
		Name: aws.ToString(p.Name), ARN: aws.ToString(p.ARN), Type: string(p.Type),
		DataType: aws.ToString(p.DataType), Version: p.Version, Value: *p.Value,
	}, nil
}

// GetParameters reads and decrypts each parameter, keyed by its name as given.
func (c *Client) GetParameters(ctx context.Context, names []string) (Bulk, error) {
	return inBatches(ctx, names, parametersPerBatch, c.getParameterBatch)
}

func (c *Client) getParameterBatch(ctx context.Context, names []string) (Bulk, error) {
	out, err := ssm.NewFromConfig(c.Config).GetParameters(ctx, &ssm.GetParametersInput{Names: names, WithDecryption: new(true)})
	// SSM fails a whole batch for one parameter, without saying which.
	switch oneAtFault := fault.Is(err, fault.Denied) || fault.HasCode(err, "InvalidKeyId"); {
	case oneAtFault && len(names) > 1:
		return inBatches(ctx, names, 1, c.getParameterBatch)
	case oneAtFault:
		return Bulk{Failed: map[string]*fault.Error{names[0]: fault.From(err)}}, nil
	case err != nil:
		return Bulk{}, err
	}

	// Replies are sorted and de-duplicated, and hold the selector apart.
	values := map[string]SecretValue{}
	for _, p := range out.Parameters {
		if p.Value != nil {
			selector := aws.ToString(p.Selector)
			values[aws.ToString(p.Name)+selector] = valueOf(p)
			values[aws.ToString(p.ARN)+selector] = valueOf(p)
		}
	}
	invalid := map[string]bool{}
	for _, name := range out.InvalidParameters {
		invalid[name] = true
	}
	batch := NewBulk()
	for _, name := range names {
		value, found := values[name]
		switch {
		case invalid[name]:
			batch.Failed[name] = &fault.Error{Kind: fault.NotFound, Cause: "No such parameter, version or label exists.", Fix: checkName}
		case found:
			batch.Values[name] = value
		case len(names) == 1 && len(out.Parameters) == 1 && out.Parameters[0].Value != nil:
			batch.Values[name] = valueOf(out.Parameters[0])
		case len(names) == 1:
			return Bulk{}, c.Fail(ctx, fault.Malformed())
		default:
			// The reply spells this name another way: alone, it is unambiguous.
			alone, err := c.getParameterBatch(ctx, []string{name})
			if err != nil {
				return Bulk{}, err
			}
			batch.Add(alone)
		}
	}
	return batch, nil
}

// GetParametersByPath reads and decrypts the parameters under a path, keyed
// relative to it.
func (c *Client) GetParametersByPath(ctx context.Context, path string, recursive bool) (Bulk, error) {
	folder := strings.TrimSuffix(path, "/") + "/"
	found := NewBulk()
	err := c.eachPage(ctx, func(token *string) (*string, int, error) {
		out, err := ssm.NewFromConfig(c.Config).GetParametersByPath(ctx, &ssm.GetParametersByPathInput{
			Path: &path, Recursive: &recursive, WithDecryption: new(true), NextToken: token,
		})
		if err != nil {
			return nil, 0, err
		}
		if (out.Parameters == nil && out.NextToken == nil) || slices.ContainsFunc(out.Parameters, incomplete) {
			return nil, 0, c.Fail(ctx, fault.Malformed())
		}
		for _, p := range out.Parameters {
			found.Values[strings.TrimPrefix(*p.Name, folder)] = valueOf(p)
		}
		return out.NextToken, len(found.Values), nil
	})
	return found, err
}

func valueOf(p types.Parameter) SecretValue {
	return SecretValue{Bytes: []byte(*p.Value)}
}

func incomplete(p types.Parameter) bool {
	return p.Name == nil || p.Value == nil
}

// HasSelector reports whether a parameter's name or ARN ends in :version or :label.
func HasSelector(id string) bool {
	if parsed, err := arn.Parse(id); err == nil {
		id = parsed.Resource
	}
	return strings.Contains(id, ":")
}
