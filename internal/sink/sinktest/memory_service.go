package sinktest

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sink"
)

// InMemory returns the contract for an in-memory store of the given shape.
func InMemory(scope sink.Scope, keyed bool, sequences int) Suite {
	kind := sink.Kind{
		Name: "memory", Noun: "entry", Value: "value_wo", Pin: "pin", Scope: scope, Keyed: keyed,
		Identity: []sink.IdentityAttribute{{Name: "name"}}, ImportID: func(identity []string) string { return identity[0] },
	}
	if keyed {
		kind.Value = "data_wo"
	}
	return Suite{
		Traits: Traits{
			Type: "mayfly_memory", Value: kind.Value, Pin: kind.Pin, Revision: "revision",
			Keyed: keyed, Owns: scope == sink.WholeObject, Overwrites: scope == sink.CurrentValue,
			Versioned: isVersioned(kind), fakeClock: true,
		},
		NewService: func(t *testing.T) Service { return &memory{t: t, kind: kind, entries: map[string]entry{}} },
		Sequences:  sequences,
	}
}

// memory is the service behind the in-memory store.
type memory struct {
	t    *testing.T
	kind sink.Kind

	mu           sync.Mutex
	entries      map[string]entry
	losesReply   bool
	deniesReads  bool
	beforeDelete func()
	afterWrite   func()
}

// entry is one object. Its versions are added to and never changed, so a copy is safe to read.
type entry struct {
	id       string
	marks    sink.Marks
	versions []version
	// revision is the index of the last version that a sink can notice.
	revision int
}

type version struct {
	data Data
	made time.Time
}

func newEntry(content Data) entry { return entry{id: rand.Text()}.with(content) }

func (e entry) with(content Data) entry {
	e.versions = append(slices.Clip(e.versions), version{merged(content), time.Now()})
	return e
}

func (e entry) data() Data {
	if len(e.versions) == 0 {
		return nil
	}
	return e.versions[len(e.versions)-1].data
}

func (m *memory) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func (m *memory) get(name string) (live entry, found bool) {
	m.locked(func() { live, found = m.entries[name] })
	return live, found
}

func (m *memory) denies() (denies bool) {
	m.locked(func() { denies = m.deniesReads })
	return denies
}

func (m *memory) put(name string, live entry) (replyLost bool) {
	var hook func()
	m.locked(func() {
		m.entries[name], replyLost, hook = live, m.losesReply, m.afterWrite
		m.losesReply, m.afterWrite = false, nil
	})
	if hook != nil {
		hook()
	}
	return replyLost || hook != nil
}

func (m *memory) deleteAsProvider(name string) {
	var hook func()
	if m.locked(func() { hook, m.beforeDelete = m.beforeDelete, nil }); hook != nil {
		hook()
	}
	m.Remove(name)
}

// memoryProvider has the in-memory store as its only resource.
type memoryProvider struct{ store memoryStore }

func (memoryProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "mayfly"
}

func (memoryProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (memoryProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = clients.New(clients.Settings{Policy: call.Policy{Timeout: call.DefaultTimeout}})
}

func (memoryProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p memoryProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return sink.New(p.store) }}
}

func (m *memory) Provider() *providertest.Provider {
	p, err := providertest.Serve(m.t.Context(), providerserver.NewProtocol6(memoryProvider{store: memoryStore{m, m.kind}})(), "{}")
	if err != nil {
		m.t.Fatal(err)
	}
	return p
}

func (*memory) Arguments(target, label string) string {
	return fmt.Sprintf(`"name": %q, "label": %q`, target, label)
}

func (*memory) Lag()                          {}
func (*memory) ImportID(target string) string { return target }
func (*memory) PeerState(string) string       { return "" }

func (m *memory) Read(target string) Data {
	live, _ := m.get(target)
	return live.data()
}

func (m *memory) Make(target string, content Data) {
	m.locked(func() { m.entries[target] = newEntry(content) })
}

func (m *memory) Edit(target string, content Data) {
	m.replace(target, merged(m.Read(target), content))
}

func (m *memory) Drop(target, key string) {
	content := merged(m.Read(target))
	delete(content, key)
	m.replace(target, content)
}

func (m *memory) replace(target string, content Data) {
	m.locked(func() {
		live := m.entries[target].with(content)
		if isVersioned(m.kind) {
			live.revision = len(live.versions) - 1
		}
		m.entries[target] = live
	})
}

// isVersioned leaves out the whole map, which is shaped like a Kubernetes Secret.
func isVersioned(kind sink.Kind) bool { return kind.Scope != sink.WholeObject || !kind.Keyed }

func (m *memory) Remove(target string)     { m.locked(func() { delete(m.entries, target) }) }
func (m *memory) LoseReply()               { m.locked(func() { m.losesReply = true }) }
func (m *memory) DenyReads()               { m.locked(func() { m.deniesReads = true }) }
func (m *memory) BeforeDelete(hook func()) { m.locked(func() { m.beforeDelete = hook }) }

func (m *memory) AfterWrite(hook func()) { m.locked(func() { m.afterWrite = hook }) }

func (m *memory) Heal() {
	m.locked(func() { m.losesReply, m.deniesReads, m.beforeDelete, m.afterWrite = false, false, nil, nil })
}
