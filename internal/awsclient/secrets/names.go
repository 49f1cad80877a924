package secrets

import (
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"terraform-provider-mayfly/internal/fault"
)

const maxSecretNameLength = 512 + len("-AbCdEf") // with an ARN's suffix

var (
	// "!" is in the names of secrets that services own.
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:arn:[\w-]+:secretsmanager:[\w-]+:\d+:secret:)?([\w/+=.@!-]+)$`)
	})
	randomSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-[a-zA-Z0-9]{6}$`) })
)

// CheckName refuses what can never name a secret. It may be a secret's value
// given by mistake, so the error names only the argument that holds it.
func CheckName(argument, id string) *fault.Error {
	if match := secretName().FindStringSubmatch(id); match != nil && len(match[1]) <= maxSecretNameLength {
		return nil
	}
	return &fault.Error{
		Cause: "`" + argument + "` is not a secret's name or ARN. It is not shown, in case it is a secret's value.",
		Fix:   "A name has at most 512 letters, digits and `/_+=.@-`.",
	}
}

// IDs lists the IDs that name the secret with the given ARN: the ARN,
// the ARN less its random suffix, and the name.
func IDs(secretARN string) []string {
	partial := randomSuffix().ReplaceAllString(secretARN, "")
	parsed, err := arn.Parse(partial)
	if err != nil {
		return nil
	}
	return []string{secretARN, partial, strings.TrimPrefix(parsed.Resource, "secret:")}
}
