package web_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"nightbook/channels/manual"
)

// A class that is renamed in a template and not in its styles breaks no other test.
func TestEveryStyledClassIsUsed(t *testing.T) {
	sources := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := os.ReadFile(name)
		sources[path.Ext(name)] += string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{string(manual.Reopen): true} // A task's action is its class.
	for _, word := range regexp.MustCompile(`[\w-]+`).FindAllString(sources[".html"]+sources[".go"]+sources[".js"], -1) {
		used[word] = true
	}
	for _, selectors := range regexp.MustCompile(`[^{};/]+\{`).FindAllString(sources[".css"], -1) {
		for _, class := range regexp.MustCompile(`\.([a-z][\w-]*)`).FindAllStringSubmatch(selectors, -1) {
			family, _, _ := strings.Cut(class[1], "-") // As in site-{{.ID}}.
			if !used[class[1]] && !used[family+"-"] {
				t.Errorf("nothing has the class %s", class[1])
			}
		}
	}
}
