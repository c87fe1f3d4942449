package main

import (
	"context"
	"errors"
	"log/slog"
	"os/signal"
	"syscall"

	"nightbook/internal/demo"
	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/settings"
)

type demoCommand struct {
	settings.Demo
}

// Run serves the demo until ctx ends or its terminal closes, and then deletes its data.
func (cmd *demoCommand) Run(ctx context.Context, c console) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	return unlessStopped(ctx, runDemo(ctx, cmd.Demo, c))
}

func runDemo(ctx context.Context, s settings.Demo, c console) (err error) {
	listener, err := demo.Listen(ctx, s.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	cluster, err := scratch.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	db, err := cluster.NewDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.Pool.Close()
	// Errors only: the link that is meant to fail would scroll the greeting away.
	log := slog.New(slog.NewTextHandler(c.err, &slog.HandlerOptions{Level: slog.LevelError}))
	d, err := demo.Start(ctx, listener, db, demo.Options{AdminToken: s.AdminToken, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	d.Greet(c.out)
	return d.Work(ctx)
}
