package locale

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"nightbook/master/ground"
)

var placeholder = regexp.MustCompile(`\{\{\.(\w+)\}\}`)

// catalogue returns, for each of a language's keys, the values that its message uses.
func catalogue(t *testing.T, l Language) map[string][]string {
	all := map[string][]string{}
	names, _ := fs.Glob(files, "messages/*."+string(l)+".toml")
	for _, name := range names {
		var messages map[string]any
		text, _ := files.ReadFile(name)
		if err := toml.Unmarshal(text, &messages); err != nil {
			t.Fatal(name, err)
		}
		for key, message := range messages {
			if _, twice := all[key]; twice {
				t.Errorf("%s: %s is in another file too", name, key)
			}
			var used []string
			if forms, plural := message.(map[string]any); plural {
				message, used = forms["other"], []string{"{{.Count}}"}
			}
			used = append(used, placeholder.FindAllString(message.(string), -1)...)
			slices.Sort(used)
			all[key] = slices.Compact(used)
		}
	}
	return all
}

// sources returns the program's files with one of the extensions, without the tests.
func sources(t *testing.T, extensions ...string) map[string]string {
	all := map[string]string{}
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && slices.Contains(extensions, filepath.Ext(name)) && !strings.HasSuffix(name, "_test.go") {
			var text []byte
			text, err = fs.ReadFile(root, name)
			all[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryLanguageHasEveryMessage(t *testing.T) {
	english := catalogue(t, English)
	for _, l := range Languages[1:] {
		other := catalogue(t, l)
		for key, values := range english {
			if theirs, ok := other[key]; !ok {
				t.Errorf("%s lacks %s", l, key)
			} else if !slices.Equal(values, theirs) {
				t.Errorf("%s uses %v in English and %v in %s", key, values, theirs, l)
			}
			delete(other, key)
		}
		if len(other) > 0 {
			t.Errorf("only %s has %v", l, slices.Sorted(maps.Keys(other)))
		}
	}
}

func TestEveryKeyInUseHasAMessage(t *testing.T) {
	english, use := catalogue(t, English), regexp.MustCompile(`(?:\.T\(|[{(] ?t )"([\w.]+[a-z\d])"`)
	for name, text := range sources(t, ".go", ".html") {
		for _, match := range use.FindAllStringSubmatch(text, -1) {
			if _, ok := english[match[1]]; !ok {
				t.Errorf("%s uses %s, which has no message", name, match[1])
			}
		}
	}
}

// formatsIn returns the literal formats of a file's refusals.
func formatsIn(t *testing.T, name, text string) (formats []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) < 2 {
			continue
		}
		function := text[call.Fun.Pos()-1 : call.Fun.End()-1]
		if literal, ok := call.Args[1].(*ast.BasicLit); ok && slices.Contains([]string{"Refuse", "BadField", "staysInTheWay"}, strings.TrimPrefix(function, "master.")) {
			format, _ := strconv.Unquote(literal.Value)
			formats = append(formats, format)
		}
	}
	return formats
}

func TestEveryRefusalIsTranslated(t *testing.T) {
	for name, text := range sources(t, ".go") {
		if strings.HasPrefix(name, "internal/api/") { // Those never reach a page.
			continue
		}
		for _, format := range formatsIn(t, name, text) {
			for _, l := range Languages[1:] {
				if _, ok := refusals()[l][format]; !ok && format != "%s" {
					t.Errorf("%s: no %s for %q", name, l, format)
				}
			}
		}
	}
}

func TestEveryRuleHasWords(t *testing.T) {
	english := catalogue(t, English)
	for _, rule := range slices.Concat(slices.Collect(maps.Values(ground.Rules))...) {
		if _, ok := english["rule."+string(rule)]; !ok {
			t.Errorf("%s has no message", rule)
		}
	}
}
