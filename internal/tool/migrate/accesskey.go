package migrate

// An access key's secret exists only in state, so its move carries it into a new secret. From this:
//
//	resource "aws_iam_access_key" "ci" { user = "ci" }
//
// to this, with a moved block, and an ephemeral resource for the uses of the secret:
//
//	resource "mayfly_iam_access_key" "ci" {
//	  user          = "ci"
//	  secret_id     = aws_secretsmanager_secret.ci_key.arn
//	  keep_existing = true
//	}
//
//	resource "aws_secretsmanager_secret" "ci_key" { name_prefix = "shop-ci-key-" }

import (
	"slices"

	"terraform-provider-mayfly/internal/tool/config"
)

const smtpMember = "SES_SMTP_PASSWORD"

type accessKey struct {
	*candidate
	form     form
	name     string
	usesSMTP bool
	reader   reader
}

func newAccessKey(c *candidate) rewrite {
	c.to, c.unknownAtPlan = c.address("mayfly_iam_access_key", c.Name), true
	return &accessKey{candidate: c, form: form{kept: []string{"user", "status"}}, name: c.storeName("key")}
}

func (k *accessKey) check() {
	k.checkVersions()
	if isSet(k.Block, "pgp_key") {
		k.leaveEncrypted()
	} else {
		k.checkBody(k.form)
	}
	k.routeLikePeer()
	if slices.ContainsFunc(k.instances, func(i *instance) bool { return !i.holds("secret") }) {
		k.leave(k.Line, "a state lacks the key's secret, so a move would issue another key",
			"nothing, since that state does not hold the secret; to have Mayfly issue a new key, "+byHand)
	}
}

func (k *accessKey) read(_ *config.Ref, pick config.Pick) reading {
	switch pick.Path[0] {
	case "secret":
		return k.reader.read(k.candidate, versionType, k.name, ".values.AWS_SECRET_ACCESS_KEY")
	case "ses_smtp_password_v4":
		k.usesSMTP = true
		return k.reader.read(k.candidate, versionType, k.name, ".values."+smtpMember)
	}
	return k.kept(pick, "id", "user", "status", "create_date")
}

func (k *accessKey) takes(*config.Ref) bool { return false }

func (k *accessKey) edit() {
	// Where the old state has no secret, keep_existing fails the plan that would issue another key.
	k.addLines(k.addSecret(k.name, "The key of "+k.Address()), "keep_existing = true")
	if k.usesSMTP {
		k.addLines("keys = { ses_smtp_password_v4 = " + quote(smtpMember) + " }")
	}
	if _, all := ignoredEntries(k.Block); all { // That would hide the new arguments too.
		k.step.editor.Replace(k.Block, argument(k.Nested("lifecycle"), "ignore_changes").Expr.Range(), "[user, status]")
	}
	k.moveResource(k.form, nil)
	k.reader.addForSecret(k.candidate)
}
