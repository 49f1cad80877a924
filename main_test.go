package main

import (
	"strings"
	"testing"
)

func TestCommandLine(t *testing.T) {
	const list = "\n  install    Put this binary"
	for line, want := range map[string]struct {
		code           int
		stdout, stderr string
	}{
		"help":             {stdout: list},
		"-h":               {stdout: list},
		"--help":           {stdout: list},
		"help help":        {stdout: "Usage"},
		"version":          {stdout: "terraform-provider-mayfly " + version + "\n"},
		"-version":         {stdout: "terraform-provider-mayfly " + version + "\n"},
		"help audit":       {stdout: "-allow"},
		"help migrate":     {stdout: "-write"},
		"help inventory":   {stdout: "-max-age"},
		"help install":     {stdout: "-dir"},
		"install -h":       {stdout: "-dir DIR"},
		"install -hunter2": {code: 1, stderr: "-dir"},
		"":                 {code: 1, stderr: list},
		"hunter2":          {code: 1, stderr: list},
		"-hunter2":         {code: 2, stderr: list},
	} {
		var stdout, stderr strings.Builder
		code := run(strings.Fields(line), strings.NewReader(""), &stdout, &stderr)
		matches := func(got, want string) bool {
			return strings.Contains(got, want) && (got == "") == (want == "") && !strings.Contains(got, "hunter2")
		}
		if code != want.code || !matches(stdout.String(), want.stdout) || !matches(stderr.String(), want.stderr) {
			t.Errorf("%q exited %d with stdout:\n%s\nand stderr:\n%s", line, code, &stdout, &stderr)
		}
	}
}
