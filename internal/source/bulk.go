package source

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/secretmap"
)

// bulk is in the model of each source that reads many values.
type bulk struct {
	onAWS
	AllowMissing types.Bool `tfsdk:"allow_missing"`
	EnvKeys      types.Bool `tfsdk:"env_keys"`
	Values       types.Map  `tfsdk:"values"`
	ValuesBase64 types.Map  `tfsdk:"values_base64"`
}

func withBulk(own attributes) attributes {
	own["allow_missing"] = flag("Leave out what does not exist, and accept a search that matches nothing. Any other failure, such as one denied read, is still an error.")
	own["env_keys"] = envKeys()
	own["values_base64"] = secretMap("The exact bytes of `values`, in base64.")
	return withAWS(own)
}

// bulkRead reads values by name.
type bulkRead func(context.Context, *awsclient.Client, []string) (stored.Bulk, error)

// checkNames refuses a list that holds something that could never be a name.
func checkNames(ctx context.Context, argument string, names []string, check func(argument, name string) *fault.Error) error {
	for i, name := range names {
		if failure := check(fmt.Sprintf("%s[%d]", argument, i), name); failure != nil {
			return call.Fail(ctx, "", failure)
		}
	}
	return nil
}

// readNamed reads each name in its own ARN's region, unless the block has a
// region. For as long as patience allows, it asks again for those not found.
func (m *bulk) readNamed(ctx context.Context, o *opening, names []string, patience time.Duration, read bulkRead) (stored.Bulk, error) {
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) > awsclient.MaxEntries {
		return stored.Bulk{}, call.Fail(ctx, "", awsclient.TooManyEntries())
	}
	byRegion, clients := map[string][]string{}, map[string]*awsclient.Client{}
	for _, name := range names {
		client, err := o.AWS(ctx, m.target(awsclient.RegionOf(name)))
		if err != nil {
			return stored.Bulk{}, err
		}
		byRegion[client.Region()], clients[client.Region()] = append(byRegion[client.Region()], name), client
	}
	home := ""
	if len(names) > 0 {
		home = awsclient.RegionOf(names[0])
	}
	if _, err := m.connect(ctx, o, home); err != nil {
		return stored.Bulk{}, err
	}

	all := stored.NewBulk()
	for region, pending := range byRegion {
		_, err := call.Until(ctx, patience, func() (bool, error) {
			part, err := read(ctx, clients[region], pending)
			all.Add(part)
			pending = part.Missing()
			return len(pending) == 0, err
		}, func(complete bool, err error) bool { return complete || err != nil })
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// noMatch keeps a typo in a search from emptying whatever the values go to.
func (m *bulk) noMatch(ctx context.Context, check string) error {
	if m.AllowMissing.ValueBool() {
		return nil
	}
	return call.Fail(ctx, m.Region.ValueString(), &fault.Error{
		Kind:  fault.NotFound,
		Cause: "Nothing matches.",
		Fix:   "Check " + check + ", the region and the account.",
	})
}

// deliver sets the outputs, if the result is complete.
func (m *bulk) deliver(ctx context.Context, o *opening, result stored.Bulk) error {
	if failure := result.Failure(m.AllowMissing.ValueBool()); failure != nil {
		for _, one := range result.Failed {
			// The adapter advises on what is gone.
			if one.Kind == fault.PendingDeletion || (one.Kind == fault.NotFound && !m.AllowMissing.ValueBool()) {
				failure.Kind = max(failure.Kind, one.Kind)
			}
		}
		return call.Fail(ctx, m.Region.ValueString(), failure)
	}
	values, err := renamed(ctx, result.Values, m.EnvKeys)
	if err != nil {
		return err
	}
	o.warnOfEntries(ctx, "values", keysWhere(values, func(value stored.Value) bool { return !value.Binary && altered(value.Bytes) }))
	m.Values = mapOf(values, asString)
	m.ValuesBase64 = mapOf(values, func(value stored.Value) types.String { return exact(value.Bytes) })
	return nil
}

func asString(value stored.Value) types.String {
	if value.Binary {
		return binary(value.Bytes)
	}
	return textOrNull(value.Bytes)
}

// renamed applies env_keys.
func renamed[V any](ctx context.Context, values map[string]V, envKeys types.Bool) (map[string]V, error) {
	if !envKeys.ValueBool() {
		return values, nil
	}
	values, err := secretmap.EnvKeys(values)
	if err != nil {
		return nil, call.Fail(ctx, "", &fault.Error{Cause: "With `env_keys`, " + err.Error() + ".", Fix: "Rename one of them, or unset `env_keys`."})
	}
	return values, nil
}
