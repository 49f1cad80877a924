package secrets

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

const (
	// labelElsewhere is AWS's code for a label that is not where the request says.
	labelElsewhere = "InvalidParameterException"
	// maxLabels leaves four of a secret's 20 labels free, since writes and rotations need some.
	maxLabels = 16
	// CodeLabelsFull is the code of a failure to add a label to a secret that has too many.
	CodeLabelsFull = "LabelsFull"
)

// AddLabel puts a label on the current version, if the secret has one. It returns
// a description that shows the label, and so also every change that was made before it.
func (c *Client) AddLabel(ctx context.Context, secretARN, label string) (Description, error) {
	return c.relabel(ctx, secretARN, label, func(secret Description) string { return secret.CurrentID })
}

// RemoveLabel takes a label off whichever version has it, and returns a description that lacks it.
func (c *Client) RemoveLabel(ctx context.Context, secretARN, label string) (Description, error) {
	return c.relabel(ctx, secretARN, label, func(Description) string { return "" })
}

// ReplaceLabels removes the old labels that are not wanted, and adds the wanted ones. It adds
// first, so that a run that stops halfway leaves one, unless the secret has no room for both.
func (c *Client) ReplaceLabels(ctx context.Context, secretARN string, old, wanted []string) error {
	unwanted := slices.DeleteFunc(slices.Clone(old), func(label string) bool { return slices.Contains(wanted, label) })
	each := func(labels []string, change func(context.Context, string, string) (Description, error)) error {
		for _, label := range labels {
			if _, err := change(ctx, secretARN, label); err != nil {
				return err
			}
		}
		return nil
	}
	err := each(wanted, c.AddLabel)
	isFull := fault.HasCode(err, CodeLabelsFull)
	if err == nil || isFull {
		err = each(unwanted, c.RemoveLabel)
	}
	if err == nil && isFull {
		err = each(wanted, c.AddLabel)
	}
	return err
}

// relabel moves a label until a description shows it on the wanted version, which is "" for none.
func (c *Client) relabel(ctx context.Context, secretARN, label string, wanted func(Description) string) (Description, error) {
	var (
		secret  Description
		movedTo string
	)
	try := func() (shown bool, err error) {
		if secret, err = c.DescribeSecret(ctx, secretARN); err != nil {
			return false, err
		}
		from, to := secret.Labels[label], wanted(secret)
		switch {
		case from == to, from != "" && from == movedTo:
			return true, nil
		case from == "" && len(secret.Labels) >= maxLabels:
			return false, c.Fail(ctx, &fault.Error{
				Code:  CodeLabelsFull,
				Cause: "The secret has too many staging labels to take another.",
				Fix:   "Remove labels that are no longer used, or spread the keys over several secrets.",
			})
		}
		movedTo = to
		// Both of these failures come of a description that lags.
		if err := c.moveLabel(ctx, secretARN, label, from, to); !fault.HasCode(err, labelElsewhere) && !fault.Is(err, fault.NotFound) {
			return false, err
		}
		return false, nil
	}
	isFinal := func(shown bool, err error) bool { return shown || (err != nil && !fault.Is(err, fault.NotFound)) }
	shown, err := call.Until(ctx, call.Lag, try, isFinal)
	if err == nil && !shown {
		// An earlier write's lag may have used up the first wait, and this move has a lag of its own.
		shown, err = call.Until(ctx, call.Lag, try, isFinal)
	}
	if err == nil && !shown {
		err = c.Fail(ctx, stored.StillLagging())
	}
	return secret, err
}

func (c *Client) moveLabel(ctx context.Context, secretARN, label, from, to string) error {
	out, err := secretsmanager.NewFromConfig(c.Config).UpdateSecretVersionStage(ctx, &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: &secretARN, VersionStage: &label, RemoveFromVersionId: awsclient.Optional(from), MoveToVersionId: awsclient.Optional(to),
	})
	if err == nil && out.ARN == nil {
		return c.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	return err
}
