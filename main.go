// Command terraform-provider-mayfly serves the provider to Terraform and
// OpenTofu, audits a state, lists an inventory of its secrets, migrates a
// configuration, or answers as a client-go credential plugin for EKS.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"k8s.io/klog/v2"

	"terraform-provider-mayfly/internal/eksauth"
	mayfly "terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/inventory"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// version is set by the build.
var version = "dev"

func main() {
	if len(os.Args) > 1 {
		switch args := os.Args[2:]; os.Args[1] {
		case audit.Command:
			os.Exit(audit.Run(args, os.Stdin, os.Stdout, os.Stderr))
		case inventory.Command:
			os.Exit(inventory.Run(args, os.Stdin, os.Stdout, os.Stderr))
		case migrate.Command:
			os.Exit(migrate.Run(args, os.Stdin, os.Stdout, os.Stderr))
		}
	}
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, so that a debugger can follow the provider")
	showVersion := flag.Bool("version", false, "print the version and exit")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "Terraform and OpenTofu start this provider themselves.\n"+
			"To find the secrets in a state, see \"terraform-provider-mayfly audit -h\".\n"+
			"To move them out of it, see \"terraform-provider-mayfly migrate -h\".\n"+
			"To list the secrets that Mayfly writes, see \"terraform-provider-mayfly inventory -h\".\n\n")
		flag.PrintDefaults()
	}
	flag.Parse()

	// client-go's own log can quote what a server or a credential plugin wrote.
	klog.SetLogger(klog.Logger{})

	switch {
	case *showVersion:
		_, err := fmt.Println("terraform-provider-mayfly", version)
		return err
	case flag.Arg(0) == eksauth.PluginCommand:
		return eksauth.RunPlugin(ctx, flag.Args()[1:], os.Stdout)
	case flag.NArg() > 0:
		flag.Usage()
		return errors.New("the first argument is not one of these commands")
	}
	// The CLIs pass no stop on while `apply` is still planning, but a terminal's
	// Ctrl-C reaches this process too.
	interrupt, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return mayfly.Serve(mayfly.Address, mayfly.Mayfly{Version: version, Interrupt: interrupt}.Server(), *debug)
}
