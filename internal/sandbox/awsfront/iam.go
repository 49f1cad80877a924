package awsfront

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// moto has the users. Their keys are kept here, so that they can sign requests.
var iamOperations = handlers{
	"iam:CreateAccessKey": onKeys((*Front).createAccessKey),
	"iam:DeleteAccessKey": onKeys((*Front).changeAccessKey),
	"iam:ListAccessKeys":  onKeys((*Front).listAccessKeys),
	"iam:UpdateAccessKey": onKeys((*Front).changeAccessKey),
}

type iamState struct {
	mu   sync.Mutex
	keys map[string][]accessKey // by user
}

type accessKey struct {
	Identity
	status  string
	created time.Time
}

func (k accessKey) metadata() string {
	return element("UserName", k.Name) + element("AccessKeyId", k.AccessKey) + element("Status", k.status) +
		element("CreateDate", k.created.UTC().Format(time.RFC3339))
}

// onKeys finds the user whose keys a call is about. Without a name, that is the caller.
func onKeys(handle func(f *Front, req request, user string) reply) func(*Front, request) reply {
	return func(f *Front, req request) reply {
		name, lookUp := req.form().Get("UserName"), req
		lookUp.operation, lookUp.body = "iam:GetUser", []byte(url.Values{"Action": {"GetUser"}, "Version": {"2010-05-08"}, "UserName": {name}}.Encode())
		if name != "" && !f.forward(lookUp).ok() {
			return refuse(req, http.StatusNotFound, "NoSuchEntity", "The user with name "+name+" cannot be found.")
		}
		f.iam.mu.Lock()
		defer f.iam.mu.Unlock()
		if f.iam.keys == nil {
			f.iam.keys = map[string][]accessKey{}
		}
		return handle(f, req, cmp.Or(name, req.caller.Name))
	}
}

func (f *Front) createAccessKey(req request, user string) reply {
	if len(f.iam.keys[user]) == 2 {
		return refuse(req, http.StatusConflict, "LimitExceeded", "Cannot exceed quota for AccessKeysPerUser: 2")
	}
	key := accessKey{f.keys.User(f.ID, user), "Active", time.Now()}
	f.iam.keys[user] = append(f.iam.keys[user], key)
	f.remember(key.SecretKey)
	return stsReply(req, "<AccessKey>"+key.metadata()+element("SecretAccessKey", key.SecretKey)+"</AccessKey>")
}

func (f *Front) listAccessKeys(req request, user string) reply {
	members := ""
	for _, key := range f.iam.keys[user] {
		members += "<member>" + key.metadata() + "</member>"
	}
	return stsReply(req, "<AccessKeyMetadata>"+members+"</AccessKeyMetadata>"+element("IsTruncated", "false"))
}

// changeAccessKey deletes a key or sets its status. Only an active key can sign.
func (f *Front) changeAccessKey(req request, user string) reply {
	keys, id := f.iam.keys[user], req.form().Get("AccessKeyId")
	at := slices.IndexFunc(keys, func(key accessKey) bool { return key.AccessKey == id })
	if at < 0 {
		return refuse(req, http.StatusNotFound, "NoSuchEntity", "The Access Key with id "+id+" cannot be found.")
	}
	if keys[at].status = req.form().Get("Status"); keys[at].status == "Active" {
		f.keys.identities.Store(id, keys[at].Identity)
	} else {
		f.keys.identities.Delete(id)
	}
	if req.operation == "iam:DeleteAccessKey" {
		f.iam.keys[user] = slices.Delete(keys, at, at+1)
	}
	return stsReply(req, "")
}
