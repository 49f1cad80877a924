// Command terraform-provider-mayfly serves the provider to Terraform and
// OpenTofu, or runs one of the commands that its usage lists.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"k8s.io/klog/v2"

	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/install"
	"terraform-provider-mayfly/internal/tool/inventory"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// version is written here and not taken from a tag, so that every copy of a commit builds the same binary.
var version = "0.1.0"

const usage = `Usage: terraform-provider-mayfly COMMAND [OPTIONS]

  audit      Find the secrets in a state or a plan
  migrate    Rewrite a configuration so that its secrets leave the state
  inventory  List the secrets that Mayfly writes, and their ages
  install    Put this binary where Terraform and OpenTofu find the provider
  version    Print the version
  help       Print this list, or with a command's name, its options

Terraform and OpenTofu start the provider themselves. With -debug, it waits for one of them to attach.
`

func main() {
	// client-go's own log can quote what a server or a credential plugin wrote.
	klog.SetLogger(klog.Logger{})
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	debug, showVersion := flags.Bool("debug", false, ""), flags.Bool("version", false, "")
	err := flags.Parse(args)
	command, args := flags.Arg(0), flags.Args()[min(1, flags.NArg()):]

	switch {
	case command == "help" && len(args) > 0 && err == nil:
		return run([]string{args[0], "-h"}, stdin, stdout, stdout)
	case command == "help" || errors.Is(err, flag.ErrHelp):
		_, err = fmt.Fprint(stdout, usage)
	case err != nil:
		_, _ = fmt.Fprint(stderr, "An option must follow its command.\n\n"+usage)
		return 2
	case command == "version" || *showVersion:
		_, err = fmt.Fprintln(stdout, "terraform-provider-mayfly", version)
	case command == audit.Command:
		return audit.Run(args, stdin, stdout, stderr)
	case command == migrate.Command:
		return migrate.Run(args, stdin, stdout, stderr)
	case command == inventory.Command:
		return inventory.Run(args, stdin, stdout, stderr)
	case command == install.Command:
		return install.Run(provider.Address, version, args, stdout, stderr)
	case command == eksauth.PluginCommand:
		err = eksauth.RunPlugin(context.Background(), args, stdout)
	case command == "" && (*debug || os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""): // A CLI sets that for its plugins.
		err = serve(*debug)
	default:
		_, _ = fmt.Fprint(stderr, "The first argument must be one of these commands.\n\n"+usage)
		return 1
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

func serve(debug bool) error {
	// The CLIs pass no stop on while `apply` is still planning, but a terminal's Ctrl-C reaches this process too.
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return provider.Serve(provider.Address, provider.Mayfly{Version: version, Interrupt: interrupt}.Server(), debug)
}
