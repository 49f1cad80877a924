package source

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// LambdaInvocation is mayfly_lambda_invocation.
func LambdaInvocation() ephemeral.EphemeralResource {
	return &source[invocationModel]{name: "lambda_invocation", schema: invocationSchema, open: openInvocation}
}

type invocationModel struct {
	onAWS
	FunctionName    string       `tfsdk:"function_name"`
	Payload         string       `tfsdk:"payload"`
	Qualifier       *string      `tfsdk:"qualifier"`
	ClientContext   *string      `tfsdk:"client_context"`
	LogType         types.String `tfsdk:"log_type"`
	Timeout         types.String `tfsdk:"timeout"`
	Result          types.String `tfsdk:"result"`
	ResultBase64    types.String `tfsdk:"result_base64"`
	LogResult       types.String `tfsdk:"log_result"`
	StatusCode      types.Int64  `tfsdk:"status_code"`
	ExecutedVersion types.String `tfsdk:"executed_version"`
	FunctionError   types.String `tfsdk:"function_error"`
}

const (
	defaultInvocationTimeout = 15 * time.Minute
	maxPayloadSize           = 6 << 20
)

func invocationSchema() schema.Schema {
	withinLimit := check.That("must be within Lambda's limit of 6 MB", func(text string) bool { return len(text) <= maxPayloadSize })
	return schema.Schema{
		MarkdownDescription: "Invokes a Lambda function and gives its result. It runs during plan and again during apply, unless `wait_for = timestamp()`. A call that may have reached the function is never retried.",
		Attributes: withAWS(attributes{
			"function_name":    required("Name or ARN of the function."),
			"payload":          sensitive(required("The event, as JSON.", slices.Concat(withinLimit, check.JSON)...)),
			"qualifier":        optional("Version or alias to invoke. Defaults to `$LATEST`.", check.NotEmpty...),
			"client_context":   sensitive(optional("Base64 of JSON that the function finds in its context.")),
			"log_type":         optional("`Tail` to fill `log_result`. Defaults to `None`.", check.OneOf("None", "Tail")),
			"timeout":          optional("Deadline of the invocation, in place of the provider's. Defaults to `\"15m\"`.", check.Timeout...),
			"result":           secret("What the function returned; null if that is not UTF-8."),
			"result_base64":    secret("The exact bytes of `result`, in base64."),
			"log_result":       secret("The last 4 KB of the function's log, in base64, if `log_type` is `Tail`."),
			"status_code":      schema.Int64Attribute{Computed: true, MarkdownDescription: "HTTP status of the invocation: 200."},
			"executed_version": output("The version that ran, which tells what an alias pointed to."),
			"function_error":   output("Always null: a function's error fails the block."),
		}),
	}
}

func openInvocation(ctx context.Context, o *opening, m *invocationModel) error {
	ctx = call.For(ctx, "invoke function", m.FunctionName)
	ctx = redact.With(ctx, m.Payload, aws.ToString(m.ClientContext))
	client, err := m.connect(ctx, o, awsclient.RegionOf(m.FunctionName))
	if err != nil {
		return err
	}
	timeout, _ := time.ParseDuration(m.Timeout.ValueString()) // Zero if unset.
	invoking := call.WithTimeout(ctx, cmp.Or(timeout, defaultInvocationTimeout))
	// A function that was not found cannot have run.
	out, err := call.Until(ctx, lag(ctx, false), func() (*lambda.InvokeOutput, error) {
		return lambda.NewFromConfig(client.Config).Invoke(invoking, &lambda.InvokeInput{
			FunctionName:  &m.FunctionName,
			Payload:       []byte(m.Payload),
			Qualifier:     m.Qualifier,
			ClientContext: m.ClientContext,
			LogType:       lambdatypes.LogType(m.LogType.ValueString()),
		})
	}, call.Found)
	switch {
	case err != nil:
		return err
	case out.FunctionError != nil:
		return client.Fail(ctx, &fault.Error{
			Cause: "The function failed with errorType " + errorType(ctx, out.Payload) + ".",
			Fix:   "Its message is left out, since it may hold a secret: read it in the function's CloudWatch log.",
		})
	case out.ExecutedVersion == nil && !json.Valid(out.Payload):
		// A function may return anything, but Lambda always names the version.
		return client.Fail(ctx, fault.Malformed())
	}
	m.Result, m.ResultBase64 = o.text(ctx, "result", out.Payload), exact(out.Payload)
	m.LogResult = types.StringPointerValue(out.LogResult)
	m.StatusCode = types.Int64Value(int64(out.StatusCode))
	m.ExecutedVersion = types.StringPointerValue(out.ExecutedVersion)
	return nil
}

var typeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:$<>*-]{1,128}$`) })

func errorType(ctx context.Context, payload []byte) string {
	var failure struct {
		Type string `json:"errorType"`
	}
	if json.Unmarshal(payload, &failure) != nil || !typeName().MatchString(failure.Type) {
		return "unknown"
	}
	return redact.Clean(ctx, failure.Type)
}
