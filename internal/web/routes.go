package web

import (
	"errors"
	"net/http"
	"net/url"

	"nightbook/master/refusal"
)

const (
	maxForm = 1 << 20
	// maxStrangersForm is small because their forms wait in memory for a turn at hashing.
	maxStrangersForm = 16 << 10
	// maxUnsentForm has room for the longest note in Hindi, encoded twice.
	maxUnsentForm = 64 << 10
)

// handler answers a visit, by its render, redirect or download.
type handler func(*visit) error

// routes registers pages, which need a signed-in person unless they are public, and refuse staff unless they are for staff.
// A path that holds a secret calls it {token}, which keeps it out of the log and of Referer.
type routes struct {
	*server

	mux      *http.ServeMux
	anyone   bool
	staffToo bool
	// formPages has what to show for a GET of each form's path. It is nil where that is a page's path too.
	formPages map[string]http.Handler
}

func (r routes) public() routes {
	r.anyone = true
	return r
}

func (r routes) forStaff() routes {
	r.staffToo = true
	return r
}

// guarded refuses staff a route that is not theirs, whatever h would check itself.
func (r routes) guarded(h handler) handler {
	return func(v *visit) error {
		if v.isStaff() && !r.staffToo && !r.anyone {
			return errForbidden
		}
		return h(v)
	}
}

func (r routes) get(path string, show handler) {
	r.mux.Handle("GET "+path, r.handler(r.guarded(show)))
	r.formPages[path] = nil
}

// registerFormPages makes each form's path show the form's page. A refusal leaves that path
// in the address bar, to be opened again, shared, or returned to after signing in.
func (r routes) registerFormPages() {
	for path, show := range r.formPages {
		if show != nil {
			r.mux.Handle("GET "+path, show)
		}
	}
}

// post registers a form's action. If act is refused, show draws the form's page
// again, with the reason and all that was typed.
func (r routes) post(path string, act, show handler) {
	show = r.guarded(show) // Somebody may sign in on the way to it.
	if _, isPage := r.formPages[path]; !isPage {
		r.formPages[path] = r.handler(show)
	}
	r.mux.Handle("POST "+path, r.public().handler(r.guarded(func(v *visit) error {
		limit := int64(maxUnsentForm)
		if v.signedIn() {
			limit = maxForm
		} else if r.anyone {
			limit = maxStrangersForm
		}
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
		if v.r.ParseForm() != nil {
			return v.showError(http.StatusRequestEntityTooLarge, "error.large")
		}
		v.typed = v.r.PostForm
		if !r.anyone && (!v.signedIn() || v.typed.Has(unsentField)) {
			return r.signInAgain(v, show)
		}
		return v.redrawIfRefused(r.once(v, func(v *visit) error {
			if err := v.mergeEdit(show); err != nil {
				return err
			}
			return act(v)
		}), show)
	})))
}

// redrawIfRefused returns a form's outcome, unless it was refused: then show draws it again.
func (v *visit) redrawIfRefused(err error, show handler) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		v.refused(refused)
	} else if !errors.Is(err, errForm) {
		return err
	}
	return show(v)
}

func (r routes) handler(h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.PathValue("token") != "" {
			w.Header().Set("Referrer-Policy", "strict-origin") // With no-referrer, a form's Origin would be null.
		}
		v, err := r.newVisit(w, req)
		switch {
		case err != nil:
		case v.signedIn():
			err = r.admit(v, h)
		case r.anyone:
			err = h(v)
		case req.URL.Path != "/":
			err = v.redirect("/login?next="+url.QueryEscape(req.URL.RequestURI()), "")
		default:
			err = v.redirect("/login", "")
		}
		if err != nil {
			v.fail(err)
		}
		v.send()
	})
}

var errForbidden = &refusal.Error{Code: refusal.Forbidden}

// managing keeps a page that is only a form from those who could not send it.
func managing(h handler) handler {
	return func(v *visit) error {
		if !v.mayManage() {
			return errForbidden
		}
		return h(v)
	}
}

// admit runs h within the share of the person's account.
func (s *server) admit(v *visit, h handler) error {
	ctx, done, ok := s.app.BeginRequest(v.ctx, v.who)
	if !ok {
		return v.showError(http.StatusServiceUnavailable, "error.down")
	}
	defer done()
	v.ctx = ctx
	if err := v.detourIfLeft(); err != nil {
		return err
	}
	return h(v)
}
