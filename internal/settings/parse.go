package settings

import (
	"errors"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/secret"
)

// A parser reads and checks one kind of value, whichever source it came from.
// Its errors never quote the text, which may be a secret in the wrong place.
type parser func(text string) (any, error)

var parsers = map[string]parser{
	"address":    parseAddress,
	"base-url":   parseBaseURL,
	"count":      parseCount,
	"file":       func(text string) (any, error) { return kong.ExpandPath(text), nil },
	"interval":   parseInterval,
	"key":        func(text string) (any, error) { return secret.ParseKey(text) },
	"log-format": parseLogFormat,
	"log-level":  parseLogLevel,
	"mailbox":    parseMailbox,
	"networks":   parseNetworks,
	"rate":       parseRate,
	"schedule":   parseSchedule,
	"smtp-url":   parseSMTPURL,
	"text":       func(text string) (any, error) { return text, nil },
	"token":      parseToken,
}

// Decode implements kong.Mapper. An empty flag gives the default.
func (parse parser) Decode(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("a", &text); err != nil {
		return errors.New("needs a value")
	}
	if text = strings.TrimSpace(text); text == "" {
		text = ctx.Value.Default
	}
	if text == "" {
		target.SetZero()
		return nil
	}
	value, err := parse(text)
	if err != nil {
		return err
	}
	target.Set(reflect.ValueOf(value))
	return nil
}

func parseAddress(text string) (any, error) {
	if _, port, err := net.SplitHostPort(text); err != nil || !isPort(port) {
		return nil, errors.New("must be a host and a port, such as 127.0.0.1:8080, or :8080 for every interface")
	}
	return text, nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func parseBaseURL(text string) (any, error) {
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" ||
		base.Port() != "" && !isPort(base.Port()) {
		return nil, errors.New("must be a web address, such as https://calendar.example.com")
	}
	if base.User != nil || strings.ContainsAny(text, "?#") {
		return nil, errors.New("must have no user name, query or fragment, since links are built on it")
	}
	return strings.TrimRight(base.String(), "/"), nil
}

func parseCount(text string) (any, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return nil, errors.New("must be a whole number, or 0 for no limit")
	}
	return count, nil
}

func parseInterval(text string) (any, error) {
	interval, err := time.ParseDuration(text)
	if err != nil || interval < time.Second {
		return nil, errors.New("must be a duration of 1s or more, with its unit, such as 30s, 5m or 3h")
	}
	return interval, nil
}

func parseLogFormat(text string) (any, error) {
	format := strings.ToLower(text)
	if format != "text" && format != "json" {
		return nil, errors.New("must be text or json")
	}
	return format, nil
}

func parseLogLevel(text string) (any, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(text)); err != nil {
		return nil, errors.New("must be debug, info, warn or error")
	}
	return level, nil
}

// parseNetworks takes a lone address as a network of one.
func parseNetworks(text string) (any, error) {
	var networks []netip.Prefix
	for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if addr, err := netip.ParseAddr(item); err == nil {
			item += "/" + strconv.Itoa(addr.BitLen())
		}
		network, err := netip.ParsePrefix(item)
		if err != nil {
			return nil, errors.New("must be networks separated by commas, such as 10.0.0.0/8,127.0.0.1/32")
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}

func parseRate(text string) (any, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
		return nil, errors.New("must be a number of requests a second, or 0 for no limit")
	}
	return rate, nil
}

func parseSchedule(text string) (any, error) {
	if strings.EqualFold(text, Off) {
		return Off, nil
	}
	if jobs.CheckSchedule(text) != nil {
		return nil, errors.New(`must be five cron fields in UTC such as "47 22 * * *", an interval such as "@every 6h", or off`)
	}
	return text, nil
}

func parseToken(text string) (any, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return nil, errors.New("must be ASCII with no spaces, since it travels in a header")
	}
	return text, nil
}
