//go:build linux

package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// bareNights is a calendar with nothing but its counts, a year for each of the reference rooms.
const bareNights = `
	DROP TABLE IF EXISTS bare_nights;
	CREATE TABLE bare_nights WITH (fillfactor = 85) AS
		SELECT room, night, 1000 AS units, 0 AS booked FROM generate_series(1, 3800) room, generate_series(1, 365) night ORDER BY 1, 2;
	ALTER TABLE bare_nights ADD PRIMARY KEY (room, night);
	ANALYZE bare_nights`

const bareClaim = `\set room random(1, 3800)
\set night random(1, 363)
UPDATE bare_nights SET booked = booked + 1 WHERE room = :room AND night >= :night AND night < :night + 3 AND booked < units;
`

var transactionRate = regexp.MustCompile(`tps = ([0-9.]+)`)

// around returns the mean of a baseline taken before some work and after it, since a
// virtual machine's speed drifts.
func around(ctx context.Context, baseline func(context.Context) (float64, error), work func() error) (float64, error) {
	before, err := baseline(ctx)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := baseline(ctx)
	return (before + after) / 2, err
}

// selectBaseline is the rate of pgbench -S, with no daemon running.
func (in *installation) selectBaseline(ctx context.Context) (float64, error) {
	if _, err := in.pgbench(ctx, "", "--initialize", "--scale=1"); err != nil {
		return 0, err
	}
	return in.baseline(ctx, "", "--select-only")
}

// updateBaseline is the rate of one conditional UPDATE of three nights, with no daemon running.
func (in *installation) updateBaseline(ctx context.Context) (float64, error) {
	if _, err := in.Pool.Exec(ctx, bareNights); err != nil {
		return 0, err
	}
	return in.baseline(ctx, bareClaim, "--file=-")
}

func (in *installation) baseline(ctx context.Context, script, work string) (float64, error) {
	out, err := in.pgbench(ctx, script, work, "--no-vacuum", "--jobs=2", fmt.Sprint("--client=", clients), fmt.Sprintf("--time=%.0f", in.For.Seconds()))
	found := transactionRate.FindSubmatch(out)
	if found == nil {
		return 0, fmt.Errorf("pgbench gave no rate: %w", err)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

// pgbench runs the one that came with the server, or else the one on the path.
func (in *installation) pgbench(ctx context.Context, input string, args ...string) ([]byte, error) {
	postmaster, err := in.Postmaster()
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath(filepath.Join(filepath.Dir(postmaster.Program()), "pgbench"))
	if err != nil {
		program = "pgbench"
	}
	cmd := exec.CommandContext(ctx, program, append(args, in.URL)...) //nolint:gosec // The server's own tool.
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("pgbench: %w\n%s", err, out)
	}
	return out, nil
}
