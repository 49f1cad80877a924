package awsclient

import (
	"regexp"
	"strings"

	"terraform-provider-mayfly/internal/fault"
)

const (
	maxParameterLevels  = 15
	maxSecretNameLength = 512 + len("-AbCdEf") // with an ARN's suffix
	maxIDLength         = 2048
)

var (
	parameterName = regexp.MustCompile(`^(?:[\w.-]+|(?:arn:[\w-]+:ssm:[\w-]+:\d*:parameter)?((?:/[\w.-]+)+))(?::[\w.-]+)?$`)
	// SSM reads a secret by its own name under this path.
	secretReference = regexp.MustCompile(`^/aws/reference/secretsmanager/[\w/+=.@!:-]+$`)
	// "!" is in the names of secrets that services own.
	secretName = regexp.MustCompile(`^(?:arn:[\w-]+:secretsmanager:[\w-]+:\d+:secret:)?([\w/+=.@!-]+)$`)
)

// CheckParameterName refuses what can never name a parameter, which SSM would
// report as missing. It may be a secret given by mistake, so the error names
// only the argument that holds it.
func CheckParameterName(argument, id string) *fault.Error {
	id = strings.Trim(id, " ")
	match := parameterName.FindStringSubmatch(id)
	if len(id) <= maxIDLength && (secretReference.MatchString(id) || (match != nil && strings.Count(match[1], "/") <= maxParameterLevels)) {
		return nil
	}
	return &fault.Error{
		Cause: "`" + argument + "` is not a parameter's name or ARN. It is not shown, in case it is a secret.",
		Fix: "A name has only letters, digits and `_.-`, in at most 15 levels, and may end in `:version` or `:label`. " +
			"If it has a slash, it starts with one, does not end with one, and has no two together.",
	}
}

// CheckSecretName is CheckParameterName for Secrets Manager.
func CheckSecretName(argument, id string) *fault.Error {
	if match := secretName.FindStringSubmatch(id); match != nil && len(match[1]) <= maxSecretNameLength {
		return nil
	}
	return &fault.Error{
		Cause: "`" + argument + "` is not a secret's name or ARN. It is not shown, in case it is a secret's value.",
		Fix:   "A name has at most 512 letters, digits and `/_+=.@-`.",
	}
}
