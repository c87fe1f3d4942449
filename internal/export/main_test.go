package export_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func exported(t *testing.T, d *apitest.Daemon, accountID master.AccountID) ([]byte, func(name string) string) {
	t.Helper()
	var archive bytes.Buffer
	if err := d.App.Export(t.Context(), account.Admin, accountID, &archive); err != nil {
		t.Fatal(err)
	}
	files, _ := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	return archive.Bytes(), func(pattern string) (all string) {
		names, _ := fs.Glob(files, pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(files, name)
			all += string(text)
		}
		return all
	}
}
