package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Postgres is a real PostgreSQL server. Its administrator is "postgres".
type Postgres struct {
	Port          string
	AdminPassword string

	stack *Stack
}

// StartPostgres makes an empty server that asks every user for a password. It runs until Stop.
func (s *Stack) StartPostgres(ctx context.Context) (*Postgres, error) {
	dir, err := os.MkdirTemp(s.Dir, "postgres")
	if err != nil {
		return nil, err
	}
	p := &Postgres{AdminPassword: rand.Text(), stack: s}
	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	if err := os.WriteFile(passwordFile, []byte(p.AdminPassword), 0o600); err != nil {
		return nil, err
	}
	initdb := notAsRoot(s.Command("initdb", "--pgdata="+data, "--username=postgres", "--pwfile="+passwordFile, "--auth=scram-sha-256", "--no-sync"))
	if output, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, output)
	}
	ports, err := s.StartServer(ctx, Server{Ports: 1, Listening: "ready to accept connections", Command: func(ports []string) *exec.Cmd {
		// Shared memory in files goes with the folder, even though Stop kills the server.
		return notAsRoot(s.Command("postgres", "-D", data, "-h", "127.0.0.1", "-p", ports[0], "-k", "", "-F", "-c", "dynamic_shared_memory_type=mmap"))
	}})
	if err != nil {
		return nil, err
	}
	p.Port = ports[0]
	return p, nil
}

// LogIn connects as a user, and returns the server's refusal if there is one.
func (p *Postgres) LogIn(host, user, password string) error {
	return p.run(host, user, password, "select 1")
}

// SetPassword changes a user's password as an administrator would, behind Terraform's back. Neither may need quoting.
func (p *Postgres) SetPassword(user, password string) error {
	return p.run("127.0.0.1", "postgres", p.AdminPassword, fmt.Sprintf("alter role %s password '%s'", user, password))
}

func (p *Postgres) run(host, user, password, statement string) error {
	psql := p.stack.Command("psql", "--host="+host, "--port="+p.Port, "--username="+user, "--dbname=postgres", "--no-password", "--command="+statement)
	psql.Env = append(psql.Env, "PGPASSWORD="+password)
	if output, err := psql.CombinedOutput(); err != nil {
		return fmt.Errorf("psql: %w\n%s", err, output)
	}
	return nil
}
