package settings

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

const configKey = "config"

// BeforeResolve is kong's hook for supplying what the flags left unset. It runs
// only for the chosen command.
//
// Kong's env tag is no use here: any resolver would beat it, an empty variable
// would count as set, and its errors quote the value.
func (*Settings) BeforeResolve(ctx *kong.Context) error { return resolve(ctx, variable(configKey)) }

// resolve supplies the command's settings from the variables, and from the file
// at path or the one that a flag names.
func resolve(ctx *kong.Context, path string) error {
	kinds := map[string]string{}
	for _, flag := range ctx.Flags() {
		if !isSetting(flag) {
			continue
		}
		if key(flag) != configKey {
			kinds[key(flag)] = flag.Tag.Type
		} else if given, _ := ctx.FlagValue(flag).(string); given != "" {
			path = given
		}
	}
	texts, err := readFile(path, kinds)
	if err != nil {
		return err
	}
	texts[configKey] = path

	for key, kind := range kinds {
		text := variable(key)
		if text == "" || givenAsFlag(ctx, key) {
			continue
		}
		if _, err := parsers[kind](text); err != nil {
			return fmt.Errorf("%s: %w", variableName(key), err)
		}
		texts[key] = text
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if text := texts[key(flag)]; text != "" {
			return text, nil
		}
		return nil, nil
	}))
	return nil
}

func givenAsFlag(ctx *kong.Context, name string) bool {
	for _, step := range ctx.Path {
		if step.Flag != nil && key(step.Flag) == name {
			return true
		}
	}
	return false
}

func showVariablesInHelp(k *kong.Kong) error {
	return kong.Visit(k.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && isSetting(flag) {
			flag.Help = fmt.Sprintf("%s ($%s).", strings.TrimSuffix(flag.Help, "."), variableName(key(flag)))
		}
		return next(nil)
	})
}

func isSetting(flag *kong.Flag) bool { return parsers[flag.Tag.Type] != nil }

// key is a setting's name in the file.
func key(flag *kong.Flag) string { return strings.ReplaceAll(flag.Name, "-", "_") }

func variableName(key string) string { return "NIGHTBOOK_" + strings.ToUpper(key) }

func variable(key string) string { return strings.TrimSpace(os.Getenv(variableName(key))) }
