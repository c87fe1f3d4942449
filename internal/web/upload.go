package web

import (
	"errors"
	"io"
	"net/http"

	"nightbook/internal/importer"
)

const (
	// maxUpload bounds a form with its files.
	maxUpload = 16 << 20
	maxFiles  = 20
)

// upload is [routes.post] for a form that sends files, which only managers may.
func (r routes) upload(path string, act func(*visit, []importer.File) error, show handler) {
	r.mux.Handle("POST "+path, r.handler(func(v *visit) error {
		if !v.mayManage() {
			return errForbidden
		}
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxUpload)
		files, err := v.readParts()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			err = v.mistake("", v.T("import.too_large", "Megabytes", maxUpload>>20, "Files", maxFiles))
		} else if err != nil {
			err = v.mistake("", v.T("import.cut_short"))
		} else {
			err = act(v, files)
		}
		return v.redrawIfRefused(err, show)
	}))
}

// readParts keeps the files in memory, so that guests' details never lie in a temporary folder.
func (v *visit) readParts() (files []importer.File, err error) {
	const maxParts = maxFiles + 10 // The rest are fields.
	parts, err := v.r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for range maxParts {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped one is a form cut short.
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		if part.FileName() == "" {
			v.typed.Add(part.FormName(), string(data))
		} else {
			files = append(files, importer.File{Name: part.FileName(), Data: data})
		}
		if len(files) > maxFiles {
			break
		}
	}
	return nil, &http.MaxBytesError{Limit: maxUpload}
}
