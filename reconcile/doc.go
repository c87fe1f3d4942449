// Package reconcile decides what a site's feed means. It is pure: from what we
// remember of a connection, what the site says and the time, it returns a
// [Plan], and touches no database, network or clock.
//
// It compares nights, not UIDs and not bytes. It closes at once and reopens
// slowly, and it tells a site's own closures from its echoes of ours.
package reconcile
