package daemon

import (
	"context"
	"fmt"
	"io"
)

// Greet says where the daemon is and, if nobody could get in yet, how to.
func (d *Daemon) Greet(ctx context.Context, address string, out io.Writer) error {
	token, err := d.App.FirstToken(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "nightbook is at %s\n", address)
	switch {
	case token != "":
		fmt.Fprintf(out, "\nThis is your operator token. It is shown only once.\n\n    export TOKEN=%s\n"+
			"    curl -H \"Authorization: Bearer $TOKEN\" %s/v1/me\n\n", token, address)
	case d.Settings.AdminToken != "":
		fmt.Fprintln(out, "Use NIGHTBOOK_ADMIN_TOKEN as your bearer token.")
	default:
		fmt.Fprintln(out, "If you have lost your token, start with NIGHTBOOK_ADMIN_TOKEN set to a new one.")
	}
	return nil
}
