package daemon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"nightbook/internal/infra/secret"
)

// KeyError says that the secret key of a database or a backup is not at hand.
type KeyError struct{ Problem, Mend string }

func (e *KeyError) Error() string { return e.Problem + ". " + e.Mend }

// KeyFile is where the secret key is kept, unless the settings give it.
func (d *Daemon) KeyFile() string { return filepath.Join(d.Settings.DataDir, "secret.key") }

func (d *Daemon) readOrMakeKey() (err error) {
	if d.Settings.SecretKey.IsZero() {
		d.Settings.SecretKey, err = secret.LoadOrCreate(d.KeyFile())
		d.keyFound = true
	}
	return err
}

// readKey is for what has a key already. A new one would be no use, and could be
// copied over the true one in its safe place.
func (d *Daemon) readKey(of string) error {
	if _, err := os.Stat(d.KeyFile()); d.Settings.SecretKey.IsZero() && errors.Is(err, fs.ErrNotExist) {
		return d.keyError(of + " needs the secret key that it was made with, and there is none")
	}
	return d.readOrMakeKey()
}

func (d *Daemon) wrongKey(of string) error {
	source := "the secret_key setting"
	if d.keyFound {
		source = d.KeyFile()
	}
	return d.keyError(of + " was made with another secret key than " + source)
}

func (d *Daemon) keyError(problem string) error {
	return &KeyError{problem, "Set NIGHTBOOK_SECRET_KEY to the installation's key, or leave that unset and put its secret.key at " + d.KeyFile() + "."}
}
