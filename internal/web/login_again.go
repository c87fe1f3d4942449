package web

import (
	"encoding/base64"
	"net/url"
)

// unsentField carries, through the sign-in form, a form that was sent after its
// session had ended. Nothing is stored for a stranger.
const unsentField = "unsent"

// signInAgain answers such a form. It asks for the password at the form's own
// path, and then show draws the form as it was typed. It is not acted on, since
// whoever signs in may not be who typed it.
func (s *server) signInAgain(v *visit, show handler) error {
	if !v.typed.Has(unsentField) {
		for _, secret := range []string{"password", "current", "api_key", "token"} {
			v.typed.Del(secret)
		}
		v.typed = url.Values{unsentField: {base64.RawURLEncoding.EncodeToString([]byte(v.typed.Encode()))}}
		return s.showLogin(v)
	}
	if !v.signedIn() { // They may have signed in elsewhere meanwhile.
		err := throttled(s.signIn, s.showLogin)(v)
		if !v.signedIn() {
			return v.redrawIfRefused(err, s.showLogin)
		}
	}
	// What cannot be decoded leaves the form empty.
	unsent, _ := base64.RawURLEncoding.DecodeString(v.typed.Get(unsentField))
	v.typed, _ = url.ParseQuery(string(unsent))
	_ = v.mistake("", v.T("login.not_saved"))
	return show(v)
}
