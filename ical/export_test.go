package ical

const MaxEntries = maxEntries

var ErrUnparsable = errUnparsable
