package settings

import (
	"errors"
	"net/mail"
	"net/url"
	"strings"
)

func parseSMTPURL(text string) (any, error) {
	server, err := url.Parse(text)
	if err != nil || server.Scheme != "smtp" && server.Scheme != "smtps" || server.Hostname() == "" ||
		server.Port() != "" && !isPort(server.Port()) || len(server.Path) > 1 || strings.ContainsAny(text, "?#") {
		return nil, errors.New("must be like smtp://user:password@mail.example.com:587, or smtps://, " +
			"with any punctuation in the password percent-encoded")
	}
	return text, nil
}

func parseMailbox(text string) (any, error) {
	if _, err := mail.ParseAddress(text); err != nil {
		return nil, errors.New("must be a mail address, such as Nightbook <alerts@example.com>")
	}
	return text, nil
}
