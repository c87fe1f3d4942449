// Package faults is only tests, which harm real daemons and a real database and
// check that the promises hold. They need Linux, and are left out under -race.
package faults
