// Package awsfront stands in front of moto. It adds the rules of AWS that moto
// does not enforce, and the operations that it lacks, and passes the rest on.
package awsfront

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Front is one AWS account.
type Front struct {
	ID string

	moto   string
	client *http.Client
	keys   *Keys
	// moto has a thread for each call and no lock on an account's objects, so
	// it answers 500 when one call adds to what another is searching.
	objects sync.RWMutex

	mu          sync.Mutex
	sessionLife time.Duration
	clockAhead  time.Duration
	notReady    map[string][]refusal // by function
	issued      []string
	logins      map[string]string // registry and OAuth passwords, by user
	clusters    map[string]Cluster
	functions   map[string]Function
	unreadable  map[string]refusal
	quotas      *quotas
	lag         *lag

	cognito    cognitoState
	iam        iamState
	parameters parameterState
	secrets    secretState
}

// New returns the front of the account with the given ID.
func New(id, motoURL string, keys *Keys) *Front {
	return &Front{
		ID: id, moto: motoURL, keys: keys, client: &http.Client{Transport: &http.Transport{}},
		logins: map[string]string{}, clusters: map[string]Cluster{}, unreadable: map[string]refusal{}, notReady: map[string][]refusal{},
		functions: map[string]Function{"echo": func(payload []byte) ([]byte, bool) { return payload, false }},
	}
}

// handlers are the operations that the front answers itself, by name.
type handlers map[string]func(*Front, request) reply

var otherOperations = handlers{
	"sts:AssumeRole":                   (*Front).assumeRole,
	"sts:AssumeRoleWithWebIdentity":    (*Front).assumeRole,
	"sts:GetCallerIdentity":            (*Front).getCallerIdentity,
	"sts:GetWebIdentityToken":          (*Front).getWebIdentityToken,
	"ecr:GetAuthorizationToken":        (*Front).getRegistryToken,
	"ecr-public:GetAuthorizationToken": (*Front).getRegistryToken,
	"registry:Login":                   (*Front).registryLogin,
	"eks:DescribeCluster":              (*Front).describeCluster,
	"lambda:Invoke":                    (*Front).invoke,
}

func handlerOf(operation string) func(*Front, request) reply {
	for _, service := range []handlers{
		cognitoOperations, identityProviderOperations, iamOperations, parameterOperations, secretOperations, databaseOperations, otherOperations,
	} {
		if handle, ours := service[operation]; ours {
			return handle
		}
	}
	return (*Front).forward
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/`)

// parse returns the request, and the access key that signed it if one did.
func (f *Front) parse(r *http.Request, body []byte) (request, string) {
	req, key, service := request{Request: r, body: body}, "", "sts"
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
		key, req.region, service = scope[1], scope[2], scope[3]
		req.caller, _ = f.keys.find(key)
	}
	target := r.Header.Get("X-Amz-Target")
	switch path := r.URL.Path; {
	case target != "":
		req.operation = service + ":" + target[strings.LastIndexByte(target, '.')+1:]
	case path == "/oauth2/token":
		req.operation = "oauth2:Token"
	case path == "/v2/":
		req.operation = "registry:Login"
	case service == "lambda" && strings.HasSuffix(path, "/invocations"):
		req.operation = "lambda:Invoke"
	case service == "eks" && r.Method == http.MethodGet:
		req.operation = "eks:DescribeCluster"
	default:
		req.operation = service + ":" + req.form().Get("Action")
	}
	return req, key
}

// Identify implements tap.Server.
func (f *Front) Identify(r *http.Request, body []byte) (operation, caller string) {
	req, _ := f.parse(r, body)
	return req.operation, req.caller.Name
}

// Refuse implements tap.Server.
func (f *Front) Refuse(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	refuse(request{Request: r}, status, code, message).send(w)
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	quotas, lag, now := f.quotas, f.lag, time.Now().Add(f.clockAhead)
	f.mu.Unlock()
	w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
	if signed, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date")); err == nil && now.Sub(signed).Abs() > 5*time.Minute {
		f.Refuse(w, r, http.StatusBadRequest, "InvalidSignatureException", "Signature expired.")
		return
	}
	f.answer(r, quotas, lag).send(w)
}

// SetClockAhead moves the account's clock. Like AWS, it refuses a signature
// that is more than five minutes off, and gives its own time in each reply.
func (f *Front) SetClockAhead(by time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clockAhead = by
}

// Unhindered serves the account with no throttling and no lag.
func (f *Front) Unhindered(w http.ResponseWriter, r *http.Request) {
	f.answer(r, nil, nil).send(w)
}

func (f *Front) answer(r *http.Request, quotas *quotas, lag *lag) reply {
	body, _ := io.ReadAll(r.Body) // What is cut short fails as malformed.
	req, key := f.parse(r, body)
	handle := handlerOf(req.operation)
	switch {
	case key != "" && (req.caller.AccessKey == "" || req.caller.SessionToken != req.Header.Get("X-Amz-Security-Token")):
		return refuse(req, http.StatusForbidden, "UnrecognizedClientException", "The security token included in the request is invalid.")
	case req.caller.expired():
		return refuse(req, http.StatusForbidden, "ExpiredTokenException", "The security token included in the request is expired.")
	case quotas != nil && !quotas.allow(req.operation):
		return refuse(req, http.StatusBadRequest, "ThrottlingException", "Rate exceeded")
	case lag != nil:
		return lag.answer(req, func() reply { return handle(f, req) })
	}
	return handle(f, req)
}

var reading = regexp.MustCompile(`:(BatchGet|Describe|Get|List)`)

// forward asks moto, which keeps each account's objects apart.
func (f *Front) forward(req request) reply {
	out, err := http.NewRequestWithContext(req.Context(), req.Method, f.moto+req.URL.RequestURI(), bytes.NewReader(req.body))
	if err != nil {
		return refuse(req, http.StatusBadGateway, "InternalFailure", err.Error())
	}
	out.Header = req.Header.Clone()
	out.Header.Set("X-Moto-Account-Id", f.ID)
	var lock sync.Locker = &f.objects
	if reading.MatchString(req.operation) {
		lock = f.objects.RLocker()
	}
	lock.Lock()
	in, err := f.client.Do(out)
	lock.Unlock()
	if err != nil {
		return refuse(req, http.StatusBadGateway, "InternalFailure", err.Error())
	}
	defer func() { _ = in.Body.Close() }()
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return refuse(req, http.StatusBadGateway, "InternalFailure", err.Error())
	}
	in.Header.Del("Content-Length")
	in.Header.Del("Connection")
	in.Header.Del("Date")
	minted := decode[struct{ RandomPassword, Token string }](body)
	f.remember(minted.RandomPassword, minted.Token)
	return reply{in.StatusCode, in.Header, body}
}

// as returns another call to the same JSON service, by the same caller.
func as[Input any](req request, operation string, input Input) request {
	target, _, _ := strings.Cut(req.Header.Get("X-Amz-Target"), ".")
	req.Request = req.Clone(req.Context())
	req.Header.Set("X-Amz-Target", target+"."+operation)
	req.body = encode(input)
	return req
}

func (f *Front) remember(secrets ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" {
			f.issued = append(f.issued, secret)
		}
	}
}

// Issued returns every password, token and key that the account has minted.
func (f *Front) Issued() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return append([]string{}, f.issued...)
}

// afterEmptyPage starts a listing with a page that has only a next token, as AWS may.
func (f *Front) afterEmptyPage(req request) reply {
	const token = "after-the-empty-page"
	input := decode[object](req.body)
	switch input.text("NextToken") {
	case "":
		return jsonReply(http.StatusOK, object{"NextToken": encode(token), "Parameters": []byte("[]"), "SecretList": []byte("[]")})
	case token:
		delete(input, "NextToken")
		req.body = encode(input)
	}
	return f.forward(req)
}

// Withhold makes reads of one secret or parameter fail with the error code,
// as a policy or a disabled key would.
func (f *Front) Withhold(name, code string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unreadable[name] = refusal{code, "this one is withheld"}
}

func (f *Front) withheld(req request, name string) (reply, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	why, ok := f.unreadable[name]
	return refuse(req, http.StatusBadRequest, why.code, why.message), ok
}
