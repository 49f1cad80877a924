package awsclient

import (
	"context"
	"sync"

	"golang.org/x/time/rate"

	"terraform-provider-mayfly/internal/fault"
)

// quota is a default rate that AWS gives an account in each region.
type quota struct {
	name      string
	perSecond int
}

var (
	parameterReads = quota{"parameter reads", 40}
	secretBatches  = quota{"secret batches", 100}
)

// A bulk read would reach its quota at once, so it is always paced.
var alwaysPaced = map[string]quota{
	"ssm:GetParameters":                  parameterReads,
	"ssm:GetParametersByPath":            parameterReads,
	"secretsmanager:BatchGetSecretValue": secretBatches,
}

// Other calls run freely until AWS throttles one, since an account's quota may
// have been raised. From then on they queue, so that none starves in backoff.
var pacedOnceThrottled = map[string]quota{
	"ssm:GetParameter":                   parameterReads,
	"ssm:PutParameter":                   {"parameter writes", 3},
	"ssm:DeleteParameter":                {"parameter deletions", 3},
	"ssm:DescribeParameters":             {"parameter descriptions", 3},
	"cognito-idp:DescribeUserPoolClient": {"client descriptions", 5},
}

// pacer keeps calls inside AWS's default rates.
type pacer struct {
	mu       sync.Mutex
	limiters map[allowance]*rate.Limiter
}

// allowance is one account's share of a quota in one region.
type allowance struct {
	account, region string
	quota
}

// wait returns false if the operation's turn would come after its deadline.
func (p *pacer) wait(ctx context.Context, op *operation) bool {
	q, always := alwaysPaced[op.action]
	if !always {
		q = pacedOnceThrottled[op.action]
	}
	limiter := p.limiter(allowance{op.account, op.region, q}, always)
	// If ctx has ended, the attempt itself reports that.
	return limiter == nil || limiter.Wait(ctx) == nil || ctx.Err() != nil
}

func (p *pacer) throttled(op *operation) {
	if q, ok := pacedOnceThrottled[op.action]; ok {
		p.limiter(allowance{op.account, op.region, q}, true)
	}
}

func (p *pacer) limiter(key allowance, start bool) *rate.Limiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	if start && p.limiters[key] == nil {
		if p.limiters == nil {
			p.limiters = map[allowance]*rate.Limiter{}
		}
		// The burst and one second's refill together stay within the quota.
		burst := key.perSecond / 10
		p.limiters[key] = rate.NewLimiter(rate.Limit(key.perSecond-burst), max(burst, 1))
	}
	return p.limiters[key]
}

func overRate(action string) *fault.Error {
	return &fault.Error{Cause: "Too many " + action + " calls are queued to finish this one within the timeout.", Fix: slowDown}
}
