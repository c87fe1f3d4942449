package web

import "nightbook/internal/importer"

// changesView is all of an upload's changes, since none may be applied unseen.
type changesView struct {
	Applied, Waiting []changeView
}

type changeView struct {
	importer.Change

	Text string
}

func (v *visit) viewChanges(changes []importer.Change) (view changesView) {
	for _, c := range changes {
		list := &view.Waiting
		if c.Applied {
			list = &view.Applied
		}
		*list = append(*list, changeView{c, c.Wording[v.Language]})
	}
	return view
}
