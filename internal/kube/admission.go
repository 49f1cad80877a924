package kube

import (
	"context"
	"net/http"
	"sync"
	"time"

	"terraform-provider-mayfly/internal/call"
)

const (
	// admissionLag is how long a new EKS access entry may take to work.
	admissionLag = 15 * time.Second
	// A token's time is in whole seconds, so one signed sooner would be the same token.
	admissionPause = time.Second
)

// admission waits for an EKS access entry that the same apply has made. Until it
// works, the cluster answers 401 or 403. All of a client's requests share one
// wait, so that an identity that really lacks access delays a run only once.
type admission struct {
	begin sync.Once
	end   time.Time
}

// pending reports whether a refusal may pass, and starts the wait if so.
func (a *admission) pending(ctx context.Context, r request, status int) bool {
	// A denied read is usual in a plan under a read-only role, and is not worth a wait.
	applying := r.verb != "get" || call.IsAfterWrites(ctx)
	if status != http.StatusUnauthorized && (status != http.StatusForbidden || !applying) {
		return false
	}
	a.begin.Do(func() { a.end = time.Now().Add(admissionLag) })
	return time.Now().Before(a.end)
}
