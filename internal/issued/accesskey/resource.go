// Package accesskey is the resource mayfly_iam_access_key. AWS shows an access
// key's secret once, so the resource stores it in Secrets Manager at once, and
// that secret is then the record of which key is in use.
//
// A key is the resource's own, and so may be deleted, only if the state names it,
// the secret holds it, or this very call has just made it. Several resources can
// come to have one key, so each puts a mark on the secret, and the last to go deletes the key.
package accesskey

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
)

// Resource returns mayfly_iam_access_key.
func Resource() resource.Resource {
	return &accessKey{}
}

type accessKey struct {
	clients *clients.Clients
}

// memory is what the access keys of one configured provider share.
type memory struct {
	locks     managed.Locks // by user
	refreshed managed.Cache[struct{}]
	issued    sync.Map // the IDs of the keys that this run has made
	carriers  managed.Carriers
}

func (r *accessKey) memory() *memory {
	return clients.Shared[memory](r.clients)
}

// lock gives one operation at a time a user's keys.
func (r *accessKey) lock(ctx context.Context, m *model) (unlock func(), err error) {
	return r.memory().locks.Lock(ctx, r.clients.Policy(), m.User.ValueString())
}

func (r *accessKey) userOf(ctx context.Context, m *model) (user, error) {
	if !isUserName(m.User.ValueString()) {
		return user{}, call.Fail(ctx, "", &fault.Error{
			Cause: "The user's name is missing or malformed.",
			Fix:   "Set `user` to an IAM user's name.",
		})
	}
	client, err := r.clients.AWS(ctx, awsclient.Target{Region: m.region()})
	return user{client, m.User.ValueString()}, err
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
} = &accessKey{}

func (*accessKey) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_iam_access_key"
	// A rotation changes the key's ID in place.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *accessKey) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.clients, _ = req.ProviderData.(*clients.Clients)
}
