package awsclient

import (
	"cmp"
	"context"
	"crypto/x509"
	"os"
	"slices"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/homedir"
	"terraform-provider-mayfly/internal/redact"
)

// caBundle returns the PEM that the block or the environment names, or nil.
func (s Settings) caBundle() ([]byte, *fault.Error) {
	path, argument := cmp.Or(homedir.Expand(s.CustomCABundle), os.Getenv("AWS_CA_BUNDLE")), "custom_ca_bundle"
	if path == "" {
		return nil, nil
	}
	if s.CustomCABundle == "" {
		argument = "AWS_CA_BUNDLE"
	}
	bundle, err := os.ReadFile(path) //nolint:gosec // The user's own file.
	if err != nil {
		return nil, fault.Unreadable(argument, path, err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(bundle) {
		return nil, &fault.Error{Cause: "The file of `" + argument + "` holds no PEM certificate.", Fix: "Name a file of CA certificates in PEM."}
	}
	return bundle, nil
}

// Authorities returns the certificate authorities to trust for a server that is
// not one of AWS's APIs: the system's and the CA bundle's. It returns nil, which
// stands for the system's alone, if there is no bundle.
func (s Settings) Authorities() (*x509.CertPool, *fault.Error) {
	bundle, failure := s.caBundle()
	if bundle == nil {
		return nil, failure
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(bundle)
	return pool, nil
}

// checkSharedFiles refuses a missing file. The SDK would skip it, and sign in with the machine's own role.
func (s Settings) checkSharedFiles() *fault.Error {
	for _, list := range []struct {
		argument string
		paths    []string
	}{{"shared_config_files", s.SharedConfigFiles}, {"shared_credentials_files", s.SharedCredentialsFiles}} {
		for _, path := range expanded(list.paths) {
			if _, err := os.ReadFile(path); err != nil { //nolint:gosec // The user's own file.
				return fault.Unreadable(list.argument, path, err)
			}
		}
	}
	return nil
}

// expanded returns nil for an empty list, so that the SDK then reads its usual files.
func expanded(paths []string) (whole []string) {
	for _, path := range paths {
		whole = append(whole, homedir.Expand(path))
	}
	return whole
}

// withholding keeps a secret that was passed as a profile or a path out of the SDK's errors, which quote them.
func (s Settings) withholding(ctx context.Context) context.Context {
	labels := expanded(slices.Concat(s.SharedConfigFiles, s.SharedCredentialsFiles))
	labels = append(labels, s.Profile)
	for _, web := range s.WebIdentity {
		labels = append(labels, homedir.Expand(web.TokenFile))
	}
	for _, name := range []string{
		"AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
	} {
		labels = append(labels, os.Getenv(name))
	}
	return redact.WithLabels(ctx, labels...)
}
