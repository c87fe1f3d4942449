// Package ical turns the iCalendar feeds of booking sites into closed nights,
// and closed nights into a feed. It uses no database, network or clock.
//
// [Read] is lenient about form and strict about wholeness: it takes a calendar
// however it was saved, and refuses anything that might be only part of one.
// Where an event is in doubt it closes what nights it can, warns, and marks the
// feed [Feed.Partial]. What a site's labels mean is data; see [ParseSites].
package ical
