package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"sync"
)

const staticPath = "/static/"

//go:embed static
var staticFiles embed.FS

type asset struct {
	body    []byte
	version string
}

// assets are the static files by name. The styles are served as one file, app.css,
// and the scripts as app.js, each in the order of their names.
var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	entries, _ := fs.ReadDir(staticFiles, "static")
	for _, entry := range entries {
		name := entry.Name()
		body, _ := staticFiles.ReadFile("static/" + name)
		if extension := path.Ext(name); extension == ".css" || extension == ".js" {
			name = "app" + extension
		}
		body = append(all[name].body, body...)
		sum := sha256.Sum256(body)
		all[name] = asset{body, hex.EncodeToString(sum[:6])}
	}
	return all
})

func staticURL(name string) string { return staticPath + assets()[name].version + "/" + name }

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	a, ok := assets()[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if a.version == r.PathValue("version") { // During an upgrade, another daemon may have named a different one.
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(a.body) // The visitor may have left.
}
