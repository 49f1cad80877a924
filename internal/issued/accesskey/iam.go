package accesskey

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

const (
	maxKeys        = 2
	noSuchEntity   = "NoSuchEntity"
	upperAndDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

func isUserName(text string) bool {
	return text != "" && len(text) <= 64 && strings.Trim(text, upperAndDigits+"abcdefghijklmnopqrstuvwxyz_+=,.@-") == ""
}

func isKeyID(text string) bool {
	return len(text) >= 16 && len(text) <= 128 && strings.Trim(text, upperAndDigits) == ""
}

// user is one IAM user. Every call names it, since IAM would otherwise act on the caller.
type user struct {
	client *awsclient.Client
	name   string
}

// key is what IAM shows of an access key.
type key struct {
	id, status string
	created    time.Time
}

type keyList []key

func (l keyList) find(id string) (key, bool) {
	at := slices.IndexFunc(l, func(k key) bool { return k.id == id })
	if at < 0 {
		return key{}, false
	}
	return l[at], true
}

func (l keyList) has(id string) bool {
	_, found := l.find(id)
	return found
}

func (l keyList) without(ids ...string) keyList {
	return slices.DeleteFunc(slices.Clone(l), func(k key) bool { return slices.Contains(ids, k.id) })
}

func (u user) api() *iam.Client {
	return iam.NewFromConfig(u.client.Config)
}

// list waits out IAM's lag, for as long as the user is missing or the list is not as expected.
func (u user) list(ctx context.Context, expected func(keyList) bool) (keyList, error) {
	keys, err := call.Until(ctx, call.Lag, func() (keyList, error) { return u.listOnce(ctx) }, func(keys keyList, err error) bool {
		return !fault.HasCode(err, noSuchEntity) && (err != nil || expected(keys))
	})
	if fault.HasCode(err, noSuchEntity) {
		err = u.client.Fail(ctx, &fault.Error{
			Kind: fault.NotFound, Cause: "The user does not exist.",
			Fix: "Check `user` and the account.",
		})
	}
	return keys, err
}

func (u user) listOnce(ctx context.Context) (keyList, error) {
	var keys keyList
	err := u.client.EachPage(ctx, func(marker *string) (*string, int, error) {
		page, err := u.api().ListAccessKeys(ctx, &iam.ListAccessKeysInput{UserName: &u.name, Marker: marker})
		if err != nil {
			return nil, 0, err
		}
		if page.AccessKeyMetadata == nil {
			return nil, 0, u.client.Fail(ctx, fault.Malformed())
		}
		for _, k := range page.AccessKeyMetadata {
			if !isKeyID(aws.ToString(k.AccessKeyId)) || k.Status == "" || k.CreateDate == nil {
				return nil, 0, u.client.Fail(ctx, fault.Malformed())
			}
			keys = append(keys, key{*k.AccessKeyId, string(k.Status), *k.CreateDate})
		}
		return page.Marker, len(keys), nil
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

// create makes a key, and returns it with its secret. before is the keys that the user had.
func (u user) create(ctx context.Context, before keyList) (key, string, error) {
	// The call has no idempotency token, so it is repeated only after a plain refusal.
	out, err := call.Until(ctx, call.Lag, func() (*iam.CreateAccessKeyOutput, error) {
		return u.api().CreateAccessKey(call.AtMostOnce(ctx), &iam.CreateAccessKeyInput{UserName: &u.name})
	}, func(_ *iam.CreateAccessKeyOutput, err error) bool { return !isTransientRefusal(err) })
	switch {
	case fault.HasCode(err, "LimitExceeded"):
		failure := fault.From(err)
		failure.Fix = "A user can have two access keys. Delete one that is not in use, then apply again."
		return key{}, "", failure
	case err != nil && !fault.MayHaveLanded(err):
		return key{}, "", err
	case err == nil && complete(out.AccessKey):
		made := out.AccessKey
		return key{*made.AccessKeyId, active, *made.CreateDate}, *made.SecretAccessKey, nil
	case err == nil:
		err = u.client.Fail(ctx, fault.Malformed())
	}
	return key{}, "", u.explainLostReply(ctx, before, fault.Settled(err))
}

// isTransientRefusal includes what IAM's lag causes, after a user is made or a key deleted.
func isTransientRefusal(err error) bool {
	if err == nil {
		return false
	}
	code := fault.From(err).Code
	return awsclient.IsThrottle(code) || code == "LimitExceeded" || code == noSuchEntity
}

func complete(k *types.AccessKey) bool {
	return k != nil && isKeyID(aws.ToString(k.AccessKeyId)) && aws.ToString(k.SecretAccessKey) != "" && k.CreateDate != nil
}

// explainLostReply explains a create that may have made a key. A key that has
// appeared is named and not deleted, since someone else could have made it.
func (u user) explainLostReply(ctx context.Context, before keyList, failure *fault.Error) error {
	appeared := func(keys keyList) keyList {
		return slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return before.has(k.id) })
	}
	keys, _ := u.list(ctx, func(keys keyList) bool { return len(appeared(keys)) > 0 })
	if left := appeared(keys); len(left) > 0 {
		failure.Cause += " IAM seems to have made a key all the same, whose secret is lost."
		failure.Fix = u.howToDelete("Unless someone else has just made it, delete it and apply again:", left)
	} else {
		failure.Cause += " No new key has shown yet. If one was made, the next apply names it."
	}
	return failure
}

// setStatus reports whether the user has the key.
func (u user) setStatus(ctx context.Context, id, status string) (bool, error) {
	_, err := u.api().UpdateAccessKey(ctx, &iam.UpdateAccessKeyInput{UserName: &u.name, AccessKeyId: &id, Status: types.StatusType(status)})
	if fault.HasCode(err, noSuchEntity) {
		return false, nil
	}
	return err == nil, err
}

// delete reports whether the user had the key.
func (u user) delete(ctx context.Context, id string) (bool, error) {
	_, err := u.api().DeleteAccessKey(ctx, &iam.DeleteAccessKeyInput{UserName: &u.name, AccessKeyId: &id})
	if fault.HasCode(err, noSuchEntity) {
		return false, nil
	}
	return err == nil, err
}

// onceVisible repeats a call on a new key until IAM knows of the key.
func onceVisible(ctx context.Context, try func() (found bool, err error)) (bool, error) {
	return call.Until(ctx, call.Lag, try, func(found bool, err error) bool { return found || err != nil })
}

// howToDelete follows its lead with a command for each key.
func (u user) howToDelete(lead string, keys keyList) string {
	lead += "\n"
	for _, k := range keys {
		lead += "\n  " + u.deleteCommand(k.id) + "  # made " + timestamp(k.created)
	}
	return lead
}

func (u user) deleteCommand(id string) string {
	return fmt.Sprintf("aws iam delete-access-key --user-name %s --access-key-id %s", u.name, id)
}

func timestamp(t time.Time) string {
	return t.UTC().Format(time.RFC3339)
}
