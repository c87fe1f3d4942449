package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
)

// File is a backup whose manifest has been read.
type File struct {
	Manifest

	file    *os.File
	archive *zip.Reader
}

// Open reads a backup's manifest, which needs no key, and refuses one that this
// nightbook is too old to restore. The caller must Close.
func Open(path string) (*File, error) {
	known, err := postgres.LatestVersion()
	if err != nil {
		return nil, err
	}
	f, err := peek(path)
	if err != nil {
		return nil, err
	}
	if f.Schema > known {
		return nil, errors.Join(fmt.Errorf("%s %w", path, errNewer), f.Close())
	}
	return f, nil
}

// peek reads the manifest, whatever its schema.
func peek(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readManifest(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", path, err), f.Close())
	}
	return f, nil
}

// Close lets go of the file.
func (f *File) Close() error { return f.file.Close() }

var errNewer = errors.New("was written by a newer nightbook: restore it with that one")

func damaged(part string, cause error) error {
	return fmt.Errorf("is damaged (%s: %w): copy it again, or use another", part, cause)
}

func (f *File) readManifest() error {
	info, err := f.file.Stat()
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if f.archive, err = zip.NewReader(f.file, info.Size()); err != nil {
		return errors.New("is not a nightbook backup, or has been cut off or damaged: copy it again, or use another")
	}
	text, err := fs.ReadFile(f.archive, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("is not a nightbook backup, or is damaged: it has no " + manifestName)
	}
	if err != nil {
		return damaged(manifestName, err)
	}
	switch err := json.Unmarshal(text, &f.Manifest); {
	case err != nil:
		return damaged(manifestName, err)
	case f.Format > encryptedFormat:
		return errNewer
	case f.Format < clearFormat, len(f.Tables) == 0:
		return errors.New("is not a nightbook backup")
	}
	return nil
}

// Check reads the whole backup, and refuses one that has changed since it was written.
// To any key but the one that [Manifest.KeyCheck] recognises, an encrypted one looks damaged.
func (f *File) Check(box *secret.Box) error {
	if f.Encrypted() {
		if err := checkSignature(f.file, box); err != nil {
			return fmt.Errorf("%s %w", f.file.Name(), damaged("signature", err))
		}
	}
	for _, t := range f.Tables {
		if err := f.read(t, box, discard); err != nil {
			return fmt.Errorf("%s %w", f.file.Name(), damaged(f.entryName(t), err))
		}
	}
	return nil
}

func discard(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}

// read hands over a table's rows. The reader ends in an error if they are damaged.
func (f *File) read(t Table, box *secret.Box, use func(io.Reader) error) error {
	entry, err := f.archive.Open(f.entryName(t))
	if err != nil {
		return err
	}
	defer entry.Close()
	if !f.Encrypted() {
		return use(entry)
	}
	compressed, err := box.Decrypt(entry)
	if err != nil {
		return err
	}
	rows, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	return use(rows)
}
