package provider

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// heapFloor spaces out garbage collections. The framework makes much garbage
// for each resource and keeps little, so a small heap would be collected without pause.
// It saves 16% of the CPU time of a quiet plan of 200 Secrets, and a larger floor saves no more.
const heapFloor = 64 << 20

// Serve answers the CLI until that ends the process. With debug, it waits for a CLI to attach.
func Serve(address string, server tfprotov6.ProviderServer, debug bool) error {
	// The collector counts this block as live. It is never touched, so it takes no real memory.
	defer runtime.KeepAlive(make([]byte, heapFloor))

	if !slices.ContainsFunc(os.Environ(), asksForLogs) {
		// Otherwise the plugin SDK writes trace lines that the CLI would parse and throw away.
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			return err
		}
		server = withoutLogging{server}
	}
	var options []tf6server.ServeOpt
	if debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return server }, options...)
}

func asksForLogs(variable string) bool {
	return strings.HasPrefix(variable, "TF_LOG") && !strings.HasSuffix(variable, "=")
}
