package settings_test

import (
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"nightbook/internal/settings"
)

const example = "../../configs/nightbook.toml"

func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "NIGHTBOOK_") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

type commands struct {
	Serve   struct{ settings.Settings } `cmd:""`
	Inspect struct{}                    `cmd:""`
}

func parse(args ...string) (settings.Settings, error) {
	var cli commands
	_, err := kong.Must(&cli, settings.Options()...).Parse(args)
	return cli.Serve.Settings, err
}

func serve(t *testing.T, args ...string) settings.Settings {
	t.Helper()
	s, err := parse(append([]string{"serve"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func file(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.toml")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantRefusal(t *testing.T, err error, naming string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), naming) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v, want a refusal that names %q and quotes no value", err, naming)
	}
}

func TestDefaults(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", "/data")
	want := settings.Settings{
		Listen: "127.0.0.1:8080", DataDir: "/data/nightbook",
		PollEvery: 5 * time.Minute, ReleaseAfter: 10 * time.Minute, MassReleaseAfter: 3 * time.Hour,
		EchoGrace: 30 * time.Minute, HoldFor: 10 * time.Minute, RecheckAfter: 30 * time.Second,
		HostRate: 20, APIRate: 100, HoldsPerShopper: 5, BackupSchedule: "47 22 * * *", BackupKeep: 7, LogLevel: slog.LevelInfo, LogFormat: "text",
		GuestRetention: 180 * 24 * time.Hour,
		ChannexURL:     "https://app.channex.io/api/v1",
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")},
	}
	if got := serve(t); !reflect.DeepEqual(got, want) {
		t.Errorf("serve has %+v", got)
	}
	t.Setenv("NIGHTBOOK_POLL_EVERY", "1s")
	if got := settings.Defaults(); !reflect.DeepEqual(got, want) {
		t.Errorf("Defaults gives %+v", got)
	}
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	t.Setenv("NIGHTBOOK_CONFIG", file(t, `poll_every = "3s"`, `hold_for = "3s"`, `echo_grace = "3s"`, `api_rate = 7`))
	t.Setenv("NIGHTBOOK_POLL_EVERY", "overridden, so not read")
	t.Setenv("NIGHTBOOK_HOLD_FOR", "2s")
	t.Setenv("NIGHTBOOK_ECHO_GRACE", "")
	t.Setenv("NIGHTBOOK_RELEASE_AFTER", "")
	t.Setenv("NIGHTBOOK_API_RATE", "0")

	s := serve(t, "--poll-every=1s")
	if got := fmt.Sprint(s.PollEvery, s.HoldFor, s.EchoGrace, s.ReleaseAfter, s.APIRate); got != "1s 2s 3s 10m0s 0" {
		t.Errorf("got %s", got)
	}
	if s := serve(t, "--poll-every=1s", "--config", file(t, `echo_grace = "4s"`)); s.EchoGrace != 4*time.Second {
		t.Errorf("the variable's file beat the flag's: %v", s.EchoGrace)
	}
}

func TestValuesAreTidied(t *testing.T) {
	t.Setenv("NIGHTBOOK_PUBLIC_URL", "HTTPS://example.com/calendar//")
	t.Setenv("NIGHTBOOK_ALLOW_NETWORKS", "10.1.2.3/16, ::1,")
	t.Setenv("NIGHTBOOK_SECRET_KEY", strings.Repeat("aB", 32)+"\n")
	s := serve(t, "--log-level=DEBUG", "--host-rate=0.5")
	got := fmt.Sprintln(s.PublicURL, s.AllowNetworks, s.SecretKey.IsZero(), s.LogLevel, s.HostRate)
	if got != "https://example.com/calendar [10.1.0.0/16 ::1/128] false DEBUG 0.5\n" {
		t.Errorf("got %s", got)
	}
}

func TestBadValuesAreRefusedByNameFromEverySource(t *testing.T) {
	for key, values := range map[string][]string{
		"listen":            {"8080", "hush:99999"},
		"public_url":        {"hush.example", "ftp://hush.example", "https://me:hush@a.example", "https://a.example/?hush"},
		"secret_key":        {"hush"},
		"admin_token":       {"hush hush"},
		"allow_networks":    {"hush", "10.0.0.0/33"},
		"poll_every":        {"5", "999ms", "-1m"},
		"host_rate":         {"-1", "NaN", "Inf"},
		"holds_per_shopper": {"-1", "1.5"},
		"smtp_url":          {"hush.example", "https://hush.example", "smtp://me:hush@a.example:99999"},
		"backup_schedule":   {"hush", "0 0 30 2 *", "TZ=UTC", "@every 0s"},
		"mail_from":         {"hush"},
		"log_level":         {"hush"},
		"log_format":        {"hush"},
	} {
		for _, value := range values {
			t.Run(key, func(t *testing.T) {
				flag, variable := "--"+strings.ReplaceAll(key, "_", "-"), "NIGHTBOOK_"+strings.ToUpper(key)
				_, err := parse("serve", flag+"="+value)
				wantRefusal(t, err, flag+": ")
				_, err = parse("serve", "--config", file(t, fmt.Sprintf("%s = %q", key, value)))
				wantRefusal(t, err, "settings.toml: "+key+": ")
				t.Setenv(variable, value)
				_, err = parse("serve")
				wantRefusal(t, err, variable+": ")
			})
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for line, naming := range map[string]string{
		`admin_tokn = "hush"`:    `"admin_tokn" is not a setting`,
		`config = "hush"`:        `"config" is not a setting`,
		`admin_token = hush`:     "line 2",
		`admin_token = ["hush"]`: "admin_token: must be",
		`poll_every = 300`:       "with its unit",
		`listen = ":2"`:          "each setting once",
	} {
		_, err := parse("serve", "--config", file(t, `listen = ":1"`, line))
		wantRefusal(t, err, naming)
	}
	_, err := parse("serve", "--config", filepath.Join(t.TempDir(), "missing.toml"))
	wantRefusal(t, err, "missing.toml")
}

func TestOtherCommandsIgnoreSettings(t *testing.T) {
	t.Setenv("NIGHTBOOK_CONFIG", file(t, "not TOML"))
	t.Setenv("NIGHTBOOK_POLL_EVERY", "never")
	if _, err := parse("inspect"); err != nil {
		t.Error(err)
	}
}

func TestExampleFileShowsTheDefaults(t *testing.T) {
	got := serve(t, "--config", example)
	got.Config = ""
	if !reflect.DeepEqual(got, settings.Defaults()) {
		t.Errorf("got %+v", got)
	}
}

func TestExampleFileHasEverySettingAndLoadsUncommented(t *testing.T) {
	text, err := os.ReadFile(example)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, match := range regexp.MustCompile(`(?m)^#?(\w+ = .*)$`).FindAllStringSubmatch(string(text), -1) {
		lines = append(lines, match[1])
	}
	if want := reflect.TypeFor[settings.Settings]().NumField() - 1; len(lines) != want { // All but Config.
		t.Errorf("the example has %d settings of %d", len(lines), want)
	}
	if s := serve(t, "--config", file(t, lines...)); len(s.AllowNetworks) != 2 {
		t.Errorf("the networks are %v", s.AllowNetworks)
	}
}

func TestHelpNamesTheVariables(t *testing.T) {
	var help strings.Builder
	options := append(settings.Options(), kong.Writers(&help, &help), kong.Exit(func(int) {}))
	if _, err := kong.Must(&commands{}, options...).Parse([]string{"serve", "--help"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"--poll-every=5m", "$NIGHTBOOK_POLL_EVERY", "$NIGHTBOOK_API_RATE", "$NIGHTBOOK_DATABASE_URL"} {
		if !strings.Contains(help.String(), want) {
			t.Errorf("no %s in:\n%s", want, &help)
		}
	}
}
