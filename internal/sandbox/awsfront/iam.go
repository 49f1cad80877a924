package awsfront

var iamOperations = handlers{}

type iamState struct{}
