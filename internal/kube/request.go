package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// request is one call to the API server. It goes over client-go's transport but not through its REST client,
// which logs bodies, quotes replies in errors and does not retry a 500.
type request struct {
	verb        string // as RBAC names it
	group       string // with its version, for an object that is in no namespace
	namespace   string
	resource    string
	name        string
	subresource string
	body        []byte

	rejectedToken string // what the previous attempt carried, if it got a 401
}

// maxReply allows for the API server's limit of 3 MiB on a request, which an error may quote.
const maxReply = 8 << 20

var methods = map[string]string{
	"get": http.MethodGet, "create": http.MethodPost, "update": http.MethodPut, "patch": http.MethodPatch, "delete": http.MethodDelete,
}

type reply struct {
	status int
	header http.Header
	body   []byte
	token  string // what the request carried, in case the body repeats it
}

// toJSON encodes a request's body. Those are plain data, so it cannot fail.
func toJSON[T any](body T) []byte {
	encoded, _ := json.Marshal(body)
	return encoded
}

// do returns the body of a successful reply. Every request here is safe to
// repeat, so any failure that may pass is retried.
func (c *Client) do(ctx context.Context, r request) ([]byte, error) {
	var body []byte
	ctx = redact.WithLabels(ctx, c.labels...)
	mayRenew, inDoubt := c.renews, false
	failure := c.policy.Retry(ctx, func(ctx context.Context, number int) *call.Setback {
		sendable := ctx.Err() == nil
		got, err := c.attempt(ctx, r, number)
		if failure := explainUnsent(ctx, err); failure != nil {
			return &call.Setback{Failure: failure}
		}
		inDoubt = inDoubt || (sendable && r.writes() && call.InDoubt(got.status, err))
		if err != nil {
			return &call.Setback{Failure: fault.Network(err), Retry: call.WorthResending(err, number)}
		}
		if got.status < http.StatusMultipleChoices {
			body = got.body
			return nil
		}
		seconds, _ := strconv.Atoi(got.header.Get("Retry-After"))
		setback := &call.Setback{Failure: explainReply(ctx, r, got), After: time.Duration(seconds) * time.Second}
		setback.Retry = call.IsTransient(got.status)
		rejected := got.status == http.StatusUnauthorized
		if rejected {
			// client-go renews a rejected credential but does not send the request again, so do that once.
			setback.Retry, mayRenew, r.rejectedToken = mayRenew, false, got.token
		}
		if c.tokenSource != nil && (c.admission.pending(ctx, r, got.status) || (rejected && setback.Retry)) {
			setback.Retry, setback.After = true, admissionPause
		}
		return setback
	})
	switch {
	case failure == nil:
		return body, nil
	case inDoubt:
		failure = fault.Unconfirmed(failure)
	}
	return nil, c.Fail(ctx, failure)
}

func (c *Client) attempt(ctx context.Context, r request, number int) (got reply, err error) {
	type outcome struct {
		reply
		err error
	}
	started := time.Now()
	// An exec plugin ignores the context, so waiting for it must not.
	done := make(chan outcome, 1)
	go func() {
		got, err := c.send(ctx, r)
		done <- outcome{got, err}
	}()
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case result := <-done:
		got, err = result.reply, result.err
	}
	c.policy.Log(ctx, call.Attempt{
		Operation: r.verb + " " + r.rbacResource(), Task: call.Task(ctx), Place: c.place(), Number: number,
		Duration: time.Since(started), Status: got.status, RequestID: call.RequestID(ctx, got.header, "Audit-Id"),
	})
	return got, err
}

func (c *Client) send(ctx context.Context, r request) (reply, error) {
	address := c.server.JoinPath("api/v1/namespaces", r.namespace, r.resource, r.name, r.subresource)
	if r.group != "" {
		address = c.server.JoinPath("apis", r.group, r.resource, r.name, r.subresource)
	}
	out, err := http.NewRequestWithContext(ctx, methods[r.verb], address.String(), bytes.NewReader(r.body))
	if err != nil {
		return reply{}, err
	}
	out.Header.Set("Accept", "application/json")
	out.Header.Set("Content-Type", "application/json")
	if r.verb == "patch" {
		out.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if c.tokenSource != nil {
		token, err := c.tokenSource(ctx, r.rejectedToken)
		if err != nil {
			return reply{}, err
		}
		out.Header.Set("Authorization", "Bearer "+token)
	}
	in, err := c.http.Do(out)
	if err != nil {
		return reply{}, err
	}
	body, err := call.Buffer(in, maxReply)
	_, token, _ := strings.Cut(in.Request.Header.Get("Authorization"), " ")
	return reply{in.StatusCode, in.Header, body, token}, err
}

// writes reports whether the request changes an object. Asking for a token does not.
func (r request) writes() bool {
	return r.verb != "get" && r.subresource != "token"
}

// object is the reply to a request.
type object interface{ isWhole() bool }

// exchange makes a request, and decodes its reply.
func exchange[T object](ctx context.Context, c *Client, r request) (*T, error) {
	body, err := c.do(ctx, r)
	var decoded T
	switch {
	case err != nil:
		return nil, err
	case json.Unmarshal(body, &decoded) == nil && decoded.isWhole():
		return &decoded, nil
	case r.writes():
		return nil, c.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	return nil, c.Fail(ctx, fault.Malformed())
}

// deletion is the reply to a delete: a status, or the object if finalizers keep it.
type deletion metav1.TypeMeta

func (d deletion) isWhole() bool { return d.Kind != "" }

func (r request) rbacResource() string {
	return strings.TrimSuffix(r.resource+"/"+r.subresource, "/")
}
