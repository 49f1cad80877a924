package awsclient

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/call"
)

func TestPathsMayStartInTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CA_BUNDLE"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "usual"))
	for name, content := range map[string]string{
		"usual":  "[profile p]\nregion = us-west-2",
		"config": "[profile p]\nregion = eu-west-3",
		"keys":   "[p]\naws_access_key_id = from-the-file\naws_secret_access_key = key",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// signIn returns the region and the key's ID, or the error.
	signIn := func(s Settings) string {
		s.Profile, s.SharedCredentialsFiles, s.SkipMetadata = "p", []string{"~/keys"}, new(true)
		client, err := NewFactory(s, call.Policy{Timeout: time.Minute, Log: func(context.Context, call.Attempt) {}}).Client(t.Context(), Target{})
		if err != nil {
			return err.Error()
		}
		credentials, err := client.Credentials(t.Context())
		if err != nil {
			return err.Error()
		}
		return client.Region() + " " + credentials.AccessKeyID
	}
	for want, settings := range map[string]Settings{
		"eu-west-3 from-the-file":      {SharedConfigFiles: []string{"~/config"}},
		"us-west-2 from-the-file":      {SharedConfigFiles: []string{}},
		"holds no PEM certificate":     {CustomCABundle: "~/config"},
		filepath.Join(home, "missing"): {WebIdentity: []WebIdentity{{TokenFile: "~/missing"}}},
	} {
		if got := signIn(settings); !strings.Contains(got, want) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}
