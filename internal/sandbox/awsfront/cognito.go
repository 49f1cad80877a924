package awsfront

var cognitoOperations = handlers{
	"cognito-idp:CreateUserPoolClient": (*Front).createPoolClient,
	"oauth2:Token":                     (*Front).getClientToken,
}

type cognitoState struct{}
