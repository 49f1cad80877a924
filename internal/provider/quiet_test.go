package provider_test

import (
	"bytes"
	"context"
	"net"
	"testing"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/providertest"
)

func TestServerWithoutLoggingLogsNothingAndStillEndsWithItsCall(t *testing.T) {
	t.Parallel()
	for _, quiet := range []bool{false, true} {
		var log bytes.Buffer
		ctx, cancel := context.WithCancel(tflogtest.RootLogger(t.Context(), &log))
		defer cancel()
		server := provider.Mayfly{Dial: func(dial context.Context, _, _ string) (net.Conn, error) {
			cancel()
			<-dial.Done()
			return nil, dial.Err()
		}}.Server()
		if quiet {
			server = provider.WithoutLogging(server)
		}
		p, err := providertest.Serve(t.Context(), server, `{"kubernetes": [{"host": "https://cluster.example", "token": "t"}]}`)
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Open(ctx, "kubernetes_secret", `{"name": "a"}`)
		wantError(t, err, "interrupted")
		if logged := log.Len() > 0; logged == quiet {
			t.Errorf("quiet is %t, and logged is %t", quiet, logged)
		}
	}
}
