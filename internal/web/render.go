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

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/phone"
)

//go:embed templates
var templateFiles embed.FS

// pages has a pool of templates for each page, with the layout and the parts. A
// visit takes one for itself, since it binds the template's functions to its reader.
var pages = sync.OnceValue(func() map[string]*sync.Pool {
	shared := template.Must(template.New("").Funcs(new(visit).newRenderer(nil).funcs()).ParseFS(templateFiles, "templates/parts/*.html"))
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
	f := &frame{Once: cmp.Or(v.r.Header.Get(liveHeader), rand.Text())}
	d := v.newRenderer(f)
	t.Funcs(d.funcs())
	// The content goes first, since it names the page and places its forms' problems.
	var content, page bytes.Buffer
	if err := t.ExecuteTemplate(&content, name+".html", data); err != nil || v.present != nil {
		return err
	}
	f.Content, f.Problems = template.HTML(content.String()), d.summary() //nolint:gosec // Escaped as it was rendered.
	f.Live = v.r.Method == http.MethodGet && status == http.StatusOK     // The script reloads a page that has gone.
	v.fillFrame(f)
	if err := t.ExecuteTemplate(&page, "layout", f); err != nil {
		return err
	}
	v.reply = reply{Status: status, Page: page.Bytes()}
	return nil
}

// unbroken keeps a range such as "26–27 Dec" on one line.
var unbroken = strings.NewReplacer("–", "–\u2060")

// zoned lets a template name, after a time, the zone to read it in, if that is not the zone of the page's property.
func (v *visit) zoned(say func(locale.Printer, time.Time) string) func(time.Time, ...*time.Location) string {
	return func(t time.Time, zone ...*time.Location) string {
		there := v.Printer
		there.Zone = cmp.Or(cmp.Or(zone...), v.Zone)
		if there.Zone == nil {
			there.Zone = v.homeZone()
		}
		return say(there, t)
	}
}

// funcs is all that templates can call.
func (d *renderer) funcs() template.FuncMap {
	funcs := template.FuncMap{
		"t": d.T, "tOr": d.Or, "list": d.List, "sentence": d.Sentence, "money": d.Money, "amount": d.Amount, "message": d.Message,
		"today": d.Today, "date": d.Date, "day": d.Day, "month": d.Month, "weekday": d.Weekday, "dates": d.Stay, "dayWithYear": d.DayWithYear,
		"ago": d.Ago, "span": d.Span, "when": d.zoned(locale.Printer.Time), "clock": d.zoned(locale.Printer.Clock),
		"nights": func(s night.Set) string { return unbroken.Replace(d.Nights(s)) },
		"now":    func() time.Time { return d.Now },

		"icon": icon, "static": staticURL, "join": joined, "pair": func(a, b any) [2]any { return [2]any{a, b} },
		"site": d.site, "bookingApp": d.bookingApp, "linkState": d.linkState, "hubText": d.hubText, "place": d.place, "roomName": d.roomName, "look": d.look, "historyText": d.historyText, "actor": d.actor, "note": d.note,
		"exposure": d.exposure, "exposureText": d.exposureText, "remedyText": d.remedyText, "stillSelling": d.stillSelling, "mayManage": d.mayManage,
		"numbers": func(typed string) []phone.Number { return numbers(typed, d.Zone) }, "country": d.Country,
		"checkInHasPassed": d.checkInHasPassed,
		"deskGuest":        d.deskGuest,
		"left":             d.leftAccount, "role": func() string { return string(d.who.Role) },

		"comingFrom": func(id master.StayID) master.Stay { return d.comingFrom[id] },
		"balanceOf":  d.balanceOf, "paymentMethods": d.paymentMethods,
		"sideName": d.sideName, "whoPays": d.whoPays, "amountQuestioned": d.amountQuestioned,

		"propertyHeader": func() (propertyHeader, error) { return d.propertyHeader(d.frame.Section) },
		"onceKey":        func() string { return d.frame.Once },
		"title":          func(text string) string { d.frame.Title = text; return text },
		"section":        func(name string) string { d.frame.Section = name; return "" },
		"layout":         func(name string) string { d.frame.Layout = name; return "" },
	}
	maps.Copy(funcs, d.fieldFuncs())
	return funcs
}
