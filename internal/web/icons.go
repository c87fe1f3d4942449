package web

import (
	"fmt"
	"html/template"
)

// icons are stroked paths on a 24-unit square.
var icons = map[string]string{ //nolint:gosec // "tokens" is a picture.
	"accounts":    "M4 21V5l10-2v18M14 9h6v12M2 21h20M8 9h2M8 13h2M8 17h2",
	"alerts":      "M6 17v-6a6 6 0 0 1 12 0v6l2 2H4zM10 22h4",
	"arrive":      "M14 4h6v16h-6M3 12h11M10 8l4 4-4 4",
	"bill":        "M6 3h12v18l-3-2-3 2-3-2-3 2zM9 8h6M9 12h6",
	"block":       "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM6 6l12 12",
	"calendar":    "M4 6h16v15H4zM4 11h16M8 3v5M16 3v5",
	"chat":        "M4 20l1.5-4.5A8 8 0 1 1 8.5 18.5z",
	"check":       "M5 13l5 5 9-11",
	"clock":       "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
	"close":       "M6 6l12 12M18 6L6 18",
	"connections": "M10 14l4-4M11 7l2-2a4.2 4.2 0 0 1 6 6l-2 2M13 17l-2 2a4.2 4.2 0 0 1-6-6l2-2",
	"copy":        "M9 9h11v12H9zM5 15H4V3h11v2",
	"depart":      "M10 4H4v16h6M10 12h11M17 8l4 4-4 4",
	"down":        "M6 9l6 6 6-6",
	"download":    "M12 3v12M7 10l5 5 5-5M4 20h16",
	"external":    "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
	"globe":       "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z",
	"health":      "M2 12h5l3-8 4 16 3-8h5",
	"in":          "M19 12H5M11 6l-6 6 6 6",
	"info":        "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 11v6M12 7.5v.1",
	"left":        "M15 5l-7 7 7 7",
	"lock":        "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
	"map":         "M12 22c-5-6-7-9-7-12a7 7 0 0 1 14 0c0 3-2 6-7 12zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
	"me":          "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c1-8 15-8 16 0",
	"money":       "M3 6h18v12H3zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM6.5 12v.1M17.5 12v.1",
	"more":        "M4 7h16M4 12h16M4 17h16",
	"out":         "M5 12h14M13 6l6 6-6 6",
	"people":      "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2 20c1-7 13-7 14 0M16 5c4 1 4 6 0 7M19 15c2 1 3 3 3 5",
	"percent":     "M19 5L5 19M7 4.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M17 14.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
	"phone":       "M5 3h4l2 5-3 2c1 3 3 5 6 6l2-3 5 2v4l-2 2C10 20 4 14 3 5z",
	"plus":        "M12 5v14M5 12h14",
	"prepare":     "M10 3l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 16v5M16.5 18.5h5",
	"properties":  "M3 11l9-8 9 8M5 10v11h14V10M10 21v-6h4v6",
	"refresh":     "M20 12a8 8 0 1 1-3-6.2M18 2v5h-5",
	"rescues":     "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM6 6l3 3M18 6l-3 3M6 18l3-3M18 18l-3-3",
	"right":       "M9 5l7 7-7 7",
	"search":      "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
	"stays":       "M3 5v15M3 16h18v4M21 16v-3a3 3 0 0 0-3-3h-7v6M7 12v.1",
	"tasks":       "M4 4h16v16H4zM8 12l3 3 5-6",
	"today":       "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M19 5l-1.5 1.5M5 19l1.5-1.5M19 19l-1.5-1.5",
	"tokens":      "M7 11a5 5 0 1 0 0 10 5 5 0 0 0 0-10zM11 13l9-9M16 8l3 3",
	"warning":     "M12 3l10 18H2zM12 10v5M12 18v.1",
}

// icon returns a decorative icon: the text beside it must say what it means.
func icon(name string) (template.HTML, error) {
	path, ok := icons[name]
	if !ok {
		return "", fmt.Errorf("there is no icon %q", name)
	}
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + path + `"/></svg>`), nil //nolint:gosec // Our own constants.
}
