package cognito_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/providertest"
)

const typeName = "mayfly_cognito_user_pool_client"

func TestMoveDropsTheSecretAndReplacesNothing(t *testing.T) {
	p := offline(t)
	move := func(members string) *tfprotov6.MoveResourceStateResponse {
		moved, err := p.Server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
			SourceProviderAddress: "registry.terraform.io/hashicorp/aws", SourceTypeName: "aws_cognito_user_pool_client", TargetTypeName: typeName,
			SourceState: &tfprotov6.RawState{JSON: []byte(`{"id": "abc", "user_pool_id": "eu-west-1_a", "name": "shop", "client_secret": "swordfish", "token_validity_units": [], "newer": 1, ` + members + `}`)},
		})
		if err != nil {
			t.Fatal(err)
		}
		return moved
	}

	// The peer leaves generate_secret null in a client that it has imported.
	for _, recorded := range []string{"true", "null"} {
		moved := move(`"generate_secret": ` + recorded)
		if len(moved.Diagnostics) > 0 || moved.TargetIdentity == nil || strings.Contains(string(moved.TargetState.MsgPack)+string(moved.TargetPrivate), "swordfish") {
			t.Fatalf("got %+v", moved)
		}
		for arguments, replaces := range map[string]bool{
			`"generate_secret": ` + recorded: false, `"generate_secret": true`: false, secret + "," + pin: false, `"generate_secret": false`: true,
		} {
			config, _ := providertest.Encode(p.Schemas.ResourceSchemas[typeName], `{"user_pool_id": "eu-west-1_a", "name": "shop", `+arguments+`}`)
			planned, err := p.Server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
				TypeName: typeName, Config: config, ProposedNewState: config, PriorState: moved.TargetState, PriorPrivate: moved.TargetPrivate,
			})
			warns := len(planned.Diagnostics) == 1 && planned.Diagnostics[0].Summary == "The app client will be replaced"
			if err != nil || (len(planned.Diagnostics) > 0) != replaces || warns != replaces || (len(planned.RequiresReplace) > 0) != replaces {
				t.Errorf("from %s to %s: replaced by %v, with %v and %v", recorded, arguments, planned.RequiresReplace, planned.Diagnostics, err)
			}
		}
	}

	refused := move(`"access_token_validity": "swordfish"`).Diagnostics
	if len(refused) != 1 || !strings.Contains(refused[0].Detail, "`import` block") || strings.Contains(refused[0].Detail, "swordfish") {
		t.Errorf("unreadable state gave %+v", refused)
	}
}

func TestImportTakesOnlyAPoolAndAClient(t *testing.T) {
	p := offline(t)
	for id, valid := range map[string]bool{"pool/abc": true, "pool/abc@eu-west-1": true, "abc": false, "/abc": false, "pool/": false, "pool/abc/d": false, "pool/abc@": false} {
		imported, err := p.Server.ImportResourceState(t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id})
		if err != nil || (len(imported.Diagnostics) == 0) != valid {
			t.Errorf("%q gave %v and %v", id, imported.Diagnostics, err)
		}
	}
}
