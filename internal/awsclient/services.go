package awsclient

import (
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

type service struct {
	endpointName string // its argument in the endpoints block
	iamPrefix    string
}

// services is keyed by the SDK's service ID.
var services = map[string]service{
	"Cognito Identity":          {"cognitoidentity", "cognito-identity"},
	"Cognito Identity Provider": {"cognitoidp", "cognito-idp"},
	"ECR":                       {"ecr", "ecr"},
	"ECR PUBLIC":                {"ecrpublic", "ecr-public"},
	"EKS":                       {"eks", "eks"},
	"IAM":                       {"iam", "iam"},
	"KMS":                       {"kms", "kms"},
	"Lambda":                    {"lambda", "lambda"},
	"SSM":                       {"ssm", "ssm"},
	"STS":                       {"sts", "sts"},
	"Secrets Manager":           {"secretsmanager", "secretsmanager"},
}

// EndpointNames lists the services whose endpoint can be overridden.
func EndpointNames() []string {
	var names []string
	for _, s := range services {
		names = append(names, s.endpointName)
	}
	slices.Sort(names)
	return names
}

var poolID = regexp.MustCompile(`^([a-z]{2,}(?:-[a-z]+)+-\d+)[_:]`)

// RegionOf returns the region of an ARN, or "" for anything else.
func RegionOf(id string) string {
	parsed, err := arn.Parse(id)
	if err != nil {
		return ""
	}
	return parsed.Region
}

// RegionOfPool returns the region that starts a Cognito pool's ID, or "".
func RegionOfPool(id string) string {
	if match := poolID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return ""
}

const decryptToo = "and kms:Decrypt if a customer key encrypts the value"

// furtherRights lists what an operation needs besides its own IAM action.
var furtherRights = map[string]string{
	"secretsmanager:GetSecretValue":      decryptToo,
	"secretsmanager:BatchGetSecretValue": "secretsmanager:GetSecretValue on each secret, and secretsmanager:ListSecrets to find secrets by prefix or tag",
	"secretsmanager:PutSecretValue":      "and kms:GenerateDataKey and kms:Decrypt if a customer key encrypts the secret",
	"ssm:GetParameter":                   decryptToo,
	"ssm:GetParameters":                  decryptToo,
	"ssm:GetParametersByPath":            decryptToo,
	"ssm:PutParameter":                   "ssm:AddTagsToResource, and kms:Encrypt (standard tier) or kms:GenerateDataKey (advanced) for a customer key",
	"kms:Decrypt":                        "in IAM and in the key's policy",
	"ecr-public:GetAuthorizationToken":   "and sts:GetServiceBearerToken",
	"sts:AssumeRole":                     "in IAM and in the role's trust policy, with sts:TagSession or sts:SetSourceIdentity if those are set",
	"sts:AssumeRoleWithWebIdentity":      "in the role's trust policy, for the token's issuer, audience and subject",
	"sts:GetWebIdentityToken":            "and sts:TagGetWebIdentityToken if tags are set",
}

// grant tells the user which rights an operation needs.
func grant(action string) string {
	if action == invoke {
		action = "lambda:InvokeFunction"
	}
	if further, ok := furtherRights[action]; ok {
		action += ", " + further
	}
	return "Allow this identity " + action + "."
}
