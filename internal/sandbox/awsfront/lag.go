package awsfront

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"
)

// lag makes reads trail writes: after a write, each kind of read of that
// object twice gets the answer that it last got, or "not found". A read of
// many objects trails a write of any, if it has been answered before.
type lag struct {
	also []string

	mu      sync.Mutex
	writes  map[string]int     // by object, and of all objects under ""
	answers map[string]*lagged // by request
}

type lagged struct {
	last   reply
	writes int       // that last reflects
	stale  int       // answers given since a later write
	since  time.Time // of the first of those
}

// longestLag is within the provider's wait, so that a slow machine does not turn two stale answers into a failure.
const longestLag = 4 * time.Second

// Lag makes reads trail writes from now on. ssm:DeleteParameter and
// ssm:DescribeParameters take part only if they are named.
func (f *Front) Lag(also ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lag = &lag{also: also, writes: map[string]int{}, answers: map[string]*lagged{}}
}

var (
	laggingWrites = []string{
		"iam:CreateAccessKey", "iam:DeleteAccessKey", "iam:UpdateAccessKey",
		"secretsmanager:CreateSecret", "secretsmanager:PutSecretValue", "secretsmanager:UpdateSecretVersionStage",
		"ssm:DeleteParameter", "ssm:PutParameter",
	}
	// Each with its code for "not found", or "" if it lists.
	laggingReads = map[string]string{
		"iam:ListAccessKeys":                  "",
		"secretsmanager:BatchGetSecretValue":  "",
		"secretsmanager:DescribeSecret":       "ResourceNotFoundException",
		"secretsmanager:GetSecretValue":       "ResourceNotFoundException",
		"secretsmanager:ListSecretVersionIds": "ResourceNotFoundException",
		"ssm:DescribeParameters":              "",
		"ssm:GetParameter":                    "ParameterNotFound",
		"ssm:GetParameters":                   "",
		"ssm:GetParametersByPath":             "",
	}
	laggingOnRequest = []string{"ssm:DeleteParameter", "ssm:DescribeParameters"}
	objectName       = regexp.MustCompile(`^arn:.*:secret:(.*)-\w{6}$|^([^:]*)`)
)

func (l *lag) answer(req request, current func() reply) reply {
	if slices.Contains(laggingOnRequest, req.operation) && !slices.Contains(l.also, req.operation) {
		return current()
	}
	input := decode[object](req.body)
	match := objectName.FindStringSubmatch(cmp.Or(input.text("Name"), input.text("SecretId"), req.form().Get("UserName")))
	name := match[1] + match[2]

	l.mu.Lock()
	defer l.mu.Unlock()
	notFound, lags := laggingReads[req.operation]
	if !lags {
		answer := current()
		if answer.ok() && slices.Contains(laggingWrites, req.operation) {
			l.writes[name]++
			l.writes[""]++
		}
		return answer
	}
	key := req.operation + string(req.body)
	if l.answers[key] == nil && notFound == "" {
		l.answers[key] = &lagged{writes: l.writes[name]}
	} else if l.answers[key] == nil {
		l.answers[key] = &lagged{last: refuse(req, http.StatusBadRequest, notFound, "It is not here yet.")}
	}
	answer := l.answers[key]
	if answer.stale++; answer.stale == 1 {
		answer.since = time.Now()
	}
	if answer.writes == l.writes[name] || answer.stale > 2 || time.Since(answer.since) > longestLag {
		*answer = lagged{last: current(), writes: l.writes[name]}
	}
	return answer.last
}
