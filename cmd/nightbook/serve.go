package main

import (
	"cmp"
	"context"
	"errors"

	"nightbook/internal/daemon"
	"nightbook/internal/settings"
)

type serveCommand struct {
	settings.Settings
}

// Run serves until ctx ends.
func (cmd *serveCommand) Run(ctx context.Context, c console) error {
	return unlessStopped(ctx, serve(ctx, cmd.Settings, c))
}

func serve(ctx context.Context, s settings.Settings, c console) (err error) {
	listener, err := daemon.Listen(ctx, s.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	s.PublicURL = cmp.Or(s.PublicURL, listener.URL)
	d, err := daemon.Open(ctx, s, daemon.Options{Log: daemon.NewLogger(s, c.err), Progress: c.err})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if err := d.Greet(ctx, listener.URL, c.out); err != nil {
		return err
	}
	return d.Run(ctx, listener)
}

// unlessStopped drops the error of a daemon that was stopped while starting.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
