package awsfront

import (
	"cmp"
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// ShortenSessions makes every later role session end after this long, whatever was asked for.
func (f *Front) ShortenSessions(life time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sessionLife = life
}

func (f *Front) assumeRole(req request) reply {
	form := req.form()
	role, err := arn.Parse(form.Get("RoleArn"))
	seconds, _ := strconv.Atoi(cmp.Or(form.Get("DurationSeconds"), "3600"))
	chained := !req.caller.Expires.IsZero()
	switch {
	case err != nil, seconds < 900, seconds > 43200, chained && seconds > 3600:
		return refuse(req, http.StatusBadRequest, "ValidationError", "The role's ARN or the duration is not allowed.")
	case req.caller.AccessKey == "" && form.Get("WebIdentityToken") == "":
		return refuse(req, http.StatusForbidden, "MissingAuthenticationToken", "The request is not signed.")
	}

	f.mu.Lock()
	life := cmp.Or(f.sessionLife, time.Duration(seconds)*time.Second)
	f.mu.Unlock()
	name, sessionName := path.Base(role.Resource), form.Get("RoleSessionName")
	session := f.keys.issue(Identity{
		Account: role.AccountID, Name: name, UserID: "AROA" + name + ":" + sessionName,
		ARN:          fmt.Sprintf("arn:%s:sts::%s:assumed-role/%s/%s", role.Partition, role.AccountID, name, sessionName),
		SessionToken: rand.Text() + "/+=", Expires: time.Now().Add(life).Truncate(time.Second),
	})
	f.remember(session.SecretKey, session.SessionToken)
	return stsReply(req, "<Credentials>"+
		element("AccessKeyId", session.AccessKey)+element("SecretAccessKey", session.SecretKey)+
		element("SessionToken", session.SessionToken)+element("Expiration", session.Expires.UTC().Format(time.RFC3339))+
		"</Credentials><AssumedRoleUser>"+element("Arn", session.ARN)+element("AssumedRoleId", session.UserID)+"</AssumedRoleUser>")
}

func (f *Front) getCallerIdentity(req request) reply {
	return stsReply(req, element("Account", req.caller.Account)+element("Arn", req.caller.ARN)+element("UserId", req.caller.UserID))
}

func (f *Front) getWebIdentityToken(req request) reply {
	seconds, _ := strconv.Atoi(cmp.Or(req.form().Get("DurationSeconds"), "300"))
	expires := time.Now().Add(time.Duration(seconds) * time.Second)
	if !req.caller.Expires.IsZero() && expires.After(req.caller.Expires) {
		return refuse(req, http.StatusForbidden, "SessionDurationEscalationException", "The token would outlive the session.")
	}
	token := rand.Text()
	f.remember(token)
	return stsReply(req, element("WebIdentityToken", token)+element("Expiration", expires.UTC().Format(time.RFC3339)))
}

func stsReply(req request, result string) reply {
	action := req.form().Get("Action")
	return reply{http.StatusOK, nil, fmt.Appendf(nil, "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, result)}
}

func element(name, text string) string {
	return "<" + name + ">" + escape(text) + "</" + name + ">"
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}
