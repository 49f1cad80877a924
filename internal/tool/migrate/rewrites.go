package migrate

import "terraform-provider-mayfly/internal/tool/config"

// rewrite is one way of taking a block's secret out of the state.
type rewrite interface {
	// check records what stops the block itself, and chooses its configuration of Mayfly.
	check()
	// read says where a use will find an attribute. The pick is empty for a use that takes none.
	// It returns no address if the attribute will not be there.
	read(use *config.Ref, pick config.Pick) reading
	// takes reports whether a reference is in an argument that becomes write-only.
	takes(ref *config.Ref) bool
	// edit makes the change. The block's uses have been redirected by then.
	edit()
}

// rewriteFor returns the function that makes the rewrite for a kind of block, or nil.
// That function returns nil in turn for a block that holds no secret.
func rewriteFor(kind string) func(*candidate) rewrite {
	switch {
	case copyTypeOf(kind) != nil:
		return newCopy
	case readTypeOf(kind) != nil:
		return newRead
	case generatorTypeOf(kind) != nil:
		return newGenerator
	case databaseTypeOf(kind) != nil:
		return newDatabase
	case kind == "aws_iam_access_key":
		return newAccessKey
	case kind == "aws_cognito_user_pool_client":
		return newClient
	case kind == "aws_cognito_identity_provider":
		return newIdentityProvider
	}
	return nil
}
