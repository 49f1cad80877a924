package parameters

import (
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"terraform-provider-mayfly/internal/fault"
)

const (
	maxParameterLevels = 15
	maxIDLength        = 2048
)

var (
	parameterName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\w.-]+|(?:arn:[\w-]+:ssm:[\w-]+:\d*:parameter)?((?:/[\w.-]+)+))(?::[\w.-]+)?$`)
	})
	// SSM reads a secret by its own name under this path.
	secretReference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^/aws/reference/secretsmanager/[\w/+=.@!:-]+$`)
	})
)

// CheckName refuses what can never name a parameter, which SSM would
// report as missing. It may be a secret given by mistake, so the error names
// only the argument that holds it.
func CheckName(argument, id string) *fault.Error {
	id = strings.Trim(id, " ")
	match := parameterName().FindStringSubmatch(id)
	if len(id) <= maxIDLength && (secretReference().MatchString(id) || (match != nil && strings.Count(match[1], "/") <= maxParameterLevels)) {
		return nil
	}
	return &fault.Error{
		Cause: "`" + argument + "` is not a parameter's name or ARN. It is not shown, in case it is a secret.",
		Fix: "A name has only letters, digits and `_.-`, in at most 15 levels, and may end in `:version` or `:label`. " +
			"If it has a slash, it starts with one, does not end with one, and has no two together.",
	}
}

// HasSelector reports whether a parameter's name or ARN ends in :version or :label.
func HasSelector(id string) bool {
	if parsed, err := arn.Parse(id); err == nil {
		id = parsed.Resource
	}
	return strings.Contains(id, ":")
}
