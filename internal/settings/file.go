package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
)

// readFile returns each key's value as the text that a flag would have, given
// the kind of each known key. All are checked, overridden ones too. An empty
// path is an empty file.
func readFile(path string, kinds map[string]string) (map[string]string, error) {
	texts := map[string]string{}
	if path == "" {
		return texts, nil
	}
	data, err := os.ReadFile(kong.ExpandPath(path))
	if err != nil {
		return nil, fmt.Errorf("read the settings file: %w", err)
	}
	var values map[string]any
	if err := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &values); err != nil {
		// The parser's own message may quote part of a secret.
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s, line %d", path, line)
		}
		return nil, fmt.Errorf(`%s: not valid TOML; write each setting once, as name = "value"`, path)
	}

	keys := slices.Sorted(maps.Keys(kinds))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		kind, ok := kinds[key]
		if !ok {
			return nil, fmt.Errorf("%s: %q is not a setting; the settings are %s", path, key, strings.Join(keys, ", "))
		}
		text, err := asText(values[key], kind)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
		if _, err := parsers[kind](text); err != nil && text != "" {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
		texts[key] = text
	}
	return texts, nil
}

func asText(value any, kind string) (string, error) {
	switch value := value.(type) {
	case string, int64, float64:
		return strings.TrimSpace(fmt.Sprint(value)), nil
	case []any:
		if kind == "networks" {
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			return strings.Join(items, ","), nil
		}
	}
	return "", errors.New("must be a number, or text in quotes")
}
