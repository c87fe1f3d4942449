package importer

import "slices"

// NextParts returns an import for each of the next properties, with an empty report. They
// can run side by side, since each is in an account of its own. There is at least one, and
// at most [Import.AtOnce]. Give their reports to [Report.Add] in order.
func (im Import) NextParts() (parts []Import) {
	var accounts []string
	for _, p := range im.Plan.Properties[im.Report.Done:] {
		account := NameKey(p.Account)
		// One that names no account may be in any.
		if len(parts) > 0 && (len(parts) >= im.AtOnce || account == "" || accounts[0] == "" || slices.Contains(accounts, account)) {
			break
		}
		part := im
		part.Report = Report{Done: im.Report.Done + len(parts), Files: make([]FileRows, len(im.Report.Files))}
		parts, accounts = append(parts, part), append(accounts, account)
	}
	return parts
}

// Add takes in the report of the next property.
func (r *Report) Add(part Report) {
	r.Done = part.Done
	r.Properties.add(part.Properties)
	r.Rooms.add(part.Rooms)
	r.Feeds.add(part.Feeds)
	r.Bookings.add(part.Bookings)
	r.Nights.add(part.Nights)
	r.Files = slices.Clone(r.Files) // The plan's report has them too.
	for i, rows := range part.Files {
		r.Files[i].add(rows)
	}
	for _, note := range part.Notes {
		if note.Row > 0 || !r.hasNoteOfColumn(note.File, note.Column) {
			r.Notes = append(r.Notes, note)
		}
	}
	r.Problems = append(r.Problems, part.Problems...)
	r.Links = append(r.Links, part.Links...)
	r.Changes = append(r.Changes, part.Changes...)
}

func (t *Tally) add(more Tally) {
	*t = Tally{t.Added + more.Added, t.Known + more.Known, t.Skipped + more.Skipped, t.Updated + more.Updated, t.Waiting + more.Waiting}
}

func (f *FileRows) add(more FileRows) {
	f.Added += more.Added
	f.Updated += more.Updated
	f.Waiting += more.Waiting
	f.Known += more.Known
	f.PassedOver = append(f.PassedOver, more.PassedOver...)
	f.LeftOut = append(f.LeftOut, more.LeftOut...)
}
