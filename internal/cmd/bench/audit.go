package main

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const auditedSecrets = 5000

func (b *bench) audit() {
	fmt.Println("  With ordinary resources:")
	b.auditStates(ordinaryAttributes)
	fmt.Println("  With resources that hold configuration text:")
	b.auditStates(configurationText)
}

func (b *bench) auditStates(filler func() map[string]string) {
	sizes := []int{10, 100}
	var runs []func() sample
	for _, megabytes := range sizes {
		s := b.side("audit", `provider "random" {}`)
		path := filepath.Join(s.workspace.Dir, "terraform.tfstate")
		writeState(path, megabytes*1e6, filler)
		runs = append(runs, func() sample {
			var report strings.Builder
			audit := exec.CommandContext(b.ctx, b.Stack.Binary, "audit", path) //nolint:gosec // The provider that the sandbox built.
			audit.Stdout = &report
			cost := timeToExit(audit, 2)
			if want := fmt.Sprintf("\n%d findings,", 2*auditedSecrets); !strings.Contains(report.String(), want) {
				check(fmt.Errorf("the audit did not report %q", want))
			}
			return cost
		}, func() sample { return timeToExit(s.workspace.Command(b.ctx, "show", "-json"), 0) })
	}
	got := inTurn(runs)
	for i, m := range got {
		fmt.Printf("  %3d MB, %-26s %7.3f s %6.0f MiB\n", sizes[i/2], []string{"audit", "terraform show -json"}[i%2], m.seconds, m.mebibytes)
	}
	small, showSmall, large, showLarge := got[0], got[1], got[2], got[3]
	fmt.Printf("  => %.1f and %.1f times quicker; ten times the state takes %.1f times the time, %.1f times the memory\n",
		showSmall.seconds/small.seconds, showLarge.seconds/large.seconds, large.seconds/small.seconds, large.mebibytes/small.mebibytes)
}

func timeToExit(command *exec.Cmd, code int) sample {
	started := time.Now()
	if err := command.Run(); command.ProcessState.ExitCode() != code {
		check(fmt.Errorf("%s was meant to exit %d: %w", command, code, err))
	}
	return sample{seconds: time.Since(started).Seconds(), mebibytes: peakMemory(command.ProcessState)}
}

// writeState writes the passwords, a copy of each in base64, and then filler
// resources up to the size. It keeps none in memory, which would count as its children's.
func writeState(path string, size int, filler func() map[string]string) {
	file := must(os.Create(path)) //nolint:gosec // In the sandbox's own folder.
	out := bufio.NewWriter(file)
	written := must(out.WriteString(`{"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "bench", "outputs": {}, "resources": [`))
	count := 0
	add := func(resourceType, provider, instance string) {
		if count++; count > 1 {
			check(out.WriteByte(','))
		}
		written += must(fmt.Fprintf(out, `
  {"mode": "managed", "type": %q, "name": "r%d", "provider": %q, "instances": [%s]}`,
			resourceType, count, `provider["`+provider+`"]`, instance))
	}
	addData := func(input map[string]string) {
		add("terraform_data", "terraform.io/builtin/terraform", fmt.Sprintf(
			`{"attributes": {"id": %q, "input": {"value": %s, "type": ["map", "string"]}}}`, rand.Text(), must(json.Marshal(input))))
	}
	for range auditedSecrets {
		password := rand.Text()
		add("random_password", "registry.terraform.io/hashicorp/random", fmt.Sprintf(
			`{"schema_version": 3, "attributes": {"id": "none", "length": 26, "result": %q}, `+
				`"sensitive_attributes": [[{"type": "get_attr", "value": "result"}]]}`, password))
		addData(map[string]string{"user_data": base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\nexport PASSWORD=" + password))})
	}
	for written < size {
		addData(filler())
	}
	must(out.WriteString("]}\n"))
	check(out.Flush())
	check(file.Close())
}

// ordinaryAttributes has what fills real states: names, ARNs, a policy and a script in base64.
func ordinaryAttributes() map[string]string {
	name := "shop-" + strings.ToLower(rand.Text()[:10])
	arn := "arn:aws:s3:us-east-1:123456789012:accesspoint/" + name
	statement := `{"Effect":"Allow","Action":["s3:GetObject","s3:PutObject"],"Resource":"` + arn + `/*"}`
	attributes := map[string]string{
		"name": name, "arn": arn, "endpoint": "https://" + name + ".s3.us-east-1.amazonaws.com",
		"policy":    `{"Version":"2012-10-17","Statement":[` + strings.Repeat(statement+",", 3) + statement + `]}`,
		"user_data": base64.StdEncoding.EncodeToString([]byte(strings.Repeat("systemctl enable --now "+name+"\n", 8))),
	}
	for i := range 20 {
		attributes[fmt.Sprintf("setting_%d", i)] = []string{"true", "us-east-1", name, "Managed by Terraform"}[i%4]
	}
	return attributes
}

// configurationText is the hardest case: YAML, a script and JSON that are full of telling names, but hold no secret.
func configurationText() map[string]string {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(rand.Text())))
	fill := strings.NewReplacer("UNIT", "shop-"+strings.ToLower(rand.Text()[:10]), "DIGEST", digest)
	return map[string]string{
		"values": fill.Replace(`replicaCount: 3
image:
  repository: registry.example.com/platform/UNIT
  digest: sha256:DIGEST
  pullPolicy: IfNotPresent
auth:
  existingSecret: UNIT-database
  username: application
  password: ""
serviceAccount:
  automountServiceAccountToken: false
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/UNIT
env:
  - name: LOG_LEVEL
    value: info
  - name: DB_PASSWORD
    valueFrom:
      secretKeyRef:
        name: UNIT-database
        key: password
resources:
  requests: {cpu: 250m, memory: 512Mi}
ingress:
  hosts:
    - host: UNIT.internal.example.com
  tls:
    - secretName: UNIT-tls
`),
		"user_data": fill.Replace(`#!/bin/bash
set -euo pipefail
dnf install -y amazon-cloudwatch-agent postgresql16
DB_PASSWORD=$(aws secretsmanager get-secret-value --secret-id UNIT/db --query SecretString --output text)
curl -fsSL "https://downloads.example.com/UNIT/release.tar.gz" -o /tmp/release.tar.gz
echo "DIGEST  /tmp/release.tar.gz" | sha256sum --check
cat > /etc/UNIT.env <<END
DATABASE_URL=postgres://application:${DB_PASSWORD}@UNIT.example.com:5432/shop
TOKEN_TTL=3600
END
systemctl enable --now UNIT
`),
		"container_definitions": fill.Replace(`[{"name":"UNIT","image":"registry.example.com/UNIT@sha256:DIGEST","essential":true,` +
			`"environment":[{"name":"STAGE","value":"production"},{"name":"TOKEN_URL","value":"https://login.example.com/token"}],` +
			`"secrets":[{"name":"API_KEY","valueFrom":"arn:aws:ssm:us-east-1:123456789012:parameter/UNIT/api-key"}],` +
			`"logConfiguration":{"logDriver":"awslogs","options":{"awslogs-group":"/ecs/UNIT","awslogs-region":"us-east-1"}}}]`),
	}
}
