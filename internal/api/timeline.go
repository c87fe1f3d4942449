package api

import (
	"context"
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/explain"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/cause"
)

type timelineEventJSON struct {
	eventJSON

	ID       string    `json:"id"`
	Recorded time.Time `json:"recorded_at" doc:"Later than at, if it came before the case and was copied in."`
	Site     string    `json:"site,omitempty" doc:"A booking app is app: and its name."`
	Stay     string    `json:"stay,omitempty"`
	Text     string    `json:"text,omitempty" doc:"The line in English, with dates and times in the property's zone."`
	Quote    string    `json:"quote,omitempty" doc:"What somebody wrote."`
}

type timelineJSON struct {
	Rescue      string              `json:"rescue"`
	Timezone    string              `json:"timezone"`
	Cause       cause.Cause         `json:"cause" doc:"The likeliest, as judged when the case opened. A site does not say when it made a sale, only we when we saw it."`
	Site        string              `json:"site,omitempty" doc:"The one that the cause is about."`
	Explanation string              `json:"explanation"`
	Prevention  string              `json:"prevention"`
	Events      []timelineEventJSON `json:"events" doc:"Earliest first. None ever changes or goes, but for the erasure of guests' names and of notes."`
}

func (s *server) words(language locale.Language) explain.Words {
	return explain.Words{Printer: locale.Printer{Language: language}, Sites: s.app.Sites()}
}

func (s *server) timelineOf(t explain.Timeline) timelineJSON {
	story := s.words(locale.English).Story(t)
	out := timelineJSON{
		Rescue: t.Case.ID.String(), Timezone: t.Property.Zone.String(), Cause: t.Cause, Site: t.Site, Explanation: story.Cause, Prevention: story.Prevention,
		Events: make([]timelineEventJSON, len(t.Events)),
	}
	for i, e := range t.Events {
		out.Events[i] = timelineEventJSON{eventOf(e.Entry), e.ID.String(), e.Recorded, e.About.Site, idText(e.About.Stay), story.Lines[i].Text, story.Lines[i].Quote}
	}
	return out
}

type timelineFileQuery struct {
	PathID[master.Case]

	Language locale.Language `query:"language" enum:"en,hi" default:"en"`
}

func (s *server) timelineRoutes() {
	action(s, operation{id: "get-timeline", route: "GET /v1/rescues/{id}/timeline", summary: "Get what happened and why, for a dispute"}, s.app.Timeline, s.timelineOf)

	download(s, operation{id: "get-timeline-file", route: "GET /v1/rescues/{id}/timeline.txt", summary: "Get the whole timeline as a file to attach to a dispute"}, "text/plain",
		func(ctx context.Context, who account.Token, in *timelineFileQuery, w io.Writer) (string, error) {
			t, err := s.app.Timeline(ctx, who, in.id())
			if err != nil {
				return "", err
			}
			_, err = io.WriteString(w, s.words(in.Language).File(t))
			return t.FileName(), err
		})
}
