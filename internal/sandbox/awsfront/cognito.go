package awsfront

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

var cognitoOperations = handlers{
	"cognito-idp:CreateUserPoolClient":       (*Front).createPoolClient,
	"cognito-idp:DescribeUserPoolClient":     onPoolClient((*Front).describePoolClient),
	"cognito-idp:UpdateUserPoolClient":       onPoolClient((*Front).updatePoolClient),
	"cognito-idp:DeleteUserPoolClient":       onPoolClient((*Front).deletePoolClient),
	"cognito-idp:AddUserPoolClientSecret":    onPoolClient((*Front).addPoolClientSecret),
	"cognito-idp:ListUserPoolClientSecrets":  onPoolClient((*Front).listPoolClientSecrets),
	"cognito-idp:DeleteUserPoolClientSecret": onPoolClient((*Front).deletePoolClientSecret),
	"oauth2:Token":                           (*Front).getClientToken,
}

// cognitoState holds the settings and secrets of app clients, and the identity providers. moto keeps only
// which clients each pool has, and their names.
type cognitoState struct {
	mu        sync.Mutex
	clients   map[string]*poolClient       // by ID
	providers map[string]*identityProvider // by pool and name
}

type poolClient struct {
	poolID, id string
	settings   object
	secrets    []clientSecret // oldest first
	shown      string         // the ID of the one secret that a description gives
	arn        string         // of the published secret, if there is one
}

type clientSecret struct {
	id, value string
	created   time.Time
}

const (
	publishField = "PublishSecretsInAWSSecretsManager"
	badLifetime  = "Invalid range for token validity."
)

var suppliedSecret = regexp.MustCompile(`^[A-Za-z0-9_+]{24,64}$`)

func invalidParameter(req request, message string) reply {
	return refuse(req, http.StatusBadRequest, "InvalidParameterException", message)
}

// onPoolClient finds the client that a request names. Requests take turns.
func onPoolClient(handle func(*Front, request, *poolClient) reply) func(*Front, request) reply {
	return func(f *Front, req request) reply {
		f.cognito.mu.Lock()
		defer f.cognito.mu.Unlock()
		input := decode[object](req.body)
		known := f.forward(as(req, "DescribeUserPoolClient", object{"UserPoolId": input["UserPoolId"], "ClientId": input["ClientId"]}))
		if !known.ok() {
			return known
		}
		return handle(f, req, f.cognito.clients[input.text("ClientId")])
	}
}

func (f *Front) createPoolClient(req request) reply {
	input := decode[object](req.body)
	generate, publish, supplied := decode[bool](input["GenerateSecret"]), decode[bool](input[publishField]), input["ClientSecret"] != nil
	switch {
	case supplied && generate:
		return invalidParameter(req, "ClientSecret cannot be given when GenerateSecret is true.")
	case supplied && !suppliedSecret.MatchString(input.text("ClientSecret")):
		return invalidParameter(req, "ClientSecret does not match its pattern.")
	case !lifetimesAreValid(settingsIn(input, nil)):
		return invalidParameter(req, badLifetime)
	case publish && !generate:
		return invalidParameter(req, "Only a generated secret can be published.")
	}

	f.cognito.mu.Lock()
	defer f.cognito.mu.Unlock()
	answer := f.forward(as(req, "CreateUserPoolClient", object{"UserPoolId": input["UserPoolId"], "ClientName": input["ClientName"]}))
	if !answer.ok() {
		return answer
	}
	id := decode[struct{ UserPoolClient object }](answer.body).UserPoolClient.text("ClientId")
	client := &poolClient{poolID: input.text("UserPoolId"), id: id, settings: settingsIn(input, nil)}
	if generate || supplied {
		client.shown = f.issueClientSecret(client, input.text("ClientSecret")).id
	}
	if f.cognito.clients == nil {
		f.cognito.clients = map[string]*poolClient{}
	}
	f.cognito.clients[id] = client
	if publish {
		if answer := f.publishClientSecret(req, client); !answer.ok() {
			return answer
		}
	}
	return f.describePoolClient(req, client)
}

// issueClientSecret adds the value, or a new one if it is "".
func (f *Front) issueClientSecret(client *poolClient, value string) clientSecret {
	if value == "" {
		value = strings.ToLower(rand.Text() + rand.Text())
	}
	now := time.Now()
	secret := clientSecret{fmt.Sprintf("%s--%d", client.id, now.UnixMicro()), value, now}
	client.secrets = append(client.secrets, secret)
	f.remember(value)
	return secret
}

func (*Front) describePoolClient(_ request, client *poolClient) reply {
	description := maps.Clone(client.settings)
	description["ClientId"] = encode(client.id)
	if client.arn != "" {
		description["ClientSecretArn"] = encode(client.arn)
	} else if i := client.indexOf(client.shown); i >= 0 {
		description["ClientSecret"] = encode(client.secrets[i].value)
	}
	return jsonReply(http.StatusOK, map[string]object{"UserPoolClient": description})
}

func (c *poolClient) indexOf(secretID string) int {
	return slices.IndexFunc(c.secrets, func(secret clientSecret) bool { return secret.id == secretID })
}

// updatePoolClient resets each setting that the request leaves out, but for keptIfOmitted and the publication.
func (f *Front) updatePoolClient(req request, client *poolClient) reply {
	input := decode[object](req.body)
	settings := settingsIn(input, client.settings)
	if !lifetimesAreValid(settings) {
		return invalidParameter(req, badLifetime)
	}
	answer := reply{status: http.StatusOK}
	switch publish := decode[*bool](input[publishField]); {
	case publish == nil:
	case len(client.secrets) == 0:
		return invalidParameter(req, "Only a generated secret can be published.")
	case *publish:
		answer = f.publishClientSecret(req, client)
	case client.arn != "":
		answer = f.unpublishClientSecret(req, client)
	}
	if !answer.ok() {
		return answer
	}
	client.settings = settings
	f.forward(as(req, "UpdateUserPoolClient", object{"UserPoolId": input["UserPoolId"], "ClientId": input["ClientId"], "ClientName": settings["ClientName"]}))
	return f.describePoolClient(req, client)
}

func (f *Front) deletePoolClient(req request, client *poolClient) reply {
	if client.arn != "" {
		f.unpublishClientSecret(req, client)
	}
	delete(f.cognito.clients, client.id)
	return f.forward(req)
}

// publishClientSecret rotates at once, which deletes the older of two secrets.
func (f *Front) publishClientSecret(req request, client *poolClient) reply {
	client.secrets = client.secrets[len(client.secrets)-1:]
	secret := f.issueClientSecret(client, "")
	content := encode(string(encode(map[string]string{"userPoolId": client.poolID, "userPoolClientId": client.id, "clientSecretValue": secret.value})))
	if client.arn != "" {
		return f.forward(toSecretsManager(req, "PutSecretValue", object{"SecretId": encode(client.arn), "SecretString": content}))
	}
	answer := f.forward(toSecretsManager(req, "CreateSecret", object{"Name": encode("cognito-idp!" + client.id), "SecretString": content}))
	client.arn = decode[object](answer.body).text("ARN")
	return answer
}

func (f *Front) unpublishClientSecret(req request, client *poolClient) reply {
	arn := client.arn
	client.arn, client.shown = "", client.secrets[len(client.secrets)-1].id
	return f.forward(toSecretsManager(req, "DeleteSecret", object{"SecretId": encode(arn), "ForceDeleteWithoutRecovery": encode(true)}))
}

// toSecretsManager returns the call that Cognito itself makes. moto picks the service by the signature's scope.
func toSecretsManager(req request, operation string, input object) request {
	req = as(req, operation, input)
	req.operation = "secretsmanager:" + operation
	req.Header.Set("X-Amz-Target", "secretsmanager."+operation)
	req.Header.Set("Authorization", strings.Replace(req.Header.Get("Authorization"), "/cognito-idp/", "/secretsmanager/", 1))
	return req
}

func (s clientSecret) descriptor() object {
	return object{"ClientSecretId": encode(s.id), "ClientSecretCreateDate": encode(float64(s.created.UnixMilli()) / 1000)}
}

func (f *Front) addPoolClientSecret(req request, client *poolClient) reply {
	supplied := decode[object](req.body).text("ClientSecret")
	switch {
	case len(client.secrets) == 0:
		return invalidParameter(req, "A public client cannot have a secret.")
	case len(client.secrets) == 2:
		return refuse(req, http.StatusBadRequest, "LimitExceededException", "The client already has two secrets.")
	case supplied != "" && !suppliedSecret.MatchString(supplied):
		return invalidParameter(req, "ClientSecret does not match its pattern.")
	}
	secret := f.issueClientSecret(client, supplied)
	descriptor := secret.descriptor()
	if supplied == "" {
		descriptor["ClientSecretValue"] = encode(secret.value)
	}
	return jsonReply(http.StatusOK, map[string]object{"ClientSecretDescriptor": descriptor})
}

// listPoolClientSecrets gives the newest first, since Cognito promises no order.
func (*Front) listPoolClientSecrets(_ request, client *poolClient) reply {
	descriptors := []object{}
	for _, secret := range slices.Backward(client.secrets) {
		descriptors = append(descriptors, secret.descriptor())
	}
	return jsonReply(http.StatusOK, map[string][]object{"ClientSecrets": descriptors})
}

func (*Front) deletePoolClientSecret(req request, client *poolClient) reply {
	i := client.indexOf(decode[object](req.body).text("ClientSecretId"))
	switch {
	case i < 0:
		return refuse(req, http.StatusBadRequest, "ResourceNotFoundException", "The client has no such secret.")
	case len(client.secrets) == 1:
		return invalidParameter(req, "The last secret of a client cannot be deleted.")
	}
	client.secrets = slices.Delete(client.secrets, i, i+1)
	return jsonReply(http.StatusOK, object{})
}

// acceptsClientSecret reports whether the value is one of the client's secrets.
func (f *Front) acceptsClientSecret(clientID, value string) bool {
	f.cognito.mu.Lock()
	defer f.cognito.mu.Unlock()
	client := f.cognito.clients[clientID]
	return client != nil && slices.ContainsFunc(client.secrets, func(secret clientSecret) bool { return secret.value == value })
}
