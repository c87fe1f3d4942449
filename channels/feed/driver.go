package feed

import "nightbook/channels"

var (
	_ channels.Poller          = (*Service)(nil)
	_ channels.HandoverChecker = (*Service)(nil)
)

// Kind implements [channels.Driver].
func (*Service) Kind() channels.Kind { return Kind }
