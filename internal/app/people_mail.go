package app

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
)

// letter is a mail whose text takes a link. It holds nothing that an inviter
// typed, so it cannot carry their words to a stranger.
type letter struct{ subject, text string }

var letters = map[string]struct{ invitation, reset letter }{
	"en": {
		invitation: letter{"You are invited to nightbook", "You have been invited to nightbook, which keeps one calendar for rooms on every booking site.\n\n" +
			"Open this link to choose your password. It works once, within 7 days.\n\n%s\n\nIf you did not expect this, you need do nothing.\n"},
		reset: letter{"Choose a new nightbook password", "Open this link to choose a new password. It works once, within an hour.\n\n%s\n\n" +
			"If you did not ask for it, you need do nothing: your password has not changed.\n"},
	},
	"hi": {
		invitation: letter{"nightbook पर आपका न्योता", "आपको nightbook पर बुलाया गया है, जहाँ सभी बुकिंग साइटों के कमरों का एक ही कैलेंडर रहता है।\n\n" +
			"अपना पासवर्ड चुनने के लिए यह लिंक खोलें। यह 7 दिन के अंदर, एक ही बार चलेगा।\n\n%s\n\nअगर यह मेल आपके लिए नहीं है, तो कुछ करने की ज़रूरत नहीं है।\n"},
		reset: letter{"nightbook का नया पासवर्ड चुनें", "नया पासवर्ड चुनने के लिए यह लिंक खोलें। यह एक घंटे के अंदर, एक ही बार चलेगा।\n\n%s\n\n" +
			"अगर आपने यह लिंक नहीं माँगा, तो कुछ करने की ज़रूरत नहीं है। आपका पासवर्ड नहीं बदला है।\n"},
	},
}

// CanMail reports whether the installation has a mail server.
func (a *App) CanMail() bool { return a.notify.SMTP != "" }

// AskReset has a link mailed to an address, if it is somebody's. Neither its
// answer nor the time that it takes says whether it is. Earlier links stay good,
// so that a stranger's asking spoils nothing.
func (a *App) AskReset(ctx context.Context, v account.Visitor, email, language string) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		err := account.Spend(ctx, tx, a.bucket(resetsByNetwork, "resets from", v.Network), a.bucket(resetsByEmail, "resets for", account.FoldEmail(email)))
		if err != nil {
			return err
		}
		return account.QueueMail(ctx, tx, email, language)
	})
}

// MailLinks sends the links that people are waiting for.
func (a *App) MailLinks(ctx context.Context) error {
	for a.CanMail() {
		p, language, err := account.NextMail(ctx, a.pool)
		if err != nil || p.ID.IsZero() {
			return err
		}
		link, err := write(ctx, a, func(tx pgx.Tx) (Link, error) { return a.issueLink(ctx, tx, p, mailedResetLife) })
		if err != nil {
			return err
		}
		words, ok := letters[language]
		if !ok {
			words = letters["en"]
		}
		l := words.invitation
		if p.Joined {
			l = words.reset
		}
		if err := a.notify.Mail(ctx, p.Email, l.subject, fmt.Sprintf(l.text, link.URL)); err != nil {
			a.log.Warn("a link was not mailed", "person", p.ID, "reason", err)
			continue
		}
		if err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return account.MailSent(ctx, tx, p.ID) }); err != nil {
			return err
		}
	}
	return nil
}
