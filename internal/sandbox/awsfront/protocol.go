package awsfront

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// request is a call, parsed as far as all services have in common.
type request struct {
	*http.Request

	body      []byte
	operation string
	region    string
	caller    Identity
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

type refusal struct {
	code, message string
}

func (r request) form() url.Values {
	form, _ := url.ParseQuery(string(r.body))
	return form
}

func (r reply) ok() bool {
	return r.status == http.StatusOK
}

func (r reply) refusal() refusal {
	failure := decode[struct {
		Type    string `json:"__type"`
		Message string
	}](r.body)
	return refusal{failure.Type, failure.Message}
}

func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	// AWS's request IDs are UUIDs, and moto's are not.
	id := make([]byte, 16)
	_, _ = rand.Read(id)
	w.Header().Set("X-Amzn-Requestid", fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func refuse(req request, status int, code, message string) reply {
	if req.URL.Path == "/oauth2/token" {
		return jsonReply(status, map[string]string{"error": code, "error_description": message})
	}
	if strings.HasPrefix(req.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return reply{status, nil, fmt.Appendf(nil, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, escape(message))}
	}
	failure := jsonReply(status, map[string]string{"__type": code, "message": message})
	failure.header.Set("X-Amzn-Errortype", code)
	return failure
}

func invalid(req request, message string) reply {
	return refuse(req, http.StatusBadRequest, "ValidationException", message)
}

func jsonReply[Body any](status int, body Body) reply {
	return reply{status, http.Header{"Content-Type": {"application/json"}}, encode(body)}
}

// object is JSON of which only some members are looked at.
type object map[string]json.RawMessage

// UnmarshalJSON drops nulls, which moto writes where AWS leaves a member out.
func (o *object) UnmarshalJSON(encoded []byte) error {
	err := json.Unmarshal(encoded, (*map[string]json.RawMessage)(o))
	maps.DeleteFunc(*o, func(_ string, member json.RawMessage) bool { return string(member) == "null" })
	return err
}

func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// decode gives the zero value for what does not fit.
func decode[T any](encoded []byte) (value T) {
	_ = json.Unmarshal(encoded, &value)
	return value
}

func (o object) text(name string) string {
	return decode[string](o[name])
}
