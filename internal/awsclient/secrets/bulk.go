package secrets

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/fault"
)

const (
	secretsPerBatch = 20
	secretsPerPage  = 100
	maxFilters      = 10
	maxFilterLength = 512
)

// GetSecrets reads the current value of each secret, keyed by its ID as given.
func (c *Client) GetSecrets(ctx context.Context, ids []string) (stored.Bulk, error) {
	return stored.InBatches(ctx, ids, secretsPerBatch, c.getSecretBatch)
}

func (c *Client) getSecretBatch(ctx context.Context, ids []string, refused *stored.Refusals) (stored.Bulk, error) {
	// Replies are unordered and name each secret once, however it was asked for.
	answered := stored.NewBulk()
	inexact := map[string]stored.Value{}
	err := c.EachPage(ctx, func(token *string) (*string, int, error) {
		out, err := secretsmanager.NewFromConfig(c.Config).BatchGetSecretValue(ctx,
			&secretsmanager.BatchGetSecretValueInput{SecretIdList: ids, NextToken: token})
		if err != nil {
			return nil, 0, err
		}
		for _, entry := range out.SecretValues {
			upToDate := c.writes.secret(aws.ToString(entry.ARN)).accepts(aws.ToString(entry.VersionId))
			if value, ok := secretValue(entry.SecretString, entry.SecretBinary); ok && upToDate {
				answered.Values[aws.ToString(entry.Name)] = value
				answered.Values[aws.ToString(entry.ARN)] = value
				inexact[randomSuffix().ReplaceAllString(aws.ToString(entry.ARN), "")] = value
			}
		}
		for _, failure := range out.Errors {
			answered.Failed[aws.ToString(failure.SecretId)] = awsclient.ExplainAnswer(ctx,
				"secretsmanager:GetSecretValue", 0, aws.ToString(failure.ErrorCode), aws.ToString(failure.Message))
		}
		return out.NextToken, 0, nil
	})
	// AWS may refuse a whole batch for one ARN of another account.
	if err != nil && (!arn.IsARN(ids[0]) || !refusedForOne(err)) {
		return stored.Bulk{}, err
	}

	batch := stored.NewBulk()
	for _, id := range ids {
		if failure, ok := answered.Failed[id]; ok && !c.worthAskingAlone(id, failure) {
			refused.Record(batch, id, failure)
		} else if value, ok := answered.Values[id]; ok {
			batch.Values[id] = value
		} else if value, ok := inexact[id]; ok {
			batch.Values[id] = value
		} else if err := c.getAlone(ctx, id, batch, refused); err != nil {
			return stored.Bulk{}, err
		}
	}
	return batch, nil
}

// refusedForOne reports whether one of a batch's secrets could be the cause of its failure.
func refusedForOne(err error) bool {
	failure := fault.From(err)
	codes := []string{"InvalidParameterException", "InvalidRequestException", "ValidationException"}
	return failure.Kind != fault.Other || slices.Contains(codes, failure.Code)
}

// worthAskingAlone reports whether a single read might succeed where a batch
// failed. A batch cannot name the stage that a policy may demand, and may not
// reach another account.
func (c *Client) worthAskingAlone(id string, failure *fault.Error) bool {
	return awsclient.IsThrottle(failure.Code) || failure.Code == "InternalServiceError" ||
		failure.Kind == fault.Denied || arn.IsARN(id) || c.lacksWrittenSecret(id, failure)
}

// getAlone asks singly for an ID that a batch's reply did not settle, rather
// than guess that it is missing.
func (c *Client) getAlone(ctx context.Context, id string, batch stored.Bulk, refused *stored.Refusals) error {
	if refused.Skip(batch, id) {
		return nil
	}
	version, err := c.GetSecret(ctx, id, "", "")
	switch {
	case err == nil:
		batch.Values[id] = version.Value
	case fault.From(err).Code != "":
		refused.Record(batch, id, fault.From(err))
	default:
		return err
	}
	return nil
}

// FindSecrets lists the names that have the prefix and every one of the tags.
// It lists first and reads nothing, because AWS's filters match loosely (any
// prefix of a tag, keys and values apart) and a batch's reply carries no tags.
//
// The listing can be five minutes old. The secrets that this process has
// written are added to it, but some of the names may no longer exist.
func (c *Client) FindSecrets(ctx context.Context, prefix string, tags map[string]string) ([]string, error) {
	names, err := c.listSecrets(ctx, prefix, tags)
	if err != nil {
		return nil, err
	}
	for _, secretARN := range c.writtenSecrets() {
		ids := IDs(secretARN)
		name := ids[len(ids)-1]
		if !strings.HasPrefix(name, prefix) || slices.Contains(names, name) {
			continue
		}
		var secret Description
		if len(tags) > 0 {
			// By name, because the secret that was written may be another account's.
			secret, err = c.DescribeSecret(ctx, name)
			if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.PendingDeletion) {
				return nil, err
			}
		}
		if hasTags(secret.tags, tags) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (c *Client) listSecrets(ctx context.Context, prefix string, tags map[string]string) ([]string, error) {
	input := secretsmanager.ListSecretsInput{Filters: secretFilters(prefix, tags), MaxResults: new(int32(secretsPerPage))}
	var names []string
	err := c.EachPage(ctx, func(token *string) (*string, int, error) {
		input.NextToken = token
		out, err := secretsmanager.NewFromConfig(c.Config).ListSecrets(ctx, &input)
		if err != nil {
			return nil, 0, err
		}
		if out.SecretList == nil && out.NextToken == nil {
			return nil, 0, c.Fail(ctx, fault.Malformed())
		}
		for _, secret := range out.SecretList {
			name := aws.ToString(secret.Name)
			if secret.DeletedDate == nil && strings.HasPrefix(name, prefix) && hasTags(secret.Tags, tags) {
				names = append(names, name)
			}
		}
		return out.NextToken, len(names), nil
	})
	return names, err
}

// secretFilters narrows the listing as far as AWS's filter syntax safely
// allows: it has a small alphabet, and reads a leading "!" as "not".
func secretFilters(prefix string, tags map[string]string) []types.Filter {
	var filters []types.Filter
	add := func(key types.FilterNameStringType, value string) {
		if filterable().MatchString(value) && len(value) <= maxFilterLength && len(filters) < maxFilters {
			filters = append(filters, types.Filter{Key: key, Values: []string{value}})
		}
	}
	add(types.FilterNameStringTypeName, prefix)
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		add(types.FilterNameStringTypeTagKey, key)
		add(types.FilterNameStringTypeTagValue, tags[key])
	}
	return filters
}

var filterable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9:_@/+=.-]+$`) })

func hasTags(have []types.Tag, want map[string]string) bool {
	matched := 0
	for _, tag := range have {
		if value, ok := want[aws.ToString(tag.Key)]; ok && value == aws.ToString(tag.Value) {
			matched++
		}
	}
	return matched == len(want)
}
