package daemon

import (
	"fmt"
	"os"

	"nightbook/configs"
	"nightbook/ical"
	"nightbook/internal/importer"
)

// LoadSites returns the built-in site profiles, with those in the file if one is named.
func LoadSites(file string) (*ical.Sites, error) {
	return loadData(file, configs.Sites, ical.ParseSites)
}

func loadLayouts(file string, sites *ical.Sites) (importer.Layouts, error) {
	return loadData(file, configs.Layouts, func(documents ...[]byte) (importer.Layouts, error) { return importer.ParseLayouts(sites, documents...) })
}

// loadData parses built-in data, with that in the file over it if one is named.
func loadData[T any](file string, builtIn []byte, parse func(...[]byte) (T, error)) (data T, err error) {
	if file == "" {
		return parse(builtIn)
	}
	extra, err := os.ReadFile(file)
	if err != nil {
		return data, err
	}
	if data, err = parse(builtIn, extra); err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return data, err
}
