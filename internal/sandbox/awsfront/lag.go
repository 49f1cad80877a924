package awsfront

import (
	"cmp"
	"net/http"
	"regexp"
	"sync"
)

// lag makes reads trail writes: after a write, each kind of read of that
// object twice gets the answer that it last got, or "not found".
type lag struct {
	mu      sync.Mutex
	writes  map[string]int     // by object
	answers map[string]*lagged // by request
}

type lagged struct {
	last   reply
	writes int // that last reflects
	stale  int // answers given since a later write
}

// Lag makes reads trail writes from now on.
func (f *Front) Lag() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lag = &lag{writes: map[string]int{}, answers: map[string]*lagged{}}
}

var (
	laggingWrites = map[string]bool{"ssm:PutParameter": true, "secretsmanager:PutSecretValue": true, "secretsmanager:CreateSecret": true}
	// Each with its code for "not found".
	laggingReads = map[string]string{
		"ssm:GetParameter":              "ParameterNotFound",
		"secretsmanager:GetSecretValue": "ResourceNotFoundException",
		"secretsmanager:DescribeSecret": "ResourceNotFoundException",
	}
	objectName = regexp.MustCompile(`^arn:.*:secret:(.*)-\w{6}$|^([^:]*)`)
)

func (l *lag) answer(req request, current func() reply) reply {
	input := decode[object](req.body)
	match := objectName.FindStringSubmatch(cmp.Or(input.text("Name"), input.text("SecretId")))
	name := match[1] + match[2]

	l.mu.Lock()
	defer l.mu.Unlock()
	if laggingWrites[req.operation] {
		l.writes[name]++
	}
	notFound, lags := laggingReads[req.operation]
	if !lags {
		return current()
	}
	key := req.operation + string(req.body)
	if l.answers[key] == nil {
		l.answers[key] = &lagged{last: refuse(req, http.StatusBadRequest, notFound, "It is not here yet.")}
	}
	answer := l.answers[key]
	if answer.stale++; answer.writes == l.writes[name] || answer.stale > 2 {
		*answer = lagged{last: current(), writes: l.writes[name]}
	}
	return answer.last
}
