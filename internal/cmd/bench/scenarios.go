package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const bulkRead = sandbox.Requirements + `ephemeral "mayfly_secretsmanager_secrets" "all" { name_prefix = "bench/" }
`

// reads is one block for each secret. The prefix is "aws" or "mayfly".
func reads(prefix string, count int) string {
	config := fmt.Sprintf(`ephemeral "%s_secretsmanager_secret_version" "each" {
		  count     = %d
		  secret_id = "bench/${count.index}"
		}
		`, prefix, count)
	if prefix == "mayfly" {
		config += sandbox.Requirements
	}
	return config
}

func secrets(resource, prefix string, count int, value, more string) string {
	return fmt.Sprintf(`resource %q "each" {
		  count = %d
		  metadata {
		    name      = "%s-${count.index}"
		    namespace = "NAMESPACE"
		  }
		  data_wo = { key = %s }
		  %s
		}`, resource, count, prefix, value, more)
}

const fromBulk = "ephemeral.mayfly_secretsmanager_secrets.all.values[count.index]"

func (b *bench) oneSecret() {
	b.putSecrets(1)
	must(b.Stack.Install(b.ctx, "terraform.local/mayfly/empty", "./internal/cmd/emptyprovider"))
	got := b.compare(b.side("hashicorp/aws", reads("aws", 1)), b.side("mayfly", reads("mayfly", 1)), b.side("an empty provider", `
		terraform {
		  required_providers { empty = { source = "terraform.local/mayfly/empty" } }
		}
		ephemeral "empty_nothing" "each" { count = 1 }`))
	peer, ours, empty := got[0], got[1], got[2]
	fmt.Printf("  => %.1f times quicker, %.1f times less memory; %.2f times an empty provider's time\n",
		peer.seconds/ours.seconds, peer.mebibytes/ours.mebibytes, ours.seconds/empty.seconds)
}

func (b *bench) manySecrets() {
	b.putSecrets(200)
	b.AWSTap.Inject("", tap.Always, tap.Delay(20*time.Millisecond))
	got := b.compare(b.side("hashicorp/aws, one block each", reads("aws", 200)),
		b.side("mayfly, bulk read by ID", sandbox.Requirements+`ephemeral "mayfly_secretsmanager_secrets" "all" {
		  secret_ids = [for i in range(200) : "bench/${i}"]
		}`), b.side("mayfly, bulk read by prefix", bulkRead))
	fmt.Printf("  => %.1f times quicker by ID, %.1f by prefix\n", got[0].seconds/got[1].seconds, got[0].seconds/got[2].seconds)
}

func (b *bench) quietSecrets() {
	b.putSecrets(200)
	const fromEach = "ephemeral.%s_secretsmanager_secret_version.each[count.index].secret_string"
	const idleAddress = "terraform.local/mayfly/idle"
	must(b.Stack.Install(b.ctx, idleAddress, "./internal/cmd/idleprovider"))
	bulk := bulkRead + secrets("mayfly_kubernetes_secret", "bulk", 200, fromBulk, "")
	each := reads("mayfly", 200) + secrets("mayfly_kubernetes_secret", "each", 200, fmt.Sprintf(fromEach, "mayfly"), "")
	sides := []side{
		b.apply(b.side("hashicorp/aws and /kubernetes", reads("aws", 200)+secrets("kubernetes_secret_v1", "peer", 200, fmt.Sprintf(fromEach, "aws"), "data_wo_revision = 1"))),
		b.apply(b.side("mayfly, bulk read", bulk)),
		b.apply(b.side("mayfly, one block each", each)),
	}
	got := b.compare(append(sides,
		b.apply(b.side("idle sink, bulk read", strings.Replace(bulk, provider.Address, idleAddress, 1))),
		b.apply(b.side("idle sink, one block each", strings.Replace(each, provider.Address, idleAddress, 1))))...)
	quicker := func(i int) float64 { return got[0].seconds / got[i].seconds }
	fmt.Printf("  => %.1f times quicker with the bulk read, %.1f with one block each; a sink that does nothing gives %.1f and %.1f\n",
		quicker(1), quicker(2), quicker(3), quicker(4))

	check(b.PutSecret(b.ctx, "bench/7", "rotated"))
	for _, s := range sides {
		fmt.Printf("  %-34s sees a rotation: %t\n", s.name, strings.Contains(must(s.workspace.Run(b.ctx, "plan")), "1 to change"))
	}
}

func (b *bench) quietParameters() {
	b.putSecrets(200)
	ours := b.apply(b.side("mayfly", bulkRead+`resource "mayfly_ssm_parameter" "each" {
		  count    = 200
		  name     = "/bench/${count.index}"
		  value_wo = `+fromBulk+`
		}`))
	b.Account.EnforceRates()
	b.compare(ours)
	fmt.Printf("  => %d DescribeParameters calls\n", len(b.AWSTap.Calls("ssm:DescribeParameters")))
}

// scale runs the two sizes in turn, each in an account of its own.
func (b *bench) scale() {
	counts := []int{200, 2000}
	var plans []func() sample
	for _, count := range counts {
		own := &bench{must(b.Stack.NewTenant(b.ctx)), b.ctx}
		own.putSecrets(count)
		s := own.apply(own.side(strconv.Itoa(count), bulkRead+secrets("mayfly_kubernetes_secret", "bulk", count, fromBulk, "")))
		plans = append(plans, func() sample { return own.providerCost(s) })
	}
	got := inTurn(plans)
	for i, m := range got {
		fmt.Printf("  %5d Secrets %7.3f s of CPU %6.0f MiB %5d AWS calls %5d Kubernetes calls\n", counts[i], m.seconds, m.mebibytes, m.awsCalls, m.kubeCalls)
	}
	small, large := got[0], got[1]
	fmt.Printf("  => ten times the Secrets take %.1f times the CPU, %.1f times the memory, %.1f times the calls\n",
		large.seconds/small.seconds, large.mebibytes/small.mebibytes, float64(large.awsCalls+large.kubeCalls)/float64(small.awsCalls+small.kubeCalls))
}

func (b *bench) faults() {
	ours := b.side("mayfly", reads("mayfly", 1))
	var interrupted, refused []sample
	for range *rounds {
		cli := ours.workspace.Command(b.ctx, "plan")
		hanging := make(chan struct{})
		b.AWSTap.Inject("", 1, func(x tap.Exchange) {
			close(hanging)
			tap.Silence(x)
		})
		check(cli.Start())
		select {
		case <-hanging:
		case <-b.ctx.Done():
		}
		interrupted = append(interrupted, timeToFail(func() error { return errors.Join(syscall.Kill(-cli.Process.Pid, syscall.SIGINT), cli.Wait()) }))
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	ours.workspace.Env["AWS_ENDPOINT_URL"] = closed.URL
	for range *rounds {
		refused = append(refused, timeToFail(ours.workspace.Command(b.ctx, "plan").Run))
	}
	fmt.Printf("  %-34s %7.3f s\n  %-34s %7.3f s\n", "Ctrl-C on a silent endpoint", medianOf(interrupted).seconds, "a closed port", medianOf(refused).seconds)
}

func timeToFail(run func() error) sample {
	started := time.Now()
	if run() == nil {
		check(errors.New("the plan was meant to fail"))
	}
	return sample{seconds: time.Since(started).Seconds()}
}

func (b *bench) size() {
	peers := must(filepath.Glob(filepath.Join(b.Stack.Root, ".tools/*/plugins/*/hashicorp/aws/*/*/terraform-provider-*")))
	for _, binary := range append(peers, b.Stack.Binary) {
		fmt.Printf("  %-34s %7.1f MB\n", filepath.Base(binary), float64(must(os.Stat(binary)).Size())/1e6)
	}
}
