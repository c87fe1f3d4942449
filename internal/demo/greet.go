package demo

import (
	"fmt"
	"io"
)

// Greet prints the demo's links, and its token unless that was given to it.
func (d *Demo) Greet(out io.Writer) {
	fmt.Fprintf(out, "The nightbook demo is at %s\n\n", d.URL)
	fmt.Fprintf(out, "    Sign in as a host:        %[1]s/demo/as/host\n"+
		"    Sign in as support:       %[1]s/demo/as/support\n"+
		"    Sign in as the operator:  %[1]s/demo/as/operator\n"+
		"    Sign in as staff:         %[1]s/demo/as/staff\n"+
		"    Open the cleaner's link:  %[2]s\n"+
		"    Sell a night on a site:   %[1]s/demo\n\n", d.URL, d.CleanerURL)
	token := "$NIGHTBOOK_ADMIN_TOKEN"
	if d.madeToken {
		token = d.Settings.AdminToken
	}
	fmt.Fprintf(out, "The API:\n\n    curl -H \"Authorization: Bearer %s\" %s/v1/rescues\n\n", token, d.URL)
	fmt.Fprintln(out, "The homestays and the sites are pretend, and nothing leaves this machine. Ctrl-C stops the demo and deletes its data.")
}
