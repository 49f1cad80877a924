package parameters

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// ImageDataType is the data type of a parameter that holds a machine image's ID.
const ImageDataType = "aws:ec2:image"

// Settings is everything that PutParameter sets besides the value.
type Settings struct {
	Type           string
	DataType       string
	Description    string
	AllowedPattern string
	KeyID          string
	Tier           string
}

// Description is what can be known of a parameter without reading it.
type Description struct {
	Settings
	ARN      string
	Version  int64
	Modified time.Time
}

// DescribeParameter is limited to three calls a second: use it sparingly.
func (c *Client) DescribeParameter(ctx context.Context, name string) (Description, error) {
	p, err := c.findParameter(ctx, name)
	if err != nil {
		return Description{}, err
	}
	if p == nil {
		return Description{}, c.Fail(ctx, awsclient.Absent())
	}
	return Description{
		Settings: Settings{
			Type: string(p.Type), DataType: aws.ToString(p.DataType), Description: aws.ToString(p.Description),
			AllowedPattern: aws.ToString(p.AllowedPattern), KeyID: aws.ToString(p.KeyId), Tier: string(p.Tier),
		},
		ARN: aws.ToString(p.ARN), Version: p.Version, Modified: aws.ToTime(p.LastModifiedDate),
	}, nil
}

// findParameter gives nil for a parameter that does not exist. SSM can send empty pages before the one that has it.
func (c *Client) findParameter(ctx context.Context, name string) (found *types.ParameterMetadata, err error) {
	err = c.EachPage(ctx, func(token *string) (*string, int, error) {
		out, err := ssm.NewFromConfig(c.Config).DescribeParameters(ctx, &ssm.DescribeParametersInput{
			ParameterFilters: []types.ParameterStringFilter{{Key: new("Name"), Option: new("Equals"), Values: []string{name}}},
			MaxResults:       new(int32(50)),
			NextToken:        token,
		})
		switch {
		case err != nil:
			return nil, 0, err
		case out.Parameters == nil && out.NextToken == nil:
			return nil, 0, c.Fail(ctx, fault.Malformed())
		case len(out.Parameters) > 0:
			found = &out.Parameters[0]
			return nil, 0, nil
		}
		return out.NextToken, 0, nil
	})
	return found, err
}

// Written is what a put made.
type Written struct {
	Version int64
	Tier    string
}

// CreateParameter fails with the code ParameterAlreadyExists if the name is taken.
func (c *Client) CreateParameter(ctx context.Context, name, value string, settings Settings, tags map[string]string) (Written, error) {
	input := putInput(name, value, settings)
	input.Tags = ssmTags(tags)
	return c.putParameter(ctx, input)
}

// OverwriteParameter adds a version. SSM takes no tags with an overwrite.
func (c *Client) OverwriteParameter(ctx context.Context, name, value string, settings Settings) (Written, error) {
	return c.putParameter(ctx, overwriteInput(name, value, settings))
}

// OverwriteParameterOnce makes a single attempt, and reports whether another would be worth making.
func (c *Client) OverwriteParameterOnce(ctx context.Context, name, value string, settings Settings) (written Written, again bool, err error) {
	written, err = c.putParameter(ctx, overwriteInput(name, value, settings), func(o *ssm.Options) {
		o.Retryer = noRetry{o.Retryer, &again}
	})
	return written, again, err
}

// noRetry notes a retryer's verdict instead of acting on it.
type noRetry struct {
	aws.Retryer
	verdict *bool
}

func (r noRetry) IsErrorRetryable(err error) bool {
	*r.verdict = r.Retryer.IsErrorRetryable(err)
	return false
}

func overwriteInput(name, value string, settings Settings) *ssm.PutParameterInput {
	input := putInput(name, value, settings)
	input.Overwrite = new(true)
	// SSM keeps what an overwrite omits, so these are cleared by sending "".
	input.Description, input.AllowedPattern = &settings.Description, &settings.AllowedPattern
	return input
}

func putInput(name, value string, s Settings) *ssm.PutParameterInput {
	return &ssm.PutParameterInput{
		Name: &name, Value: &value, Type: types.ParameterType(s.Type), Tier: types.ParameterTier(s.Tier),
		DataType: awsclient.Optional(s.DataType), Description: awsclient.Optional(s.Description),
		AllowedPattern: awsclient.Optional(s.AllowedPattern), KeyId: awsclient.Optional(s.KeyID),
	}
}

func (c *Client) putParameter(ctx context.Context, input *ssm.PutParameterInput, options ...func(*ssm.Options)) (Written, error) {
	out, err := ssm.NewFromConfig(c.Config).PutParameter(redact.With(ctx, *input.Value), input, options...)
	if err != nil {
		return Written{}, err
	}
	if out.Version == 0 {
		return Written{}, c.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	// SSM checks an image's ID only after it has answered, so that version may never exist.
	if aws.ToString(input.DataType) != ImageDataType {
		c.wroteParameter(*input.Name, out.Version, out.ResultMetadata)
	}
	return Written{out.Version, string(out.Tier)}, nil
}

// DefaultParameterTier returns the tier that the account gives a put that names none.
func (c *Client) DefaultParameterTier(ctx context.Context) (string, error) {
	out, err := ssm.NewFromConfig(c.Config).GetServiceSetting(ctx, &ssm.GetServiceSettingInput{SettingId: new("/ssm/parameter-store/default-parameter-tier")})
	if err != nil {
		return "", err
	}
	if out.ServiceSetting == nil || out.ServiceSetting.SettingValue == nil {
		return "", c.Fail(ctx, fault.Malformed())
	}
	return *out.ServiceSetting.SettingValue, nil
}

// DeleteParameter deletes a parameter with all its versions.
func (c *Client) DeleteParameter(ctx context.Context, name string) error {
	out, err := ssm.NewFromConfig(c.Config).DeleteParameter(ctx, &ssm.DeleteParameterInput{Name: &name})
	if err == nil {
		c.wroteParameter(name, 0, out.ResultMetadata)
	}
	return err
}

// ParameterTags returns a parameter's tags.
func (c *Client) ParameterTags(ctx context.Context, name string) (map[string]string, error) {
	out, err := ssm.NewFromConfig(c.Config).ListTagsForResource(ctx, &ssm.ListTagsForResourceInput{
		ResourceType: types.ResourceTypeForTaggingParameter, ResourceId: &name,
	})
	if err != nil {
		return nil, err
	}
	if out.TagList == nil {
		return nil, c.Fail(ctx, fault.Malformed())
	}
	tags := map[string]string{}
	for _, tag := range out.TagList {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags, nil
}

// TagParameter sets some tags, removes those that are nil, and leaves the rest.
func (c *Client) TagParameter(ctx context.Context, name string, edits map[string]*string) error {
	set := map[string]string{}
	var remove []string
	for key, value := range edits {
		if value == nil {
			remove = append(remove, key)
		} else {
			set[key] = *value
		}
	}
	client := ssm.NewFromConfig(c.Config)
	if len(remove) > 0 {
		if _, err := client.RemoveTagsFromResource(ctx, &ssm.RemoveTagsFromResourceInput{
			ResourceType: types.ResourceTypeForTaggingParameter, ResourceId: &name, TagKeys: remove,
		}); err != nil {
			return err
		}
	}
	if len(set) == 0 {
		return nil
	}
	_, err := client.AddTagsToResource(ctx, &ssm.AddTagsToResourceInput{
		ResourceType: types.ResourceTypeForTaggingParameter, ResourceId: &name, Tags: ssmTags(set),
	})
	return err
}

func ssmTags(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: new(key), Value: new(tags[key])})
	}
	return list
}
