// Package reconcile decides what a site's feed means. It is pure: from what we
// remember of a connection, what the site says and the time, it returns a
// [Plan], and touches no database, network or clock.
//
// It compares nights, not UIDs and not bytes. A guess may close a night or ask a
// question. A night that the site closed opens, or closes nothing else, only under
// a rule of package ground, which the plan names.
package reconcile
