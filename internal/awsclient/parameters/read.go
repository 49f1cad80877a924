package parameters

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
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
	Modified time.Time
}

// GetParameter reads a parameter by name or ARN. Without a selector, it is
// never older than a version that this process has written.
func (c *Client) GetParameter(ctx context.Context, id string, decrypt bool) (Parameter, error) {
	return afterParameterWrites(ctx, c, func() (Parameter, map[string]stamp, error) {
		parameter, found, err := c.getParameter(ctx, id, decrypt)
		return parameter, map[string]stamp{id: found}, err
	})
}

func (c *Client) getParameter(ctx context.Context, id string, decrypt bool) (Parameter, stamp, error) {
	out, err := ssm.NewFromConfig(c.Config).GetParameter(ctx, &ssm.GetParameterInput{Name: &id, WithDecryption: &decrypt})
	if err != nil {
		return Parameter{}, stamp{}, err
	}
	p := out.Parameter
	if p == nil || p.Value == nil {
		return Parameter{}, stamp{}, c.Fail(ctx, fault.Malformed())
	}
	return Parameter{
		Name: aws.ToString(p.Name), ARN: aws.ToString(p.ARN), Type: string(p.Type),
		DataType: aws.ToString(p.DataType), Version: p.Version, Value: *p.Value, Modified: aws.ToTime(p.LastModifiedDate),
	}, stampOf(*p), nil
}

// GetParameters reads and decrypts each parameter, keyed by its name as given.
func (c *Client) GetParameters(ctx context.Context, names []string) (stored.Bulk, error) {
	return stored.InBatches(ctx, names, parametersPerBatch, func(ctx context.Context, names []string, refused *stored.Refusals) (stored.Bulk, error) {
		return afterParameterWrites(ctx, c, func() (stored.Bulk, map[string]stamp, error) {
			batch := parameterBatch{stored.NewBulk(), map[string]stamp{}, refused}
			err := c.getParameterBatch(ctx, names, batch)
			return batch.Bulk, batch.stamps, err
		})
	})
}

// parameterBatch collects what the calls for one batch of names return.
type parameterBatch struct {
	stored.Bulk
	stamps  map[string]stamp
	refused *stored.Refusals
}

func (b parameterBatch) add(name string, p types.Parameter) {
	b.Values[name], b.stamps[name] = valueOf(p), stampOf(p)
}

func (c *Client) getParameterBatch(ctx context.Context, names []string, batch parameterBatch) error {
	out, err := ssm.NewFromConfig(c.Config).GetParameters(ctx, &ssm.GetParametersInput{Names: names, WithDecryption: new(true)})
	// SSM fails a whole batch for one parameter, without saying which.
	switch oneAtFault := fault.Is(err, fault.Denied) || fault.Is(err, fault.Undecryptable); {
	case oneAtFault && len(names) > 1:
		return c.getEachParameter(ctx, names, batch)
	case oneAtFault:
		batch.refused.Record(batch.Bulk, names[0], fault.From(err))
		return nil
	case err != nil:
		return err
	}

	// Replies are sorted and de-duplicated, and hold the selector apart.
	answered := map[string]types.Parameter{}
	for _, p := range out.Parameters {
		if p.Value != nil {
			selector := aws.ToString(p.Selector)
			answered[aws.ToString(p.Name)+selector] = p
			answered[aws.ToString(p.ARN)+selector] = p
		}
	}
	var respelled []string
	for _, name := range names {
		p, found := answered[name]
		switch {
		case slices.Contains(out.InvalidParameters, name):
			batch.Failed[name] = &fault.Error{Kind: fault.NotFound, Cause: "No such parameter, version or label exists.", Fix: awsclient.Absent().Fix}
			batch.stamps[name] = stamp{}
		case found:
			batch.add(name, p)
		case len(names) == 1 && len(out.Parameters) == 1 && out.Parameters[0].Value != nil:
			batch.add(name, out.Parameters[0])
		case len(names) == 1:
			return c.Fail(ctx, fault.Malformed())
		default:
			// The reply spells this name another way: alone, it is unambiguous.
			respelled = append(respelled, name)
		}
	}
	return c.getEachParameter(ctx, respelled, batch)
}

func (c *Client) getEachParameter(ctx context.Context, names []string, batch parameterBatch) error {
	for _, name := range names {
		if batch.refused.Skip(batch.Bulk, name) {
			continue
		}
		if err := c.getParameterBatch(ctx, []string{name}, batch); err != nil {
			return err
		}
	}
	return nil
}

// GetParametersByPath reads and decrypts the parameters under a path, keyed
// relative to it.
func (c *Client) GetParametersByPath(ctx context.Context, path string, recursive bool) (stored.Bulk, error) {
	folder := strings.TrimSuffix(path, "/") + "/"
	return afterParameterWrites(ctx, c, func() (stored.Bulk, map[string]stamp, error) {
		found, stamps := stored.NewBulk(), c.writtenUnder(folder, recursive)
		err := c.EachPage(ctx, func(token *string) (*string, int, error) {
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
				stamps["/"+strings.TrimPrefix(*p.Name, "/")] = stampOf(p)
			}
			return out.NextToken, len(found.Values), nil
		})
		return found, stamps, err
	})
}

func valueOf(p types.Parameter) stored.Value {
	return stored.Value{Bytes: []byte(*p.Value)}
}

func stampOf(p types.Parameter) stamp {
	return stamp{p.Version, aws.ToTime(p.LastModifiedDate)}
}

func incomplete(p types.Parameter) bool {
	return p.Name == nil || p.Value == nil
}
