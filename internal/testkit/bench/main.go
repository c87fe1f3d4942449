//go:build linux

// Command bench loads the reference installation, measures a real daemon on it
// over HTTP, and prints the results beside their targets.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"nightbook/internal/testkit/rig"
)

type options struct {
	Rows      []string      `default:"feeds,polls,holds,change,import,bookings" enum:"feeds,polls,holds,change,import,bookings" help:"What to measure."`
	Sizes     []float64     `default:"1" help:"In reference installations. The costs at later sizes are compared with the first's."`
	For       time.Duration `default:"10s" help:"How long each measurement lasts. Changes are made for twice that, and holds for six times."`
	SiteDelay time.Duration `default:"50ms" help:"How long a site takes to answer."`
	Soak      int           `placeholder:"DAYS" help:"Measure nothing, but live through that many days and show the database's size."`
	Import    bool          `help:"Measure only how long the import command takes to make the installation from a sheet."`
	Keep      string        `type:"path" placeholder:"DIR" help:"Keep the data and the logs here, and use what an earlier run today left."`
}

func main() {
	var o options
	command := kong.Parse(&o, kong.Name("bench"))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.run(ctx)
	stop()
	command.FatalIfErrorf(err)
}

func (o options) run(ctx context.Context) (err error) {
	dir := o.Keep
	if dir == "" {
		if dir, err = os.MkdirTemp("", "nightbook-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	program, err := rig.Build(ctx, dir)
	if err != nil {
		return err
	}
	if o.Soak > 0 {
		return o.soak(ctx, program, filepath.Join(dir, "soak"))
	}
	if o.Import {
		return o.timeImports(ctx, program, dir)
	}
	first := map[string]pace{}
	for _, size := range o.Sizes {
		began := time.Now()
		in, err := open(ctx, o, program, filepath.Join(dir, fmt.Sprint("size-", size)), village, max(1, int(size*referenceVillages)))
		if err != nil {
			return err
		}
		if err := errors.Join(in.report(ctx, size, time.Since(began), first), in.close()); err != nil {
			return err
		}
	}
	return nil
}

// report prints one size's table. First holds each work's pace at the first size.
func (in *installation) report(ctx context.Context, size float64, loading time.Duration, first map[string]pace) error {
	var properties int
	var version, stored string
	err := in.Pool.QueryRow(ctx, `SELECT count(*), current_setting('server_version'), pg_size_pretty(pg_database_size(current_database())) FROM properties`).
		Scan(&properties, &version, &stored)
	if err != nil {
		return err
	}
	fmt.Printf("\n%d properties, %d rooms and %d feeds: %s, ready in %s. %d cores, PostgreSQL %s.\n\n",
		properties, len(in.rooms()), len(in.feeds), stored, loading.Round(time.Second), runtime.NumCPU(), version)
	fmt.Println("| Work | Target | Result | | CPU each: daemon + database | Load average |\n|---|---|---|---|---|---|")
	for _, row := range rows {
		if !slices.Contains(in.Rows, row.name) || size > 1 && !row.scales {
			continue
		}
		results, err := row.measure(in, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		for _, r := range results {
			r.print()
			if before, known := first[r.work]; known {
				ratio := float64(r.pace.cost()) / float64(before.cost())
				result{work: "… its cost against the first size", target: "within 1.5 times", figure: fmt.Sprintf("%.2f times", ratio), met: ratio <= 1.5}.print()
			} else if r.pace.cost() > 0 {
				first[r.work] = r.pace
			}
		}
	}
	if megabytes := in.peakMemory / 1e6; megabytes > 0 {
		result{work: "The daemon's peak memory in all these", target: "under 200 MB", figure: fmt.Sprint(megabytes, " MB"), met: megabytes < 200}.print()
	}
	return nil
}

func (r result) print() {
	verdict, cost := "**missed**", ""
	if r.met {
		verdict = "met"
	}
	if r.pace.cost() > 0 {
		cost = fmt.Sprintf("%d + %d µs", r.pace.daemon.Microseconds(), r.pace.database.Microseconds())
	}
	averages, _ := os.ReadFile("/proc/loadavg")
	load, _, _ := strings.Cut(string(averages), " ")
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", r.work, r.target, r.figure, verdict, cost, load)
}
