package daemon

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nightbook/channels"
	"nightbook/internal/settings"
)

func builtInDrivers() channels.Registry { return registry(channels.Env{}, settings.Defaults(), nil) }

func TestOnlyItsDriverTheRegistryAndTheSettingsNameAHub(t *testing.T) {
	hubs := channels.KindsOf[channels.Hub](builtInDrivers())
	if len(hubs) == 0 {
		t.Fatal("there is no hub to look for")
	}
	mayNameAny := []string{"internal/daemon/drivers.go", "internal/settings/settings.go"}
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !slices.Contains([]string{".go", ".html", ".js", ".css"}, path.Ext(name)), strings.HasSuffix(name, "_test.go"),
			strings.HasPrefix(name, "internal/testkit/"), slices.Contains(mayNameAny, name):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		for _, hub := range hubs {
			if !strings.HasPrefix(name, "channels/"+string(hub)+"/") && strings.Contains(strings.ToLower(name+" "+string(text)), string(hub)) {
				t.Errorf("%s names the hub %s; ask its driver through an interface of package channels", name, hub)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachDriverHasAKindOfItsOwn(t *testing.T) {
	seen := map[channels.Kind]bool{}
	for _, d := range builtInDrivers() {
		if seen[d.Kind()] || !regexp.MustCompile(`^[a-z][a-z0-9]*$`).MatchString(string(d.Kind())) {
			t.Errorf("%T has the kind %q", d, d.Kind())
		}
		seen[d.Kind()] = true
	}
}
