package cognito

import (
	"reflect"
	"slices"
	"testing"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// fill gives every exported field beneath the value something other than zero.
func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() {
				fill(member)
			}
		}
	case reflect.String:
		value.SetString("text")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int32:
		value.SetInt(7)
	default:
		panic("the SDK has a new kind of field: " + value.Type().String())
	}
}

func fullClient() *idptypes.UserPoolClientType {
	var live idptypes.UserPoolClientType
	fill(reflect.ValueOf(&live).Elem())
	return &live
}

// noSettings is what an import starts from.
func noSettings(t *testing.T) *settings {
	var described resource.SchemaResponse
	(&poolClient{}).Schema(t.Context(), resource.SchemaRequest{}, &described)
	absent := func(name string) types.List {
		return types.ListNull(described.Schema.Blocks[name].GetNestedObject().Type())
	}
	return &settings{Analytics: absent("analytics_configuration"), Rotation: absent("refresh_token_rotation"), Units: absent("token_validity_units")}
}

func TestUpdateCarriesOverEveryFieldThatTheSDKKnows(t *testing.T) {
	var want idp.UpdateUserPoolClientInput
	fill(reflect.ValueOf(&want).Elem())
	// Cognito keeps this one when it is left out, and destroys a secret when it is not.
	want.PublishSecretsInAWSSecretsManager = nil

	got, err := carryOver[idp.UpdateUserPoolClientInput](fullClient())
	if err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(want).Fields() {
		if field.IsExported() && !reflect.DeepEqual(reflect.ValueOf(*got).FieldByName(field.Name).Interface(), value.Interface()) {
			t.Errorf("an update would reset %s: a description has no field of that name and type", field.Name)
		}
	}
}

// A block that changes is sent whole, so the schema must hold all of it.
func TestEverySettingSurvivesTheWayThroughState(t *testing.T) {
	recorded := noSettings(t).refreshed(fullClient())
	got, err := createInput(&model{identity: identity{PoolID: types.StringValue("text")}, settings: recorded}, types.StringNull())
	if err != nil {
		t.Fatal(err)
	}
	var want idp.CreateUserPoolClientInput
	fill(reflect.ValueOf(&want).Elem())
	for field, value := range reflect.ValueOf(want).Fields() {
		if !field.IsExported() || slices.Contains([]string{"ClientSecret", "GenerateSecret", "PublishSecretsInAWSSecretsManager"}, field.Name) {
			continue
		}
		if !reflect.DeepEqual(reflect.ValueOf(*got).FieldByName(field.Name).Interface(), value.Interface()) {
			t.Errorf("the schema loses all or part of %s", field.Name)
		}
	}
}

func TestDefaultsThatCognitoSpellsOutAreNoDrift(t *testing.T) {
	none := noSettings(t)
	none.RefreshTokenValidity = types.Int32Value(0)
	now := none.refreshed(&idptypes.UserPoolClientType{
		RefreshTokenValidity: 30,
		RefreshTokenRotation: &idptypes.RefreshTokenRotationType{Feature: "DISABLED", RetryGracePeriodSeconds: new(int32(0))},
		TokenValidityUnits:   &idptypes.TokenValidityUnitsType{AccessToken: "hours", RefreshToken: "days"},
		CallbackURLs:         []string{"https://shop.example", "https://shop.example"},
	})
	if !now.Rotation.IsNull() || !now.Units.IsNull() || now.RefreshTokenValidity.ValueInt32() != 0 || len(now.CallbackURLs.Elements()) != 1 {
		t.Errorf("got %v, %v, %v and %v", now.Rotation, now.Units, now.RefreshTokenValidity, now.CallbackURLs)
	}

	set := none.refreshed(fullClient())
	now = set.refreshed(&idptypes.UserPoolClientType{RefreshTokenValidity: 30})
	if now.Rotation.Equal(set.Rotation) || now.Units.Equal(set.Units) || !now.Analytics.IsNull() {
		t.Errorf("blocks that were reset still read %v, %v and %v", now.Rotation, now.Units, now.Analytics)
	}
}
