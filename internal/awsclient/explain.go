package awsclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	signInAgain = "Check or renew the credentials, and this machine's clock."
	slowDown    = "Lower Terraform's -parallelism, raise `timeout`, or ask AWS for a higher rate."
	checkName   = "Check the name, the region and the account."
	checkKey    = "Check that the KMS key exists, is enabled, and lets this identity use it."
	wholeARN    = " Give the whole ARN, with the hyphen and six random characters at its end: AWS can misread one without them."
)

// meaning is what an error code says to a user.
type meaning struct {
	kind  fault.Kind
	cause string
	fix   string
}

var (
	absent        = meaning{fault.NotFound, "It does not exist.", checkName}
	noSuchVersion = meaning{fault.NotFound, "It has no such version, stage or label.",
		"Check the version, stage or label, and that a value has been stored."}
	undecryptable = meaning{fault.Undecryptable, "It cannot be decrypted.", checkKey}
	unusableKey   = meaning{fault.Other, "Its KMS key cannot be used.", checkKey}
	rejected      = meaning{fault.Other, "AWS rejected the credentials.", signInAgain}
	beingDeleted  = meaning{fault.PendingDeletion, "It is scheduled for deletion.",
		"Restore it with `aws secretsmanager restore-secret`, or stop using it."}
	badToken = meaning{fault.Other, "AWS rejected the web identity token.",
		"Check the token's issuer, audience and expiry against the account's OIDC provider."}
)

var meanings = map[string]meaning{
	"ResourceNotFoundException": absent,
	"ParameterNotFound":         absent,
	"InvalidResourceId":         absent,
	"ParameterVersionNotFound":  noSuchVersion,
	"NoSuchEntity":              {fault.NotFound, "It does not exist.", "Check the name and the account."},

	"DecryptionFailure":        undecryptable,
	"InvalidKeyId":             undecryptable,
	"DisabledException":        undecryptable,
	"KMSInvalidStateException": undecryptable,
	"KeyUnavailableException":  undecryptable,
	"NotFoundException":        {fault.NotFound, "Its KMS key does not exist.", checkName},
	"EncryptionFailure":        unusableKey,
	"IncorrectKeyException":    {fault.Other, "It was encrypted under another key.", "Correct or remove `key_id`."},
	"InvalidCiphertextException": {fault.Other, "It cannot be decrypted.",
		"Check that `payload` came from KMS Encrypt, and that `context` matches exactly."},

	"UnrecognizedClientException": rejected,
	"InvalidClientTokenId":        rejected,
	"InvalidSignatureException":   rejected,
	"SignatureDoesNotMatch":       rejected,
	"IncompleteSignature":         rejected,
	"ExpiredToken":                rejected,
	"ExpiredTokenException":       rejected,
	"RequestExpired":              rejected,
	"InvalidIdentityToken":        badToken,
	"IDPRejectedClaim":            badToken,

	"PackedPolicyTooLarge":                           {fix: "Shorten the session's `policy`, `policy_arns` or `tags`."},
	"RegionDisabledException":                        {fix: "Activate STS in this region, in the account's IAM settings."},
	"OutboundWebIdentityFederationDisabledException": {fix: "Enable outbound identity federation in the account's IAM settings."},
	"SessionDurationEscalationException":             {fix: "Lower `duration_seconds`: the token may not outlive the session."},
	"DeveloperUserAlreadyRegisteredException":        {fix: "The login belongs to another identity: remove or correct `identity_id`."},
	"ResourceConflictException":                      {fix: "Another change or login conflicts with this one: check for it, then try again."},

	"LimitExceededException": {cause: "A quota is full.", fix: "Remove what is no longer used, or ask AWS for a higher quota."},
	"LimitExceeded":          {cause: "A quota is full.", fix: "An IAM user can have two access keys: delete one that is no longer used."},

	"ParameterMaxVersionLimitExceeded":  {fix: "Move the label off the parameter's oldest version, so that SSM can drop it."},
	"ParameterPatternMismatchException": {fix: "Change the value or `allowed_pattern`."},
	"HierarchyTypeMismatchException":    {fix: "SSM will not change this parameter's type in place: apply with -replace."},
}

func (m meaning) failure() *fault.Error {
	return &fault.Error{Kind: m.kind, Cause: m.cause, Fix: m.fix}
}

// Absent is the failure for an object that a reply shows not to exist.
func Absent() *fault.Error { return absent.failure() }

// BeingDeleted is the failure for a secret that a reply shows to be scheduled for deletion.
func BeingDeleted() *fault.Error { return beingDeleted.failure() }

// LacksVersion reports whether the object exists, and only the version that was asked for does not.
func LacksVersion(failure *fault.Error) bool {
	return strings.HasPrefix(failure.Cause, noSuchVersion.cause)
}

// explain turns one attempt's error into a fault.
func explain(ctx context.Context, op *operation, err error) *fault.Error {
	sent := op.inputJSON()
	ctx = redact.WithLabelsIn(ctx, sent)
	var failure *fault.Error
	_, noReply := errors.AsType[*smithyhttp.RequestSendError](err)
	switch answer, answered := errors.AsType[smithy.APIError](err); {
	case noReply:
		failure = fault.Network(err)
	case answered:
		failure = ExplainAnswer(ctx, op.action, op.reply.status, answer.ErrorCode(), answer.ErrorMessage())
	case op.reply.status >= http.StatusMultipleChoices:
		failure = ExplainAnswer(ctx, op.action, op.reply.status, "", "")
	default:
		failure = fault.Malformed()
	}
	if bytes.Contains(sent, []byte(`"SecretId":"arn:`)) && mayBeMisnamed(failure) {
		failure.Fix += wholeARN
	}
	if op.reply.requestID != "" {
		failure.Cause += " (Request ID " + op.reply.requestID + ".)"
	}
	if op.action == invoke && noReply && !fault.Unreachable(err) {
		failure.Cause += " The function may have run, so it was not invoked again."
	}
	return failure
}

func mayBeMisnamed(failure *fault.Error) bool {
	return failure.Kind == fault.Denied || strings.HasPrefix(failure.Cause, absent.cause)
}

// ExplainAnswer turns AWS's error code into a fault. It also serves for one secret's error inside a batch, which has no status.
func ExplainAnswer(ctx context.Context, action string, status int, code, message string) *fault.Error {
	m := meaningOf(action, status, code, message)
	said := fmt.Sprintf("HTTP %d", status)
	if code != "" {
		said = redact.Clean(ctx, strings.TrimSuffix(code+": "+message, ": "))
	}
	return &fault.Error{
		Kind:  m.kind,
		Code:  code,
		Cause: strings.TrimSpace(m.cause + " AWS answered " + strings.TrimSuffix(said, ".") + "."),
		Fix:   cmp.Or(m.fix, "Correct what AWS names, then try again."),
	}
}

func meaningOf(action string, status int, code, message string) meaning {
	message = strings.ToLower(message)
	m, known := meanings[code]
	switch {
	case code == "ResourceNotFoundException" && strings.Contains(message, "secret value for"):
		return noSuchVersion
	case code == "InvalidRequestException" && (strings.Contains(message, "deletion") || strings.Contains(message, "deleted")):
		return beingDeleted
	case code == "InvalidKeyId" && action == "ssm:PutParameter":
		return unusableKey
	case code == "LimitExceededException" && strings.HasPrefix(action, "secretsmanager:"):
		return meaning{cause: m.cause, fix: "Secrets Manager keeps 100 versions and prunes none under a day old: write less often."}
	case action == invoke && functionNotReady(code, message):
		return meaning{cause: "The function is not ready, and has not run.", fix: "Wait until its state is Active, then try again."}
	case known:
		return m
	case strings.HasPrefix(code, "AccessDenied") || code == "NotAuthorizedException":
		return denied(action)
	case status == http.StatusProxyAuthRequired:
		return meaning{fix: fault.ProxySignIn}
	case IsThrottle(code) || status == http.StatusTooManyRequests:
		return meaning{cause: "The call was throttled.", fix: slowDown}
	case status >= http.StatusInternalServerError:
		return meaning{cause: "The service failed.", fix: "Try again, and check the service's health in this region."}
	}
	return meaning{}
}

// onNoOneSecret lists the Secrets Manager actions that a policy grants on "*".
var onNoOneSecret = []string{"secretsmanager:BatchGetSecretValue", "secretsmanager:GetRandomPassword", "secretsmanager:ListSecrets"}

func denied(action string) meaning {
	m := meaning{fault.Denied, "Access is denied.", grant(action)}
	if strings.HasPrefix(action, "secretsmanager:") && !slices.Contains(onNoOneSecret, action) {
		m.fix += " The secret also may not exist, or may have been made anew: under a policy that names an exact ARN," +
			" AWS answers both with a denial. End the policy's ARN with the secret's name and `-??????` to avoid that."
	}
	return m
}

// unsendable explains an error that the SDK raised before any attempt.
func unsendable(ctx context.Context, err error) *fault.Error {
	return &fault.Error{
		Cause: "The request cannot be made: " + redact.Clean(ctx, err.Error()) + ".",
		Fix:   "Check the block's arguments, the region and any endpoint override.",
	}
}
