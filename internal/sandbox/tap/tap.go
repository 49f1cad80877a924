// Package tap counts the calls that pass through a sandbox server, and makes
// chosen ones fail.
package tap

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
)

// Always is the number of times that keeps a fault until Heal.
const Always = -1

// Call is one request.
type Call struct {
	Operation string // "ssm:GetParameter", "kubernetes:patch"
	Caller    string // a role's name, where the server knows it
	Path      string
	Body      []byte
}

// Server is what a Tap sits in front of.
type Server interface {
	http.Handler
	// Identify names a request's operation and caller.
	Identify(r *http.Request, body []byte) (operation, caller string)
	// Refuse writes an error in the server's own protocol.
	Refuse(w http.ResponseWriter, r *http.Request, status int, code, message string)
}

// Tap is an http.Handler in front of a Server.
type Tap struct {
	server Server

	mu    sync.Mutex
	calls []Call
	rules []*rule
}

type rule struct {
	operation string
	left      int
	fault     Fault
}

// New returns a tap that passes everything on.
func New(server Server) *Tap {
	return &Tap{server: server}
}

// Inject hands the next calls of an operation, or of any if it is "", to fault.
func (t *Tap) Inject(operation string, times int, fault Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rules = append(t.rules, &rule{operation, times, fault})
}

// Heal removes every fault.
func (t *Tap) Heal() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rules = nil
}

// Calls returns the calls of an operation, or all if it is "", since Forget.
func (t *Tap) Calls(operation string) []Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.calls), func(c Call) bool { return operation != "" && c.Operation != operation })
}

// Forget empties the record of calls.
func (t *Tap) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls = nil
}

func (t *Tap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	call := Call{Path: r.URL.Path, Body: body}
	call.Operation, call.Caller = t.server.Identify(r, body)
	t.record(call)(Exchange{Call: call, w: w, r: r, server: t.server})
}

func (t *Tap) record(call Call) Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls = append(t.calls, call)
	for _, rule := range t.rules {
		if rule.left != 0 && (rule.operation == "" || rule.operation == call.Operation) {
			rule.left--
			return rule.fault
		}
	}
	return Exchange.Pass
}
