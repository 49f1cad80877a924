package tap

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// Fault answers a call in the server's place.
type Fault func(Exchange)

// Exchange is a call that has not been answered yet.
type Exchange struct {
	Call

	w      http.ResponseWriter
	r      *http.Request
	server Server
}

// Pass lets the server answer.
func (x Exchange) Pass() {
	x.server.ServeHTTP(x.w, x.r)
}

// Refuse answers with an error in the server's protocol.
func Refuse(status int, code, message string) Fault {
	return func(x Exchange) { x.server.Refuse(x.w, x.r, status, code, message) }
}

// Reply answers 200 with the given body.
func Reply(body string) Fault {
	return func(x Exchange) {
		x.w.Header().Set("Content-Type", "application/json")
		_, _ = x.w.Write([]byte(body))
	}
}

// Delay passes the call on after a pause.
func Delay(pause time.Duration) Fault {
	return func(x Exchange) {
		time.Sleep(pause)
		x.Pass()
	}
}

// Deny refuses the call for lack of a right.
func Deny(x Exchange) {
	Refuse(http.StatusForbidden, "AccessDeniedException", "this caller cannot call "+x.Operation)(x)
}

// Throttle refuses the call as too frequent.
func Throttle(x Exchange) {
	Refuse(http.StatusTooManyRequests, "TooManyRequestsException", "Rate exceeded")(x)
}

// Crash answers 500.
func Crash(x Exchange) {
	Refuse(http.StatusInternalServerError, "InternalFailure", "something broke")(x)
}

// Echo refuses the call, and quotes it back in the ways that careless servers do.
func Echo(x Exchange) {
	Refuse(http.StatusBadRequest, "ValidationException", fmt.Sprintf(
		"policy says no to %s (%x, %s, %v) sent with %s %s", x.Body, x.Body, base64.StdEncoding.EncodeToString(x.Body), x.Body,
		x.r.Header.Get("Authorization"), x.r.Header.Get("X-Amz-Security-Token")))(x)
}

// Silence never answers.
func Silence(x Exchange) {
	<-x.r.Context().Done()
}

// Reset drops the connection without passing the call on.
func Reset(x Exchange) {
	conn, _, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// Unheard lets the server act, discards its reply, and answers with then.
func Unheard(then Fault) Fault {
	return func(x Exchange) {
		x.server.ServeHTTP(httptest.NewRecorder(), x.r)
		then(x)
	}
}

// Truncate ends the connection halfway through the server's reply.
func Truncate(x Exchange) {
	reply := httptest.NewRecorder()
	x.server.ServeHTTP(reply, x.r)
	maps.Copy(x.w.Header(), reply.Header())
	x.w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
	x.w.WriteHeader(reply.Code)
	_, _ = x.w.Write(reply.Body.Next(reply.Body.Len() / 2))
}

// Garble delivers the server's reply less its last bytes, as a whole one.
func Garble(x Exchange) {
	reply := httptest.NewRecorder()
	x.server.ServeHTTP(reply, x.r)
	Reply(string(reply.Body.Next(reply.Body.Len() * 9 / 10)))(x)
}
