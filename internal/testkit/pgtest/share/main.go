// Command share runs a command beside one PostgreSQL server, which all the tests that it starts use.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/testkit/pgtest"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: share COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	if err := scratch.With(run); err != nil {
		fmt.Fprintln(os.Stderr, "share:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, cluster *scratch.Cluster) error {
	command := exec.CommandContext(ctx, os.Args[1], os.Args[2:]...) //nolint:gosec // Running the developer's command is the point.
	command.Env = append(os.Environ(), pgtest.SharedURL+"="+cluster.URL())
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
