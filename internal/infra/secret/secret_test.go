package secret_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"nightbook/internal/infra/secret"
)

var digits = strings.Repeat("4b", 32) // The letter K, 75 in decimal.

func fixedKey(t *testing.T) secret.Key {
	t.Helper()
	var key secret.Key
	if err := key.UnmarshalText([]byte(digits)); err != nil {
		t.Fatal(err)
	}
	return key
}

func TestBadKeysAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, text := range []string{"", digits[2:], digits + "4b", "zz" + digits[2:]} {
		if _, err := secret.ParseKey(text); err == nil || strings.Contains(err.Error(), "4b4b") {
			t.Errorf("ParseKey(%q): %v", text, err)
		}
	}
}

func TestKeyIsNeverShown(t *testing.T) {
	key := fixedKey(t)
	var out bytes.Buffer
	for _, value := range []any{key, &key, struct{ Key secret.Key }{key}, struct{ key secret.Key }{key}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, verb+"\n", value)
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "key", value)
	}
	for _, form := range []string{"4b4b4b4b", "KKKK", "75 75", "0x4b, "} {
		if strings.Contains(out.String(), form) {
			t.Fatalf("the key shows as %q in:\n%s", form, &out)
		}
	}
}

func TestSealedValuesOpenOnlyUnalteredAndWithTheirKey(t *testing.T) {
	box := secret.New(fixedKey(t))
	for _, plain := range [][]byte{nil, []byte("https://site.example/feed.ics?s=1234")} {
		sealed := box.Seal(plain)
		if got, err := box.Open(sealed); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("Open gave %q, %v; want %q", got, err, plain)
		}
		if bytes.Equal(sealed, box.Seal(plain)) {
			t.Error("sealing twice gave the same bytes")
		}
		if _, err := secret.New(secret.NewKey()).Open(sealed); !errors.Is(err, secret.ErrWrongKey) {
			t.Errorf("another key: %v", err)
		}
		for i := range sealed {
			altered := bytes.Clone(sealed)
			altered[i] ^= 1
			for _, bad := range [][]byte{altered, sealed[:i]} {
				if _, err := box.Open(bad); err == nil {
					t.Errorf("opened a value damaged at byte %d", i)
				}
			}
		}
	}
}

// Databases hold values in these forms, so they must never change.
func TestStoredFormsAreStable(t *testing.T) {
	box := secret.New(fixedKey(t))
	sealed, _ := hex.DecodeString("01d928b265601959b0bc1d2820c1363d6d8bcf9c0218107954f9bf81f4688df472")
	if got, err := box.Open(sealed); err != nil || string(got) != "link" {
		t.Errorf("Open gave %q, %v", got, err)
	}
	const want = "875717a114d4cc90e3c84b6da32826a53c80693185266553220e0fac59570b4b"
	if got := hex.EncodeToString(box.Fingerprint([]byte("link"))); got != want {
		t.Errorf("the fingerprint is %s, want %s", got, want)
	}
}

func TestFingerprintDependsOnDataAndKey(t *testing.T) {
	box, other := secret.New(secret.NewKey()), secret.New(secret.NewKey())
	mark := box.Fingerprint([]byte("a"))
	if bytes.Equal(mark, box.Fingerprint([]byte("b"))) || bytes.Equal(mark, other.Fingerprint([]byte("a"))) {
		t.Error("fingerprints collide")
	}
}

func TestStartingTogetherGivesOneKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "secret.key")
	keys := make([]secret.Key, 8)
	var wg sync.WaitGroup
	for i := range keys {
		wg.Go(func() {
			var err error
			if keys[i], err = secret.LoadOrCreate(path); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, key := range keys {
		if key.IsZero() || key != keys[0] {
			t.Fatal("the keys differ")
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("files left behind: %v", files)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestDamagedKeyFileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret.key")
	if err := os.WriteFile(path, []byte(digits[:40]), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := secret.LoadOrCreate(path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if text, _ := os.ReadFile(path); string(text) != digits[:40] {
		t.Error("the file was replaced")
	}
}
