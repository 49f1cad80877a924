package sink_test

import (
	"flag"
	"testing"

	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/sinktest"
)

var sequences = flag.Int("sequences", 10, "how many seeded sequences to run for each shape of store")

func TestContractInMemory(t *testing.T) {
	for name, suite := range map[string]sinktest.Suite{
		"a whole map":     sinktest.InMemory(sink.WholeObject, true, *sequences),
		"a whole value":   sinktest.InMemory(sink.WholeObject, false, *sequences),
		"some keys":       sinktest.InMemory(sink.SomeKeys, true, *sequences),
		"a current value": sinktest.InMemory(sink.CurrentValue, false, *sequences),
	} {
		t.Run(name, suite.Run)
	}
}
