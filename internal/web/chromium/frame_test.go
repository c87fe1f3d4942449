package chromium

import (
	"fmt"
	"net/http"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// barFaults is JavaScript that names each label of the bottom bar that is cut short or leaves its own
// link, each link that leaves the bar or the screen, and any content that the bar hides for good.
const barFaults = `(() => {
	const nav = document.querySelector(".side nav"), faults = [];
	const outside = (a, b) => a.left < b.left - 0.5 || a.right > b.right + 0.5 || a.top < b.top - 0.5 || a.bottom > b.bottom + 0.5;
	for (const link of [...nav.children].filter((e) => e.checkVisibility())) {
		const text = document.createRange(), box = link.getBoundingClientRect();
		text.selectNodeContents(link.querySelector("span"));
		if (outside(text.getBoundingClientRect(), box) || outside(box, nav.getBoundingClientRect()) || box.right > 390.5) faults.push(link.innerText);
	}
	scrollTo(0, document.documentElement.scrollHeight);
	if (document.querySelector("main").lastElementChild.getBoundingClientRect().bottom > nav.getBoundingClientRect().top) faults.push("the page's end");
	return faults.join(", ") || "none";
})()`

func TestTheBottomBarHoldsLargeText(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	p := newPhone(t)
	for _, role := range account.PersonRoles {
		p.signIn(d.Base, webtest.Session(t, d, role, property))
		pages := []string{"/more", "/rescues"}
		if role == account.Staff {
			pages = []string{"/more", "/today"}
		}
		for _, language := range account.Languages {
			p.signIn(d.Base, &http.Cookie{Name: "nightbook_language", Value: language})
			for _, page := range pages {
				p.open(d.Base + page)
				p.await(`document.documentElement.lang === "` + language + `"`)
				for _, percent := range []int{100, 130, 200} {
					p.await(fmt.Sprintf(`document.documentElement.style.fontSize = "%d%%"`, percent))
					if faults := p.await(barFaults); faults != "none" {
						t.Errorf("%s, %s, %s at %d%%: %s", role, language, page, percent, faults)
					}
				}
			}
		}
	}
}
