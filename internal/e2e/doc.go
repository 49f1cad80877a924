// Package e2e tests the provider against the sandbox, mostly as a built binary
// under the real CLIs. Its tests need the tag "acceptance": run `make test`.
package e2e
