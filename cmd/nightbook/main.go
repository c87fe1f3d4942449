// Command nightbook keeps one master calendar for rooms that are listed on
// several booking sites.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"nightbook/internal/daemon"
	"nightbook/internal/settings"
)

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Run the daemon."`
	Demo    demoCommand    `cmd:"" help:"Try it on throwaway data, with sample homestays and pretend sites."`
	Status  statusCommand  `cmd:"" help:"Show the installation at a glance."`
	Doctor  doctorCommand  `cmd:"" help:"Check the settings, the database, the public address and the calendar, and say how to mend each."`
	Sync    syncCommand    `cmd:"" help:"Read the sites now."`
	Rescues rescuesCommand `cmd:"" help:"List rescue cases, the most urgent first."`
	Tokens  tokensCommand  `cmd:"" help:"Manage the API's tokens."`
	Users   usersCommand   `cmd:"" help:"Manage who can sign in. Works whether or not the daemon is running."`
	Backup  backupCommand  `cmd:"" help:"Save everything but the secret key to one file, whether or not the daemon is running."`
	Restore restoreCommand `cmd:"" help:"Fill an empty installation from a backup. It starts paused."`
	Resume  resumeCommand  `cmd:"" help:"End the pause after a restore."`
	Import  importCommand  `cmd:"" help:"Add properties, rooms, calendar links and bookings from CSV files and workbooks. Safe to repeat."`
	Export  exportCommand  `cmd:"" help:"Write all of an account's data as a zip archive of CSV files."`
	Inspect inspectCommand `cmd:"" help:"Show which nights a feed closes. Needs no database."`
	Replay  replayCommand  `cmd:"" help:"Run a folder of saved polls through the reconciler. Needs no database."`

	Version kong.VersionFlag `help:"Print the version."`
}

// console is a command's input and output.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit status: 1 if the command failed, 2 if its arguments are wrong.
func run(ctx context.Context, args []string, c console) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&commands{}, append(settings.Options(),
		kong.Name("nightbook"), kong.Description("One master calendar for rooms that are listed on several booking sites."),
		kong.Writers(c.out, c.err), kong.Vars{"version": daemon.Version()}, kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(c))...)
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintln(c.err, "nightbook:", err)
		return 2
	}
	if err := command.Run(); err != nil {
		fmt.Fprintln(c.err, "nightbook:", err)
		return 1
	}
	return 0
}
