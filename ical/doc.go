// Package ical turns the iCalendar feeds of booking sites into closed nights,
// and closed nights into a feed. It uses no database, network or clock.
//
// [Read] is lenient about form and strict about wholeness: it takes a calendar
// however it was saved, and refuses anything that might be only part of one.
// It repairs the lines, has golang-ical parse them, and then reads the dates
// itself, since the library places them in the server's zone. Where an event is
// faulty it closes what nights it can, warns, and marks the feed [Feed.Partial].
// What a site's labels mean is data; see [ParseSites].
package ical
