package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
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
