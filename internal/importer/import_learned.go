package importer

import (
	"cmp"
	"strings"

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// noteLearned says which of a stay's values a row replaces, and which it does not.
func (d *downloadImport) noteLearned(row *downloadRow, s master.Stay, l master.Learned) {
	d.report.noteLeftEmpty(row.Place, l.LeftOut...)
	d.noteReplaced(row, s, l.Was, l.Is)
	if l.KeptCommission {
		d.note(row, "download.note.kept_commission", "Guest", row.guestOf(s), "Amount", d.money(*l.Is.Commission))
	}
	if l.KeptTyped {
		d.note(row, "download.note.typed_amounts")
	}
	if l.KeptNewer {
		d.note(row, "download.note.older_amounts")
	}
}

// noteReplaced gives the old and the new of each value that has changed. One that was unknown has only been filled in.
func (d *downloadImport) noteReplaced(row *downloadRow, s master.Stay, was, is master.SiteValues) {
	var replaced []refusal.Message
	amount := func(key string, was, is *terms.Money) {
		switch {
		case was == nil:
		case is == nil:
			replaced = append(replaced, refusal.NewMessage("download.replaced.emptied", "What", refusal.NewMessage(key), "Was", d.money(*was)))
		case *was != *is:
			replaced = append(replaced, refusal.NewMessage("download.replaced.value", "What", refusal.NewMessage(key), "Was", d.money(*was), "Is", d.money(*is)))
		}
	}
	amount("download.value.total", was.Total, is.Total)
	amount("download.value.payout", was.Payout, is.Payout)
	amount("download.value.commission", was.Commission, is.Commission)
	amount("download.value.fee", was.Fee, is.Fee)
	if was.Party != 0 && was.Party != is.Party {
		replaced = append(replaced, refusal.NewMessage("download.replaced.value", "What", refusal.NewMessage("download.value.party"), "Was", was.Party, "Is", is.Party))
	}
	if len(replaced) == 0 {
		return
	}
	d.report.Notes = append(d.report.Notes, row.remark("", func(p locale.Printer) string {
		values := make([]string, len(replaced))
		for i, m := range replaced {
			values[i] = p.Message(m)
		}
		return p.Message(refusal.NewMessage("download.note.replaced",
			"Guest", row.guestOf(s), "Site", d.siteName(row.Source), "Code", row.Reference, "Values", strings.Join(values, "; ")))
	}))
}

func (m *propertyImport) money(amount terms.Money) string {
	return locale.Printer{Language: locale.English}.Money(amount, m.property.Currency)
}

// guestOf returns what a message calls the guest of the row's stay.
func (row *downloadRow) guestOf(s master.Stay) any {
	if name := cmp.Or(s.Guest.Name, row.said.Guest.Name); name != "" {
		return name
	}
	return refusal.NewMessage("download.a_guest")
}
