package ical

const MaxEntries = maxEntries
