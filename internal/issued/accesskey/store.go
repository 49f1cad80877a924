package accesskey

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// credential is a key with its secret. Never format one.
type credential struct {
	id, secret string
}

// store is the members of one secret that hold the key.
type store struct {
	client *secrets.Client
	secret secrets.Description
	names  map[string]string // of the members, by field
	place  place
}

func newStore(client *secrets.Client, secret secrets.Description, m *model) store {
	return store{client, secret, m.memberNames(), placeOf(secret.ARN, m)}
}

func (r *accessKey) secretsOf(ctx context.Context, region string) (*secrets.Client, error) {
	client, err := r.clients.AWS(ctx, awsclient.Target{Region: region})
	if err != nil {
		return nil, err
	}
	return secrets.New(client), nil
}

// hasGone reports whether err says that a secret is deleted, or soon will be.
func hasGone(err error) bool {
	return fault.Is(err, fault.NotFound) || fault.Is(err, fault.PendingDeletion)
}

// openStore waits out the secret's lag, for as long as it is missing.
func (r *accessKey) openStore(ctx context.Context, m *model) (store, error) {
	client, err := r.secretsOf(ctx, m.region())
	if err != nil {
		return store{}, err
	}
	secret, err := call.Until(ctx, call.Lag, func() (secrets.Description, error) {
		return client.DescribeSecret(inSecret(ctx, m.SecretID.ValueString()), m.SecretID.ValueString())
	}, call.Found)
	return newStore(client, secret, m), err
}

// inSecret names the secret as well as the user in errors.
func inSecret(ctx context.Context, secretID string) context.Context {
	return call.For(ctx, call.Task(ctx)+" with secret", secretID)
}

// held returns the key that the members hold, or the zero value if they hold no whole one.
func (s store) held(members secrets.Members) credential {
	held := credential{members.Values[s.names[fieldID]], members.Values[s.names[fieldSecret]]}
	// Anything but an ID may be a secret, which must not reach IAM or an error.
	if !isKeyID(held.id) || held.secret == "" {
		return credential{}
	}
	return held
}

// membersFor returns what the secret should hold for a key.
func (s store) membersFor(c credential) map[string]*string {
	members := map[string]*string{s.names[fieldID]: &c.id, s.names[fieldSecret]: &c.secret}
	if name, wanted := s.names[fieldSMTP]; wanted {
		members[name] = new(smtpPassword(c.secret, s.client.Region()))
	}
	return members
}

// whole reports whether the members have every field of the key that they hold.
func (s store) whole(members secrets.Members) bool {
	for name, value := range s.membersFor(s.held(members)) {
		if members.Values[name] != *value {
			return false
		}
	}
	return true
}

// contradicts reports whether storing the key would replace another value.
func (s store) contradicts(members secrets.Members, c credential) bool {
	for name, value := range s.membersFor(c) {
		if live := members.Values[name]; live != "" && live != *value {
			return true
		}
	}
	return false
}

// readConfirmed returns what the secret holds now, and refuses a secret that it could not write. To rule out
// a read that lags, it asks AWS to move AWSCURRENT to where it already is, which changes nothing.
func (s store) readConfirmed(ctx context.Context) (members secrets.Members, err error) {
	ctx = inSecret(ctx, s.secret.ARN)
	members.VersionID, err = s.client.EditMembers(ctx, s.secret.ARN, func(current secrets.Members) (map[string]*string, error) {
		members.Values = current.Values
		return nil, nil
	})
	return members, err
}

// write stores a key, provided that the secret still holds the one that was read.
// It removes the obsolete members, unless they are also the key's own.
func (s store) write(ctx context.Context, c, replaced credential, obsolete map[string]string) (string, error) {
	ctx = inSecret(ctx, s.secret.ARN)
	return s.client.EditMembers(ctx, s.secret.ARN, func(current secrets.Members) (map[string]*string, error) {
		if held := s.held(current); held != replaced && held != c {
			return nil, s.client.Fail(ctx, &fault.Error{
				Cause: "Another key has just been stored in the same members.",
				Fix:   "Plan again. If two resources share this secret, give each its own `keys`.",
			})
		}
		changes := map[string]*string{}
		for _, name := range obsolete {
			changes[name] = nil
		}
		maps.Copy(changes, s.membersFor(c))
		return changes, nil
	})
}

// smtpPassword derives SES's SMTP password, which is a Signature Version 4
// signing key for fixed inputs, after a version byte.
func smtpPassword(secret, region string) string {
	const version = 4
	signature := []byte("AWS4" + secret)
	for _, part := range []string{"11111111", region, "ses", "aws4_request", "SendRawEmail"} {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(part))
		signature = mac.Sum(nil)
	}
	return base64.StdEncoding.EncodeToString(append([]byte{version}, signature...))
}
