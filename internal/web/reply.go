package web

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
)

// reply is an answer that has not been sent yet.
type reply struct {
	Status int
	Page   []byte
	To     string
	Notice string
}

// redirect sends the visitor on to one of our paths, where they are told the notice, if any.
func (v *visit) redirect(to, notice string) error {
	v.reply = reply{Status: http.StatusSeeOther, To: to, Notice: notice}
	return nil
}

// download answers with a file.
func (v *visit) download(name, contentType string, write func(io.Writer) error) error {
	var file strings.Builder
	if err := write(&file); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	v.reply = reply{Status: http.StatusOK, Page: []byte(file.String())}
	return nil
}

func (v *visit) send() {
	header := v.w.Header()
	if v.reply.To != "" {
		if v.reply.Notice != "" {
			v.setCookie(noticeCookie, v.reply.Notice, time.Minute)
		}
		header.Set("Location", v.reply.To)
	} else if header.Get("Content-Type") == "" {
		header.Set("Content-Type", "text/html; charset=utf-8")
	}
	if v.reply.Status == http.StatusOK && v.r.Header.Get(liveHeader) != "" {
		sum := sha256.Sum256(v.reply.Page)
		header.Set("ETag", `"`+base64.RawURLEncoding.EncodeToString(sum[:12])+`"`)
		if v.r.Header.Get("If-None-Match") == header.Get("ETag") {
			v.reply = reply{Status: http.StatusNotModified}
		}
	}
	v.w.WriteHeader(v.reply.Status)
	_, _ = v.w.Write(v.reply.Page) //nolint:gosec // Escaped as it was rendered.
}
