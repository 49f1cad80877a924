package awsclient

import (
	"context"
	"encoding/xml"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/redact"
)

func (f *Factory) runAttempt(
	ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
) (middleware.FinalizeOutput, middleware.Metadata, error) {
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		// The SDK's own options for adding a product would rewrite its spaces and brackets.
		request.Header.Set("User-Agent", strings.TrimSpace(request.Header.Get("User-Agent")+" "+f.policy.UserAgent))
		// A server's error can repeat these.
		_, signature, _ := strings.Cut(request.Header.Get("Authorization"), "Signature=")
		ctx = redact.With(ctx, signature, request.Header.Get("X-Amz-Security-Token"))
	}
	op := operationIn(ctx)
	if op.action == "" {
		// The SDK is looking for credentials. With our many retries, a silent metadata service would leave it no time to look elsewhere.
		out, metadata, err := next.HandleFinalize(ctx, in)
		if op.attempts++; err != nil && op.attempts >= retry.DefaultMaxAttempts {
			err = verdict{error: err}
		}
		return out, metadata, err
	}
	if !f.pacer.wait(ctx, op) {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, verdict{error: overRate(op.action)}
	}
	op.attempts++
	op.reply = reply{}
	started, sendable := time.Now(), ctx.Err() == nil
	out, metadata, err := next.HandleFinalize(ctx, in)
	if err != nil && sendable && op.writes() && call.InDoubt(op.reply.status, err) {
		op.inDoubt = true
	}
	f.policy.Log(ctx, call.Attempt{
		Operation: op.action, Task: call.Task(ctx), Place: op.region, Number: op.attempts,
		Duration: time.Since(started), Status: op.reply.status, RequestID: op.reply.requestID,
	})
	if err == nil || ctx.Err() != nil {
		return out, metadata, err
	}
	if IsThrottle(codeOf(err)) {
		f.pacer.throttled(op)
	}
	op.last = explain(ctx, op, err)
	return out, metadata, judge(ctx, op, err)
}

func readWholeReply(
	ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	response, ok := out.RawResponse.(*smithyhttp.Response)
	op := operationIn(ctx)
	if err != nil || !ok {
		return out, metadata, err
	}
	op.reply = reply{response.StatusCode, call.RequestID(ctx, response.Header, "X-Amzn-Requestid")}
	body, err := call.Buffer(response.Response, op.maxReply)
	if err != nil {
		return out, metadata, &smithyhttp.RequestSendError{Err: err}
	}
	// The SDK's XML decoder takes a document that stops early for a whole one.
	speaksXML := strings.HasPrefix(op.action, "sts:") || strings.HasPrefix(op.action, "iam:")
	if speaksXML && xml.Unmarshal(body, &struct{}{}) != nil {
		return out, metadata, errors.New("the reply is not XML")
	}
	return out, metadata, nil
}
