package backup

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"nightbook/internal/infra/secret"
)

// A backup ends in a signature of all the bytes before it, in hex, as the archive's comment.
// It covers what encrypting the tables does not: the manifest, and which table is which.
const signatureSize = 2 * sha256.Size

// signature works out what a file should end in, and returns it with its offset.
func signature(file *os.File, box *secret.Box) ([]byte, int64, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	offset, signer := info.Size()-signatureSize, box.Signer()
	if _, err := io.Copy(signer, io.NewSectionReader(file, 0, offset)); err != nil {
		return nil, 0, err
	}
	return hex.AppendEncode(nil, signer.Sum(nil)), offset, nil
}

// sign fills in the room that has been left at the end of a file.
func sign(file *os.File, box *secret.Box) error {
	text, offset, err := signature(file, box)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(text, offset)
	return err
}

func checkSignature(file *os.File, box *secret.Box) error {
	want, offset, err := signature(file, box)
	if err != nil {
		return err
	}
	got := make([]byte, signatureSize)
	if _, err := file.ReadAt(got, offset); err != nil {
		return err
	}
	if !hmac.Equal(got, want) {
		return errors.New("the file has changed since it was written")
	}
	return nil
}
