package web

import (
	"errors"
	"net/http"

	"nightbook/internal/infra/postgres"
	"nightbook/master/refusal"
)

// errorView is a page that says only what went wrong.
type errorView struct {
	Title, Text string
	Retry       bool
}

func (v *visit) showError(status int, key string) error {
	return v.renderAs(status, "error", errorView{v.T(key), v.T(key + "_text"), status >= http.StatusInternalServerError})
}

// detourError is a page that has nothing to show until something is done at another, whose path it holds.
type detourError string

func (d detourError) Error() string { return "first go to " + string(d) }

// fail is the one place where errors become pages.
func (v *visit) fail(err error) {
	if to, ok := errors.AsType[detourError](err); ok {
		_ = v.redirect(string(to), "")
		return
	}
	v.problems, v.here = nil, nil
	switch refused, ok := errors.AsType[*refusal.Error](err); {
	case ok && refused.Code == refusal.NotFound, errors.Is(err, errForm):
		err = v.showError(http.StatusNotFound, "error.missing")
	case ok && refused.Code == refusal.Forbidden:
		err = v.showError(http.StatusForbidden, "error.forbidden")
	case ok:
		err = v.renderAs(http.StatusConflict, "error", errorView{Title: v.T("error.refused"), Text: v.Refusal(refused)})
	case v.ctx.Err() != nil, postgres.Unavailable(err):
		err = v.showError(http.StatusServiceUnavailable, "error.down")
	default:
		v.server.Log.Error("a page failed", "route", v.r.Pattern, "error", err)
		err = v.showError(http.StatusInternalServerError, "error.internal")
	}
	if err != nil {
		v.server.Log.Error("the error page failed", "error", err)
		v.reply = reply{Status: http.StatusInternalServerError}
	}
}
