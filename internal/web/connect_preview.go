package web

import (
	"nightbook/channels/feed"
	"nightbook/master"
)

// previewView is what a link would do, with the stays that it would clash with.
type previewView struct {
	feed.Preview

	Clashes []previewClash
	// FromAnotherSite says that the calendar is from another site than the one being connected.
	FromAnotherSite bool
}

type previewClash struct {
	feed.PreviewClash

	Stays []master.Stay
}

func (s *server) preview(v *visit, t feed.PreviewRequest) (*previewView, error) {
	p, err := s.app.PreviewFeed(v.ctx, v.who, t)
	if err != nil {
		return nil, err
	}
	view := &previewView{Preview: p, FromAnotherSite: p.FromAnotherSite(s.app.Sites(), t.Site)}
	for _, c := range p.Clashes {
		clash := previewClash{PreviewClash: c}
		for _, id := range c.With {
			stay, err := s.app.Stay(v.ctx, v.who, id)
			if err != nil {
				return nil, err
			}
			clash.Stays = append(clash.Stays, stay)
		}
		view.Clashes = append(view.Clashes, clash)
	}
	return view, nil
}
