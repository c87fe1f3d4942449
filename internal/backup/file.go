package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"nightbook/internal/postgres"
)

// File is a backup that has been read through and found whole.
type File struct {
	Manifest

	archive *zip.ReadCloser
}

// Open checks every part of a backup against its checksum, and that this nightbook
// can restore it. The caller must Close.
func Open(path string) (*File, error) {
	known, err := postgres.LatestVersion()
	if err != nil {
		return nil, err
	}
	f, err := openWhole(path)
	if err == nil && f.Schema > known {
		return nil, errors.Join(fmt.Errorf("%s %w", path, errNewer), f.Close())
	}
	return f, err
}

func openWhole(path string) (*File, error) {
	f, err := peek(path)
	if err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", path, err), f.Close())
	}
	return f, nil
}

// peek reads only the manifest.
func peek(path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a nightbook backup, or has been cut off: copy it again, or use another", path)
	}
	f := &File{archive: archive}
	if err := f.readManifest(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", path, err), f.Close())
	}
	return f, nil
}

// Close lets go of the file.
func (f *File) Close() error { return f.archive.Close() }

var errNewer = errors.New("was written by a newer nightbook: restore it with that one")

func damaged(part string, cause error) error {
	return fmt.Errorf("is damaged (%s: %w): copy it again, or use another", part, cause)
}

func (f *File) readManifest() error {
	text, err := fs.ReadFile(f.archive, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("is not a nightbook backup: it has no " + manifestName)
	} else if err == nil {
		err = json.Unmarshal(text, &f.Manifest)
	}
	switch {
	case err != nil:
		return damaged(manifestName, err)
	case f.Format > format:
		return errNewer
	case f.Format != format, len(f.Tables) == 0:
		return errors.New("is not a nightbook backup")
	}
	return nil
}

func (f *File) check() error {
	for _, t := range f.Tables {
		err := f.read(t, func(r io.Reader) error {
			_, err := io.Copy(io.Discard, r)
			return err
		})
		if err != nil {
			return damaged(t.file(), err)
		}
	}
	return nil
}

// read hands over a table's rows. The reader ends in an error if they fail their checksum.
func (f *File) read(t Table, use func(io.Reader) error) error {
	entry, err := f.archive.Open(t.file())
	if err != nil {
		return err
	}
	defer entry.Close()
	return use(entry)
}
