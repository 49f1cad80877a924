package eksauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/kube"
)

// PluginCommand is the first argument that makes the binary a credential plugin.
const PluginCommand = "eks-token"

const (
	// The identity can hold keys, so it travels in the environment, which
	// other users cannot list as they can a command line.
	identityVariable = "MAYFLY_EXEC_IDENTITY"
	// v1 would also need an interactiveMode, which not every consumer can set.
	pluginAPIVersion = "client.authentication.k8s.io/v1beta1"
)

// Identity is all that another process needs to sign in as a block does.
type Identity struct {
	Settings  awsclient.Settings
	Target    awsclient.Target
	Timeout   time.Duration
	UserAgent string
}

// Plugin returns the command that mints this identity's tokens for a cluster.
func Plugin(identity Identity, clusterID string) (kube.Exec, error) {
	binary, err := os.Executable()
	if err != nil {
		return kube.Exec{}, fmt.Errorf("the provider cannot find its own binary: %w", err)
	}
	encoded, err := json.Marshal(identity)
	return kube.Exec{
		APIVersion: pluginAPIVersion,
		Command:    binary,
		Args:       []string{PluginCommand, clusterID},
		Env:        map[string]string{identityVariable: string(encoded)},
	}, err
}

// RunPlugin answers client-go. args are those after PluginCommand.
func RunPlugin(ctx context.Context, args []string, stdout io.Writer) error {
	var identity Identity
	if len(args) != 1 || json.Unmarshal([]byte(os.Getenv(identityVariable)), &identity) != nil {
		return errors.New("this command needs both `args` and `env` from the `exec` attribute of a mayfly_eks_* block")
	}
	// The versions differ only in name, so answer in the one that was asked for.
	var asked metav1.TypeMeta
	_ = json.Unmarshal([]byte(os.Getenv("KUBERNETES_EXEC_INFO")), &asked)

	ctx = call.For(ctx, "mint a token for EKS cluster", args[0])
	policy := call.Policy{
		Timeout: cmp.Or(identity.Timeout, call.DefaultTimeout), UserAgent: identity.UserAgent, Log: func(context.Context, call.Attempt) {},
	}
	client, err := awsclient.NewFactory(identity.Settings, policy).Client(ctx, identity.Target)
	if err != nil {
		return err
	}
	token, err := mintWithMargin(ctx, client, args[0])
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(clientauth.ExecCredential{
		TypeMeta: metav1.TypeMeta{Kind: "ExecCredential", APIVersion: cmp.Or(asked.APIVersion, pluginAPIVersion)},
		Status:   &clientauth.ExecCredentialStatus{Token: token.Value, ExpirationTimestamp: new(metav1.NewTime(token.Expires))},
	})
}
