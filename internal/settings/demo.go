package settings

import "github.com/alecthomas/kong"

// Demo is the only settings that the demo takes. They come from a flag or a
// variable and never from the file, which describes a real installation.
type Demo struct {
	Listen     string `type:"address" default:"127.0.0.1:8080" help:"The loopback address to serve on."`
	AdminToken string `type:"token" placeholder:"TOKEN" help:"An operator's bearer token, in place of a random one."`
}

// BeforeResolve is kong's hook for supplying what the flags left unset.
func (*Demo) BeforeResolve(ctx *kong.Context) error { return resolve(ctx, "") }
