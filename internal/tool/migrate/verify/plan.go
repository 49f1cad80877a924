package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// event is one line of `plan -json`. It leaves out a diagnostic's detail and snippet, which can quote a state's values.
type event struct {
	Type   string
	Change struct {
		Action   string
		Resource struct{ Addr string }
	}
	Diagnostic struct {
		Severity, Summary, Address string
		Range                      struct {
			Filename string
			Start    struct{ Line int }
		}
	}
}

func (c CLI) plan(ctx context.Context, root, workspace string) error {
	arguments := []string{"plan", "-json"}
	for _, argument := range c.PlanArguments {
		arguments = append(arguments, strings.ReplaceAll(argument, "{workspace}", workspace))
	}
	// The last flag wins, so these hold whatever the user's arguments, TF_CLI_ARGS or Terragrunt add.
	arguments = append(arguments, "-input=false", "-out=", "-detailed-exitcode=false")
	output, err := c.run(ctx, root, workspace, arguments...)

	var failures, losses string
	finished := false
	for line := range bytes.Lines(output) {
		var e event
		switch {
		case json.Unmarshal(line, &e) != nil: // A hook printed it.
		case e.Diagnostic.Severity == "error":
			failures += "\n  " + e.failure()
		case e.Type == "planned_change" && (e.Change.Action == "delete" || e.Change.Action == "replace"):
			losses += "\n  " + e.Change.Action + " " + e.Change.Resource.Addr
		case e.Type == "change_summary":
			finished = true
		}
	}
	switch where := place(root, workspace); {
	case failures != "" && ctx.Err() == nil:
		return fmt.Errorf("%s: the plan failed:%s\nIts details are not shown, since they can quote a secret", where, failures)
	case err != nil:
		return err
	case losses != "":
		return fmt.Errorf("%s: the plan would:%s", where, losses)
	case !finished:
		return fmt.Errorf("%s: %s printed no plan", where, c.Program)
	}
	return nil
}

func (e event) failure() string {
	text := e.Diagnostic.Summary
	if e.Diagnostic.Address != "" {
		text = e.Diagnostic.Address + ": " + text
	}
	if at := e.Diagnostic.Range; at.Filename != "" {
		text += fmt.Sprintf(" (%s:%d)", at.Filename, at.Start.Line)
	}
	return text
}
