package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
)

//go:embed templates
var templateFiles embed.FS

// pages has a pool of templates for each page, with the layout and the parts. A
// visit takes one for itself, since it binds the template's functions to its reader.
var pages = sync.OnceValue(func() map[string]*sync.Pool {
	shared := template.Must(template.New("").Funcs(new(drawing).funcs(nil)).ParseFS(templateFiles, "templates/parts/*.html"))
	names, _ := fs.Glob(templateFiles, "templates/*.html")
	all := map[string]*sync.Pool{}
	for _, name := range names {
		all[strings.TrimSuffix(path.Base(name), ".html")] = &sync.Pool{New: func() any {
			return template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, name))
		}}
	}
	return all
})

// render answers with templates/NAME.html, inside the layout.
func (v *visit) render(name string, data any) error {
	if v.r.Method == http.MethodPost && len(v.problems) > 0 {
		return v.renderAs(http.StatusUnprocessableEntity, name, data)
	}
	return v.renderAs(http.StatusOK, name, data)
}

func (v *visit) renderAs(status int, name string, data any) error {
	t := pages()[name].Get().(*template.Template)
	defer pages()[name].Put(t)
	d, f := &drawing{visit: v, ids: map[string]bool{}, placed: map[string]bool{}}, &frame{Once: cmp.Or(v.r.Header.Get(liveHeader), rand.Text())}
	t.Funcs(d.funcs(f))
	// The content goes first, since it names the page and places its forms' problems.
	var content, page bytes.Buffer
	if err := t.ExecuteTemplate(&content, name+".html", data); err != nil {
		return err
	}
	f.Content, f.Problems = template.HTML(content.String()), d.summary() //nolint:gosec // Escaped as it was rendered.
	f.Live = v.r.Method == http.MethodGet && status == http.StatusOK     // The script reloads a page that has gone.
	v.furnish(f)
	if err := t.ExecuteTemplate(&page, "layout", f); err != nil {
		return err
	}
	v.reply = reply{Status: status, Page: page.Bytes()}
	return nil
}

// unbroken keeps a range such as "26–27 Dec" on one line.
var unbroken = strings.NewReplacer("–", "–\u2060")

// funcs is all that templates can call. Those that take a time also take, after
// it, the zone to read it in, if that is not the zone of the page's property.
func (d *drawing) funcs(f *frame) template.FuncMap {
	var p locale.Printer
	if d.visit != nil {
		p = d.Printer
	}
	in := func(zone []*time.Location) locale.Printer {
		there := p
		there.Zone = cmp.Or(cmp.Or(zone...), p.Zone)
		return there
	}
	funcs := template.FuncMap{
		"t": p.T, "tOr": p.Or, "list": p.List, "sentence": p.Sentence, "money": p.Money, "amount": p.Amount,
		"today": p.Today, "date": p.Date, "day": p.Day, "month": p.Month, "weekday": p.Weekday, "dates": p.Stay,
		"nights": func(s night.Set) string { return unbroken.Replace(p.Nights(s)) },
		"ago":    p.Ago, "span": p.Span, "now": func() time.Time { return p.Now },
		"when":  func(t time.Time, zone ...*time.Location) string { return in(zone).Time(t) },
		"clock": func(t time.Time, zone ...*time.Location) string { return in(zone).Clock(t) },

		"icon": icon, "static": staticURL, "join": joined, "pair": func(a, b any) [2]any { return [2]any{a, b} },
		"site":      func(id string) site { return d.site(id) },
		"linkState": func(c app.Connection) linkState { return d.linkState(c) }, "cause": p.Cause,
		"house":     func() (house, error) { return d.house(f.Section) },
		"mayManage": func() bool { return d.mayManage() },
		"place":     func(property master.PropertyID, room master.RoomID) (place, error) { return d.place(property, room) },
		"look":      func(s master.Stay) look { return d.look(s) },
		"happening": func(l master.Line) string { return d.happening(l) },
		"actor":     func(name string) string { return d.actor(name) },
		"note":      func(text string) string { return d.note(text) },
		"dialable":  func(phone string) string { return dialable(phone, p.Zone) },
		"role":      func() string { return string(d.who.Role) },
		"onceKey":   func() string { return f.Once },
		"title":     func(text string) string { f.Title = text; return text },
		"section":   func(name string) string { f.Section = name; return "" },
		"layout":    func(name string) string { f.Layout = name; return "" },
	}
	maps.Copy(funcs, d.fieldFuncs())
	maps.Copy(funcs, d.exposureFuncs())
	return funcs
}
