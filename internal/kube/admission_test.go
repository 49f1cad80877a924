package kube

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAccessEntryIsWaitedForOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a admission
		for i, step := range []struct {
			after  time.Duration
			verb   string
			status int
			want   bool
		}{
			{0, "get", http.StatusForbidden, false},
			{time.Hour, "create", http.StatusConflict, false},
			{time.Hour, "get", http.StatusUnauthorized, true},
			{14 * time.Second, "create", http.StatusForbidden, true},
			{2 * time.Second, "create", http.StatusUnauthorized, false},
		} {
			time.Sleep(step.after)
			if a.pending(t.Context(), request{verb: step.verb}, step.status) != step.want {
				t.Errorf("step %d: want %t", i, step.want)
			}
		}
	})
}
