package kube

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Secret types with rules of their own.
const (
	TypeOpaque              = "Opaque"
	TypeServiceAccountToken = "kubernetes.io/service-account-token"
	typeTLS                 = "kubernetes.io/tls"
	typeBasicAuth           = "kubernetes.io/basic-auth"
	typeSSHAuth             = "kubernetes.io/ssh-auth"
	typeDockerConfigJSON    = "kubernetes.io/dockerconfigjson"
	typeDockerConfig        = "kubernetes.io/dockercfg"
)

// ServiceAccountAnnotation names the account of a service-account-token Secret.
const ServiceAccountAnnotation = "kubernetes.io/service-account.name"

const (
	maxSecretSize = 1 << 20
	maxKeyLength  = 253
)

var keyAlphabet = regexp.MustCompile(`^[-._a-zA-Z0-9]*$`)

// KeyProblem says what is wrong with a key, without quoting it, or returns "".
func KeyProblem(key string) string {
	switch {
	case key == "":
		return "is empty"
	case !keyAlphabet.MatchString(key):
		return "has a character other than ASCII letters, digits, '-', '_' and '.'"
	case len(key) > maxKeyLength:
		return "is longer than 253 characters"
	case key == "." || strings.HasPrefix(key, ".."):
		return "is '.' or starts with '..'"
	}
	return ""
}

// ControllerKey reports whether the cluster itself fills this key.
func ControllerKey(secretType, key string) bool {
	return secretType == TypeServiceAccountToken && (key == "token" || key == "ca.crt" || key == "namespace")
}

// NeedsKey reports whether the cluster would refuse to remove a key from a Secret of the type.
func NeedsKey(secretType string, data map[string][]byte, key string) bool {
	// With no values, only missing keys are problems.
	others := map[string][]byte{}
	for other := range data {
		others[other] = nil
	}
	delete(others, key)
	return len(DataProblems(secretType, others)) > 0
}

// DataProblems lists why data cannot be a Secret of the type. A nil value is
// one that is not known yet.
func DataProblems(secretType string, data map[string][]byte) []string {
	var problems []string
	require := func(key string) []byte {
		value, ok := data[key]
		if !ok {
			problems = append(problems, fmt.Sprintf("A Secret of type %s needs the key %q.", secretType, key))
		}
		return value
	}
	requireJSON := func(key string) {
		var object map[string]json.RawMessage
		if value := require(key); value != nil && (json.Unmarshal(value, &object) != nil || object == nil) {
			problems = append(problems, fmt.Sprintf("The value of %q is not a JSON object.", key))
		}
	}

	switch secretType {
	case typeTLS:
		// Both empty is a placeholder for a certificate controller to fill.
		certificate, key := require("tls.crt"), require("tls.key")
		if certificate != nil && key != nil && len(certificate)+len(key) > 0 {
			if _, err := tls.X509KeyPair(certificate, key); err != nil {
				problems = append(problems, keyPairProblem(err))
			}
		}
	case typeBasicAuth:
		if _, ok := data["username"]; !ok {
			require("password")
		}
	case typeSSHAuth:
		if key := require("ssh-privatekey"); key != nil && len(key) == 0 {
			problems = append(problems, `The value of "ssh-privatekey" is empty.`)
		}
	case typeDockerConfigJSON:
		requireJSON(".dockerconfigjson")
	case typeDockerConfig:
		requireJSON(".dockercfg")
	}

	size := 0
	for _, value := range data {
		size += len(value)
	}
	if size > maxSecretSize {
		problems = append(problems, "The values together exceed the limit of 1 MiB for a Secret.")
	}
	return problems
}

// keyPairProblem rewords crypto/tls's messages, which quote PEM headers.
func keyPairProblem(err error) string {
	switch message := err.Error(); {
	case strings.Contains(message, "does not match"):
		return `The private key in "tls.key" does not match the first certificate in "tls.crt".`
	case strings.Contains(message, "certificate input") || strings.HasPrefix(message, "x509:"):
		return `The value of "tls.crt" is not a PEM certificate.`
	default:
		return `The value of "tls.key" is not an unencrypted PEM private key.`
	}
}
