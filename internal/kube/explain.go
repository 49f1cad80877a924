package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// The codes of faults that mean another writer got there first.
const (
	CodeAlreadyExists = string(metav1.StatusReasonAlreadyExists)
	CodeConflict      = string(metav1.StatusReasonConflict)
)

// TokenSizeAdvice warns of an EKS token that is longer than clusters are known
// to take, and is otherwise "". Only the cluster knows its own limit.
func TokenSizeAdvice(token string) string {
	if len(token) <= 4096 || !strings.HasPrefix(token, "k8s-aws-v1.") {
		return ""
	}
	return "The EKS token is longer than 4,096 bytes, which a cluster may refuse, because the AWS session token in it is so long. " +
		"To shorten it, give the role session fewer tags, or a shorter `policy`."
}

// explainUnsent describes a request that had no usable credentials, and so was never sent. It is nil for any other.
func explainUnsent(ctx context.Context, err error) *fault.Error {
	if err == nil {
		return nil
	}
	if _, fromTokenSource := errors.AsType[*fault.Error](err); fromTokenSource {
		return fault.Beneath(err)
	}
	if _, cause, fromPlugin := strings.Cut(err.Error(), "getting credentials: "); fromPlugin {
		// Only client-go's "exec:" errors are free of the plugin's output.
		if !strings.HasPrefix(cause, "exec: ") {
			cause = "its output is not an ExecCredential of the configured API version"
		}
		return &fault.Error{
			Cause: "The exec credential plugin failed: " + redact.Clean(ctx, cause) + ".",
			Fix:   "Run the plugin's command by hand, or set TF_LOG=DEBUG to see what it wrote to standard error.",
		}
	}
	if strings.Contains(err.Error(), "invalid header field value") {
		return &fault.Error{Cause: "The token holds a line break or another character that HTTP forbids.", Fix: checkBlock}
	}
	return nil
}

func explainReply(ctx context.Context, r request, got reply) *fault.Error {
	// Anything but a Status is from a proxy, and only its code is reported.
	var status metav1.Status
	if json.Unmarshal(got.body, &status) != nil || status.Kind != "Status" {
		status = metav1.Status{}
	}
	ctx = redact.WithLabelsIn(redact.With(ctx, got.token), r.body)
	answer := strings.TrimRight(fmt.Sprintf("The server answered %d: %s", got.status, redact.Clean(ctx, status.Message)), ":. ") + "."
	failure := &fault.Error{Code: string(status.Reason), Cause: answer, Fix: "Correct what the server names, then try again."}
	about := ""
	if status.Details != nil {
		about = status.Details.Kind
	}

	switch forbidden := got.status == http.StatusForbidden; {
	case got.status == http.StatusUnauthorized, forbidden && strings.Contains(status.Message, `"system:anonymous"`):
		failure.Cause = "The cluster did not accept the credentials. " + answer
		failure.Fix = "Check the provider's `kubernetes` block, and that the token has not expired. " +
			"On EKS, give the IAM identity an access entry, and use `eks` so that tokens are renewed."
		failure.Fix = strings.TrimSpace(failure.Fix + " " + TokenSizeAdvice(got.token))
	case got.status == http.StatusProxyAuthRequired:
		failure.Fix = fault.ProxySignIn
	case forbidden && status.Kind == "Status" && (r.verb == "get" || strings.Contains(status.Message, " cannot ")):
		failure.Kind, failure.Cause = fault.Denied, "Access is denied. "+answer
		failure.Fix = fmt.Sprintf("Grant this user the RBAC verb %q on %q in namespace %q.", r.verb, r.rbacResource(), r.namespace)
		if r.group != "" {
			failure.Fix = fmt.Sprintf("Grant this user the RBAC verb %q on %q, in a ClusterRole.", r.verb, r.rbacResource())
		}
	case got.status == http.StatusNotFound && about == r.resource:
		failure.Kind, failure.Cause = fault.NotFound, "It does not exist."
		failure.Fix = "Check the name and the namespace."
	case got.status == http.StatusNotFound && about == "namespaces":
		// The server checks the namespace first, even for a delete.
		if r.verb != "create" {
			failure.Kind = fault.NotFound
		}
		failure.Cause, failure.Fix = fmt.Sprintf("Namespace %q does not exist.", r.namespace), "Create the namespace, or correct its name."
	case got.status == http.StatusNotFound && about != "" && r.subresource != "":
		failure.Kind, failure.Fix = fault.NotFound, "Check the object that `bound_object_ref` names."
	case forbidden && status.Kind != "Status":
		failure.Fix = "A proxy in front of the cluster refused the request: check the credentials that it wants."
	case got.status == http.StatusNotFound, got.status < http.StatusBadRequest:
		failure.Fix = "Check that `host` is the address of a Kubernetes API server."
	case call.IsTransient(got.status):
		failure.Fix = "Check the health of the API server and its admission webhooks, then try again."
	}
	return failure
}
