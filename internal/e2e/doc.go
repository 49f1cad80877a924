// Package e2e tests the provider against the sandbox, mostly as a built binary
// under the real CLIs. Its tests need the tag "acceptance": run `make test`.
//
// It is one package so that the sandbox starts once. A file's name starts with its feature:
//
//	world             what every test uses: an account, a namespace and a workspace. Start here
//	source            the ephemeral resources and the data sources
//	signin            the provider block: AWS identities, clusters and EKS
//	sink              the resources that write a value, and their contract
//	move              moved blocks from other providers, and the carrying of a value
//	rotation          receipts, and databases that follow a password
//	accesskey         the IAM access key
//	cognito           the app client
//	identityprovider  Cognito's identity provider
//	issued            random sequences of operations on the key and the client
//	state             opening what earlier releases wrote
//	sweep             every block at once, searched for leaks and given broken replies
//	audit             the audit and the inventory
//	migrate           the migrate command
//	install           installing, and the GitHub Action
//	example           the manual's examples and recipes
//
// A name that ends in _peer needs hashicorp/aws, and runs under `make test-peer`.
package e2e
