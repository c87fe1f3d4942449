package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/settings"
)

// Installation is the flags of a command that works on a daemon's data.
type Installation struct {
	JSON bool `help:"Print JSON."`

	settings.Settings `group:"Settings, as the daemon has them"`
}

// with runs f on the installation, whether or not its daemon is running.
func (i *Installation) with(ctx context.Context, c console, f func(*daemon.Daemon) error) error {
	d, err := daemon.Attach(ctx, i.Settings, i.options(c))
	if err != nil {
		return err
	}
	return errors.Join(f(d), d.Close())
}

func (i *Installation) options(c console) daemon.Options {
	return daemon.Options{Log: daemon.NewLogger(i.Settings, c.err), Progress: c.err}
}

// print writes value as JSON if that was asked for, and otherwise words.
func (i *Installation) print(c console, value any, words string) error {
	if i.JSON {
		return json.NewEncoder(c.out).Encode(value)
	}
	_, err := io.WriteString(c.out, words)
	return err
}

func localTime(t time.Time) string { return t.Local().Format("2 Jan 15:04 MST") }

// printList writes the items in the shape of the API's lists, or else the rows as a table.
func printList[T any](i *Installation, c console, items []T, rows [][]any) error {
	return i.print(c, map[string][]T{"items": items}, table(rows))
}

func table(rows [][]any) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintf(w, strings.Repeat("%v\t", len(row)-1)+"%v\n", row...)
	}
	_ = w.Flush() // Into memory.
	return text.String()
}
