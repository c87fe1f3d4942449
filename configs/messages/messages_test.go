package messages

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"go/types"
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
)

var argument = regexp.MustCompile(`\{\{(?:quote )?\.(\w+)\}\}`)

// catalogue returns, for each of a language's keys, the arguments that its message needs.
func catalogue(t *testing.T, language string) map[string][]string {
	all := map[string][]string{}
	names, _ := fs.Glob(files, "*."+language+".toml")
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
			var needed []string
			if forms, plural := message.(map[string]any); plural {
				message, needed = forms["other"], []string{"Count"}
			}
			for _, match := range argument.FindAllStringSubmatch(message.(string), -1) {
				needed = append(needed, match[1])
			}
			slices.Sort(needed)
			all[key] = slices.Compact(needed)
		}
	}
	return all
}

// sources returns the program's files with one of the extensions, without the tests.
func sources(t *testing.T, extensions ...string) map[string]string {
	all := map[string]string{}
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains(extensions, filepath.Ext(name)) || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		all[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryLanguageHasEveryMessage(t *testing.T) {
	english, hindi := catalogue(t, "en"), catalogue(t, "hi")
	refusals := refusalKeys(t)
	for key, needed := range english {
		if base, plainer := strings.CutSuffix(key, ".page"); plainer && refusals[base] {
			checkGiven(t, "the API's wording", key, needed, english[base])
			continue
		}
		theirs, ok := hindi[key]
		switch {
		case !ok:
			t.Errorf("Hindi lacks %s", key)
		case refusals[key]: // Hindi is read on pages, which can leave out what only a program needs.
			checkGiven(t, "the API's wording", key, theirs, needed)
		case !slices.Equal(needed, theirs):
			t.Errorf("%s uses %v in English and %v in Hindi", key, needed, theirs)
		}
		delete(hindi, key)
	}
	if len(hindi) > 0 {
		t.Errorf("only Hindi has %v", slices.Sorted(maps.Keys(hindi)))
	}
}

func checkGiven(t *testing.T, giver, key string, needed, given []string) {
	t.Helper()
	for _, name := range needed {
		if !slices.Contains(given, name) {
			t.Errorf("%s needs %s, which %s does not give", key, name, giver)
		}
	}
}

// use is a place where a message is asked for by a literal key.
type use struct {
	file, key string
	given     []string // The names of the arguments.
	refusal   bool
}

// keyPosition says which argument is the key, for the functions that make a refusal.Message.
var keyPosition = map[string]int{"refusal.NewMessage": 0, "refusal.New": 1, "refusal.BadField": 1, "staysInTheWay": 1}

func usesInGo(t *testing.T) (uses []use) {
	for name, text := range sources(t, ".go") {
		file, err := goparser.ParseFile(token.NewFileSet(), name, text, goparser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			function := types.ExprString(call.Fun)
			if file.Name.Name == "refusal" {
				function = "refusal." + function
			}
			position, isRefusal := keyPosition[function]
			if !isRefusal && !strings.HasSuffix(function, ".T") || literal(call.Args[position]) == "" {
				continue
			}
			u := use{file: name, key: literal(call.Args[position]), refusal: isRefusal}
			for i := position + 1; i+1 < len(call.Args); i += 2 {
				u.given = append(u.given, literal(call.Args[i]))
			}
			uses = append(uses, u)
		}
	}
	return uses
}

func literal(e ast.Expr) string {
	text, _ := strconv.Unquote(types.ExprString(e))
	return text
}

func usesInTemplates(t *testing.T) (uses []use) {
	call := regexp.MustCompile(`[{(] ?t "([\w.]+)"`)
	for name, text := range sources(t, ".html") {
		for _, at := range call.FindAllStringSubmatchIndex(text, -1) {
			rest, _, _ := strings.Cut(text[at[1]:], "}}")
			uses = append(uses, use{file: name, key: text[at[2]:at[3]], given: strings.Split(rest, `"`)})
		}
	}
	return uses
}

// keysIn returns the keys of the files that match a pattern.
func keysIn(pattern string) map[string]bool {
	keys := map[string]bool{}
	names, _ := fs.Glob(files, pattern)
	for _, name := range names {
		text, _ := files.ReadFile(name)
		for _, match := range regexp.MustCompile(`(?m)^"(.+?)" =`).FindAllStringSubmatch(string(text), -1) {
			keys[match[1]] = true
		}
	}
	return keys
}

func refusalKeys(t *testing.T) map[string]bool {
	keys := keysIn("causes_*.en.toml")
	for _, u := range usesInGo(t) {
		keys[u.key] = keys[u.key] || u.refusal
	}
	return keys
}

func TestEveryUseHasAMessageAndGivesItsArguments(t *testing.T) {
	english := catalogue(t, "en")
	for _, u := range append(usesInGo(t), usesInTemplates(t)...) {
		needed, ok := english[u.key]
		if !ok {
			t.Errorf("%s uses %s, which has no message", u.file, u.key)
		}
		checkGiven(t, u.file, u.key, needed, u.given)
	}
}

// A key is in use if the program spells it out, or builds it: from a literal beginning
// such as "role.", or from another key and a literal ending such as "_text".
func TestEveryMessageIsUsed(t *testing.T) {
	spelled, quoted := map[string]bool{}, regexp.MustCompile(`"[\w.]+"`)
	for _, text := range sources(t, ".go", ".html") {
		for _, word := range quoted.FindAllString(text, -1) {
			spelled[strings.Trim(word, `"`)] = true
		}
	}
	built := func(key string) bool {
		for i, c := range key {
			if (c == '.' || c == '_') && (spelled[key[:i+1]] || spelled[key[:i]] && spelled[key[i:]]) {
				return true
			}
		}
		return false
	}
	neverBuilt := keysIn("refusals_*.en.toml")
	for key := range catalogue(t, "en") {
		if spelled[strings.TrimSuffix(key, ".page")] {
			continue
		}
		if !built(key) || neverBuilt[key] {
			t.Errorf("nothing uses %s", key)
		}
	}
}
