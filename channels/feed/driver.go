package feed

import "nightbook/channels"

var (
	_ channels.Poller           = (*Service)(nil)
	_ channels.HandoverChecker  = (*Service)(nil)
	_ channels.HandoverPreparer = (*Service)(nil)
	_ channels.Pruner           = (*Service)(nil)
)

// Kind implements [channels.Driver].
func (*Service) Kind() channels.Kind { return Kind }
