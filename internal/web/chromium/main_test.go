package chromium

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"nightbook/internal/testkit/pgtest"
)

// patience bounds a test that would otherwise wait for ever. It is no speed target.
const patience = 2 * time.Minute

var browserPath string

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return // Every test starts a browser.
	}
	for _, name := range []string{
		os.Getenv("NIGHTBOOK_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		path, _ := exec.LookPath(name)
		browserPath = cmp.Or(browserPath, path)
	}
	if browserPath != "" {
		pgtest.Main(m)
		return
	}
	fmt.Println("Left out the browser tests (first run, phone booking, keyboard, rescue): no Chromium or Chrome was found.")
	if os.Getenv("CI") != "" {
		os.Exit(1)
	}
}

// phone is a browser the size of a phone. Anything that its console complains of fails the test.
type phone struct {
	t   *testing.T
	ctx context.Context
}

func newPhone(t *testing.T) phone {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browserPath), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := phone{t, ctx}
	p.do(chromedp.EmulateViewport(390, 780, chromedp.EmulateMobile, chromedp.EmulateTouch))
	console, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			if err == nil && message.Type == "error" {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		quit()
		stop()
		<-heard
	})
	return p
}

func (p phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p phone) signIn(base string, session *http.Cookie) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, network.SetCookie, network.SetCookieParams{Name: session.Name, Value: session.Value, URL: base}); err != nil {
		p.t.Fatal(err)
	}
}

func (p phone) open(url string) {
	p.t.Helper()
	p.do(chromedp.Navigate(url))
}

// await returns the first value of a JavaScript expression that is not empty. It outlasts a change of page.
func (p phone) await(expression string) string {
	p.t.Helper()
	var page string
	for tick := time.Tick(20 * time.Millisecond); ; {
		got, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]string](
			`[document.readyState === "complete" && String((`+expression+`) || "") || "", location.pathname + "\n" + document.body.innerText]`))
		if err == nil && got[0] != "" {
			return got[0]
		} else if err == nil {
			page = got[1]
		}
		select {
		case <-tick:
		case <-p.ctx.Done():
			p.t.Fatalf("never true: %s (%v)\n%s", expression, err, page)
		}
	}
}

// see waits until the page shows the text.
func (p phone) see(text string) {
	p.t.Helper()
	p.await(`document.body.innerText.replace(/\s+/g, " ").replaceAll("\u2060", "").includes(` + strconv.Quote(text) + `)`)
}

// named is JavaScript for the first visible control whose name contains the text.
func named(text string) string {
	return `[...document.querySelectorAll("#picked a"), ...document.querySelectorAll("main :is(a, button, label, summary)"), ...document.querySelectorAll("nav a")]
		.find((e) => e.checkVisibility() && (e.ariaLabel ?? e.innerText).replace(/\s+/g, " ").includes(` + strconv.Quote(text) + `))`
}

// tap touches the middle of a control, so it fails if something else lies over it.
func (p phone) tap(text string) {
	p.t.Helper()
	var x, y float64
	at := p.await(`((e) => {
		e?.scrollIntoView({ block: "center", inline: "center" });
		const box = e?.getBoundingClientRect();
		return box && (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(` + named(text) + `)`)
	if _, err := fmt.Sscan(at, &x, &y); err != nil {
		p.t.Fatal(err)
	}
	p.do(chromedp.MouseClickXY(x, y))
}

// fill types into the field with that label.
func (p phone) fill(label, text string) {
	p.t.Helper()
	p.tap(label)
	p.press(text)
}

func (p phone) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}
