//go:build !linux && !darwin

package private

import (
	"context"
	"fmt"
	"runtime"
)

// Server cannot be started on this system.
type Server struct{}

// Start fails, and says to use a separate server.
func Start(context.Context, Options) (*Server, error) {
	return nil, fmt.Errorf("nightbook cannot run a database of its own on %s: "+
		"install PostgreSQL 15 or later and set NIGHTBOOK_DATABASE_URL", runtime.GOOS)
}

// Attach fails as [Start] does.
func Attach(ctx context.Context, opts Options) (*Server, error) { return Start(ctx, opts) }

// URL returns nothing.
func (*Server) URL() string { return "" }

// Stop does nothing.
func (*Server) Stop() error { return nil }
