package awsclient

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

type service struct {
	endpointName string // its argument in the endpoints block
	iamPrefix    string
	maxReply     int64 // in bytes; a little above the most that it can send
}

const mebibyte = 1 << 20

// services is keyed by the SDK's service ID. The reply limits allow for JSON,
// which can take six bytes to write one.
var services = map[string]service{
	"Cognito Identity":          {"cognitoidentity", "cognito-identity", mebibyte},
	"Cognito Identity Provider": {"cognitoidp", "cognito-idp", 2 * mebibyte},
	"ECR":                       {"ecr", "ecr", mebibyte},
	"ECR PUBLIC":                {"ecrpublic", "ecr-public", mebibyte},
	"EKS":                       {"eks", "eks", mebibyte},
	"IAM":                       {"iam", "iam", mebibyte},
	"KMS":                       {"kms", "kms", mebibyte},
	"Lambda":                    {"lambda", "lambda", 7 * mebibyte}, // a result of 6 MB
	"SSM":                       {"ssm", "ssm", 2 * mebibyte},
	"STS":                       {"sts", "sts", mebibyte},
	"Secrets Manager":           {"secretsmanager", "secretsmanager", 9 * mebibyte}, // 20 values of 64 KiB
}

// serviceOf gives a service that the table lacks the same care as the others.
// It then has no endpoint override, and its IAM prefix is a guess.
func serviceOf(id string) service {
	if known, ok := services[id]; ok {
		return known
	}
	return service{iamPrefix: strings.ToLower(strings.ReplaceAll(id, " ", "-")), maxReply: 9 * mebibyte}
}

// isSignInService reports whether only the SDK calls the service, to find
// credentials. It acts on those calls' errors, so they must reach it unchanged;
// renewing bounds the calls and cleans the outcome. The clients of the instance
// and container metadata services have no ID.
func isSignInService(id string) bool {
	return id == "" || id == "SSO" || id == "SSO OIDC" || id == "Signin"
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
	"secretsmanager:GetSecretValue": decryptToo,
	"secretsmanager:BatchGetSecretValue": "secretsmanager:GetSecretValue on each secret, " +
		"and secretsmanager:ListSecrets to find secrets by prefix or tag",
	"secretsmanager:PutSecretValue": "and kms:GenerateDataKey and kms:Decrypt if a customer key encrypts the secret",

	"ssm:GetParameter":        decryptToo,
	"ssm:GetParameters":       decryptToo,
	"ssm:GetParametersByPath": decryptToo,
	"ssm:PutParameter":        "ssm:AddTagsToResource, and kms:Encrypt (standard tier) or kms:GenerateDataKey (advanced) for a customer key",

	"kms:Decrypt":                      "in IAM and in the key's policy",
	"ecr-public:GetAuthorizationToken": "and sts:GetServiceBearerToken",
	"sts:AssumeRole":                   "in IAM and in the role's trust policy, with sts:TagSession or sts:SetSourceIdentity if those are set",
	"sts:AssumeRoleWithWebIdentity":    "in the role's trust policy, for the token's issuer, audience and subject",
	"sts:GetWebIdentityToken":          "and sts:TagGetWebIdentityToken if tags are set",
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
