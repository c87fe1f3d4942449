package daemon

import (
	"context"
	"fmt"
	"io"
)

// Greet says where the daemon is and, until somebody has set up, how to.
func (d *Daemon) Greet(ctx context.Context, address string, out io.Writer) error {
	done, err := d.App.IsSetUp(ctx)
	if err != nil {
		return err
	}
	greeting := "nightbook is at " + address + "\n"
	if !done {
		link, err := d.App.SetupLink(ctx)
		if err != nil {
			return err
		}
		greeting += "\nOpen this link to set it up. It works once, within an hour; each start prints a new one.\n\n    " + link.URL +
			"\n\nFor the API, make a token there, or set NIGHTBOOK_ADMIN_TOKEN.\n"
		stray, err := d.StrayBackup(ctx)
		if err != nil {
			return err
		} else if stray != nil {
			greeting += "\nThis is a new database, and " + stray.Path + " is a backup of another.\n" +
				"If that one has been lost, do not set up: stop the daemon, and run `nightbook restore`.\n"
		}
	}
	if d.App.Paused(ctx) {
		greeting += "\nIt is paused after a restore. When the connections have been read again, run `nightbook resume`.\n"
	}
	fmt.Fprint(out, greeting)
	return nil
}
