package providertest

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// ReadData validates and reads a data source, named without its prefix.
func (p *Provider) ReadData(ctx context.Context, name, config string) (Result, error) {
	name = "mayfly_" + name
	schema := p.Schemas.DataSourceSchemas[name]
	encoded, err := Encode(schema, config)
	if err != nil {
		return Result{}, err
	}
	validated, err := p.Server.ValidateDataResourceConfig(ctx, &tfprotov6.ValidateDataResourceConfigRequest{TypeName: name, Config: encoded})
	if err := errors.Join(err, failure(validated.Diagnostics)); err != nil {
		return Result{}, err
	}
	read, err := p.Server.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{TypeName: name, Config: encoded})
	return result(schema, read.State, read.Diagnostics, err)
}
