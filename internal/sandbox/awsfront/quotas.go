package awsfront

import (
	"sync/atomic"

	"golang.org/x/time/rate"
)

type quotas struct {
	limiters  map[string]*rate.Limiter
	throttled atomic.Int64
}

// EnforceRates throttles from now on at AWS's default rates. It returns a
// function that counts the calls refused.
func (f *Front) EnforceRates() (throttled func() int64) {
	perSecond := func(calls int) *rate.Limiter { return rate.NewLimiter(rate.Limit(calls), calls) }
	reads := perSecond(40)
	q := &quotas{limiters: map[string]*rate.Limiter{
		"ssm:GetParameter":                   reads,
		"ssm:GetParameters":                  reads,
		"ssm:GetParametersByPath":            reads,
		"ssm:PutParameter":                   perSecond(3),
		"ssm:DescribeParameters":             perSecond(3),
		"secretsmanager:BatchGetSecretValue": perSecond(100),
		"secretsmanager:PutSecretValue":      perSecond(50),
	}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.quotas = q
	return q.throttled.Load
}

func (q *quotas) allow(operation string) bool {
	if limiter := q.limiters[operation]; limiter != nil && !limiter.Allow() {
		q.throttled.Add(1)
		return false
	}
	return true
}
