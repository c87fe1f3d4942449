package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master"
)

const (
	mailRetryEvery = time.Minute
	mailGiveUp     = time.Hour
)

// mailText is a mail whose text takes a link. It holds nothing that an inviter
// typed, so it cannot carry their words to a stranger.
type mailText struct{ subject, text string }

var linkMails = map[string]struct{ invitation, reset mailText }{
	"en": {
		invitation: mailText{"You are invited to nightbook", "You have been invited to nightbook, which keeps one calendar for rooms on every booking site.\n\n" +
			"Open this link to choose your password. It works once, within 7 days.\n\n%s\n\nIf you did not expect this, you need do nothing.\n"},
		reset: mailText{"Choose a new nightbook password", "Open this link to choose a new password. It works once, within an hour.\n\n%s\n\n" +
			"If you did not ask for it, you need do nothing: your password has not changed.\n"},
	},
	"hi": {
		invitation: mailText{"nightbook पर आपका न्योता", "आपको nightbook पर बुलाया गया है, जहाँ सभी बुकिंग साइटों के कमरों का एक ही कैलेंडर रहता है।\n\n" +
			"अपना पासवर्ड चुनने के लिए यह लिंक खोलें। यह 7 दिन के अंदर, एक ही बार चलेगा।\n\n%s\n\nअगर यह मेल आपके लिए नहीं है, तो कुछ करने की ज़रूरत नहीं है।\n"},
		reset: mailText{"nightbook का नया पासवर्ड चुनें", "नया पासवर्ड चुनने के लिए यह लिंक खोलें। यह एक घंटे के अंदर, एक ही बार चलेगा।\n\n%s\n\n" +
			"अगर आपने यह लिंक नहीं माँगा, तो कुछ करने की ज़रूरत नहीं है। आपका पासवर्ड नहीं बदला है।\n"},
	},
}

// AskReset has a link mailed to an address, if it is somebody's. Neither its
// answer nor the time that it takes says whether it is. Earlier links stay good,
// so that a stranger's asking spoils nothing.
func (s Service) AskReset(ctx context.Context, tx pgx.Tx, v Visitor, email, language string) error {
	err := spend(ctx, tx, s.bucket(resetsByNetwork, "resets from", v.Network), s.bucket(resetsByEmail, "resets for", FoldEmail(email)))
	if err != nil {
		return err
	}
	return queueMail(ctx, tx, email, language)
}

// MailLinks sends the links that people are waiting for.
func (s Service) MailLinks(ctx context.Context, pool *pgxpool.Pool) error {
	for s.SendMail != nil {
		p, language, err := nextMail(ctx, pool)
		if err != nil || p.ID.IsZero() {
			return err
		}
		var link Link
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			link, err = s.issueLink(ctx, tx, p, mailedResetLife)
			return err
		})
		if err != nil {
			return fmt.Errorf("make a link for person %s: %w", p.ID, err)
		}
		words, ok := linkMails[language]
		if !ok {
			words = linkMails["en"]
		}
		l := words.invitation
		if p.Joined {
			l = words.reset
		}
		if err := s.SendMail(ctx, p.Email, l.subject, fmt.Sprintf(l.text, link.URL)); err != nil {
			s.Log.Warn("a link was not mailed", "person", p.ID, "reason", err)
			continue
		}
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return mailSent(ctx, tx, p.ID) }); err != nil {
			return err
		}
	}
	return nil
}

// queueMail asks for a link to be mailed to an address, if it is somebody's.
// The language is for somebody who has chosen none.
func queueMail(ctx context.Context, tx pgx.Tx, email, language string) error {
	if email = FoldEmail(email); !validEmail(email) {
		return errBadEmail
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO link_mail (person_id, language) SELECT id, $2 FROM people WHERE email = $1
		ON CONFLICT (person_id) DO UPDATE SET (language, created_at, not_before) = ($2, DEFAULT, DEFAULT)`, email, language)
	return err
}

// nextMail returns somebody who is waiting for a link, or the zero Person, with
// the language to write in. They come round again unless [mailSent] is called.
func nextMail(ctx context.Context, q master.Querier) (p Person, language string, err error) {
	err = q.QueryRow(ctx, `
		UPDATE link_mail m SET not_before = nightbook_now() + $1::interval FROM people p
		WHERE p.id = m.person_id AND p.id = (
			SELECT person_id FROM link_mail WHERE not_before <= nightbook_now() AND created_at > nightbook_now() - $2::interval
			ORDER BY not_before LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING `+personColumns+`, coalesce(nullif(p.language, ''), m.language)`, mailRetryEvery, mailGiveUp).
		Scan(append(p.fields(), &language)...)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return p, language, err
}

// mailSent ends a person's wait.
func mailSent(ctx context.Context, tx pgx.Tx, person PersonID) error {
	_, err := tx.Exec(ctx, `DELETE FROM link_mail WHERE person_id = $1`, person)
	return err
}
