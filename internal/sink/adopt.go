package sink

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// IdentityAttribute is one string of the identity by which an `import` block can name an object.
type IdentityAttribute struct {
	Name, Description string
	Optional          bool
}

func (a *adapter[M, P]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{}
	for _, attribute := range a.kind.Identity {
		resp.IdentitySchema.Attributes[attribute.Name] = identityschema.StringAttribute{
			Description: attribute.Description, RequiredForImport: !attribute.Optional, OptionalForImport: attribute.Optional,
		}
	}
}

// setIdentity needs no call, so a refresh has an identity to return even if its read fails.
func (a *adapter[M, P]) setIdentity(identity *tfsdk.ResourceIdentity, model *M) {
	if identity == nil {
		return
	}
	values := map[string]tftypes.Value{}
	for i, value := range a.store.Identity(model) {
		values[a.kind.Identity[i].Name] = tftypes.NewValue(tftypes.String, value.ValueStringPointer())
	}
	identity.Raw = tftypes.NewValue(identity.Raw.Type(), values)
}

func (a *adapter[M, P]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := req.ID
	if id == "" && req.Identity != nil {
		values := make([]string, len(a.kind.Identity))
		for i, attribute := range a.kind.Identity {
			_ = members(req.Identity.Raw)[attribute.Name].As(&values[i]) // Null gives "".
		}
		id = a.kind.ImportID(values)
	}
	in := a.instance(&resp.Diagnostics)
	if err := a.store.Import(call.For(ctx, "import "+a.kind.Noun, id), in, id); err != nil {
		report.Error(in.Diags, err)
		return
	}
	in.Private.Adopted = true
	a.cache.imported.Store(a.store.Arguments(in.Model).Address, true)
	a.setIdentity(resp.Identity, in.Model)
	in.savePrivate(ctx, resp.Private)
	in.Diags.Append(resp.State.Set(ctx, in.Model)...)
}

func (a *adapter[M, P]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		mover, ok := a.store.(Mover[M])
		if !ok || !managed.IsMoveFrom(req, "mayfly_"+a.kind.Name, a.kind.MovedFrom...) {
			return
		}
		in, understood := a.instance(&resp.Diagnostics), false
		if in.Model, in.Private, understood = mover.Move(req.SourceRawState.JSON); !understood {
			managed.CannotMove(in.Diags, req.SourceTypeName)
			return
		}
		if arguments := a.store.Arguments(in.Model); arguments.carrying() {
			in.Private.Mark, arguments.ChangedAt = rand.Text(), types.StringValue(time.Now().UTC().Format(time.RFC3339))
		} else {
			in.Private.Adopted, in.Private.Move.Stage = true, unseen
		}
		a.setIdentity(resp.TargetIdentity, in.Model)
		in.savePrivate(ctx, resp.TargetPrivate)
		in.Diags.Append(resp.TargetState.Set(ctx, in.Model)...)
	}}}
}
