// Package clients is what a configured provider hands to its resources.
package clients

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/tags"
)

// Settings is the provider block.
type Settings struct {
	Policy call.Policy
	AWS    awsclient.Settings
	Tags   tags.Policy
	Kube   kube.Settings
	EKS    *EKS

	// These say why AWS or the cluster cannot be used. Blocks that need only the other still work.
	AWSUnusable, KubeUnusable *fault.Error
}

// EKS names a cluster to look up and sign in to.
type EKS struct {
	awsclient.Target
	Name string `tfsdk:"name"`
}

// Clients makes each client on first use, and shares it.
type Clients struct {
	settings Settings
	aws      *awsclient.Factory

	connecting singleflight.Group
	cluster    atomic.Pointer[kube.Client]

	shared sync.Map // by type
}

// Shared returns the one T that the resources of this configured provider have
// in common. It starts as the zero value.
func Shared[T any](c *Clients) *T {
	stored, _ := c.shared.LoadOrStore(reflect.TypeFor[T](), new(T))
	shared, _ := stored.(*T)
	return shared
}

// New reads no file and makes no call.
func New(settings Settings) *Clients {
	return &Clients{settings: settings, aws: awsclient.NewFactory(settings.AWS, settings.Policy)}
}

// Unknown is the failure of a block that needs a provider argument which is not known yet.
func Unknown(argument string) *fault.Error {
	return &fault.Error{
		Kind:  fault.Unconfigured,
		Cause: fmt.Sprintf("The provider's `%s` is not known until apply.", argument),
		Fix:   "First apply what makes that value, for instance with -target.",
	}
}

// Policy returns how this provider makes its calls.
func (c *Clients) Policy() call.Policy {
	return c.settings.Policy
}

// Tags returns the default and the ignored tags.
func (c *Clients) Tags() tags.Policy {
	return c.settings.Tags
}

// AWS returns a client for the target. It makes no network call.
func (c *Clients) AWS(ctx context.Context, target awsclient.Target) (*awsclient.Client, error) {
	if c.settings.AWSUnusable != nil {
		return nil, call.Fail(ctx, "AWS", c.settings.AWSUnusable)
	}
	return c.aws.Client(ctx, target)
}

// Identity describes the target's identity for another process.
func (c *Clients) Identity(target awsclient.Target) eksauth.Identity {
	policy := c.settings.Policy
	return eksauth.Identity{Settings: c.settings.AWS, Target: target, Timeout: policy.Timeout, UserAgent: policy.UserAgent}
}

// Kube returns the client of the provider's cluster.
func (c *Clients) Kube(ctx context.Context) (*kube.Client, error) {
	if c.settings.KubeUnusable != nil {
		return nil, call.Fail(ctx, kube.Place, c.settings.KubeUnusable)
	}
	// A failure is not kept: the cluster or its kubeconfig may appear later in the apply.
	_, err, _ := c.connecting.Do("", func() (any, error) { return nil, c.connect(ctx) })
	if err != nil {
		return nil, call.Fail(ctx, kube.Place, fault.From(err))
	}
	return c.cluster.Load(), nil
}

// CheckKube fails if the provider names no cluster at all. It reads no file and
// makes no call, since the same apply may make the cluster or its kubeconfig.
func (c *Clients) CheckKube(ctx context.Context) error {
	s := c.settings
	if s.KubeUnusable != nil || s.EKS != nil || s.Kube.InCluster || s.Kube.WithEnvironment().NamesCluster() {
		return nil //nolint:nilerr // A setting that is not known yet may name a cluster by apply.
	}
	_, err := c.Kube(ctx)
	return err
}

func (c *Clients) connect(ctx context.Context) error {
	if c.cluster.Load() != nil {
		return nil
	}
	settings, err := c.kubeSettings(ctx)
	if err != nil {
		failure := fault.Beneath(err)
		// A missing cluster must not pass for a missing Secret. Other kinds of failure keep their kind.
		if !fault.Is(err, fault.NotFound) {
			failure.Kind = fault.From(err).Kind
		}
		return failure
	}
	client, err := kube.Connect(ctx, settings, c.settings.Policy)
	c.cluster.Store(client)
	return err
}

func (c *Clients) kubeSettings(ctx context.Context) (kube.Settings, error) {
	settings, eks := c.settings.Kube, c.settings.EKS
	if eks == nil {
		return settings.WithEnvironment(), nil
	}
	ctx = call.For(ctx, "look up EKS cluster", eks.Name)
	client, err := c.AWS(ctx, eks.Target)
	if err != nil {
		return kube.Settings{}, err
	}
	cluster, err := eksauth.Describe(ctx, client, eks.Name)
	settings.Host, settings.CACertificate = cluster.Host, string(cluster.CACertificate)
	settings.TokenSource = eksauth.Renewing(client, cluster.TokenID)
	return settings, err
}
