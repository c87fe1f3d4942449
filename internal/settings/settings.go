// Package settings declares the daemon's settings and reads them: from a flag,
// else a NIGHTBOOK_ variable, else a TOML file, else the default.
//
// Embed Settings in a kong command, and give the parser Options:
//
//	type serve struct{ settings.Settings }
//	kong.Parse(&cli, settings.Options()...)
//
// Commands that do not embed it ignore the variables and the file.
package settings

import (
	"errors"
	"log/slog"
	"net/netip"
	"time"

	"github.com/alecthomas/kong"

	"nightbook/internal/infra/secret"
)

// Off is the schedule of what never happens.
const Off = "off"

// Settings holds valid values. Each field's type tag names its entry in parsers.
type Settings struct {
	Config string `type:"file" placeholder:"FILE" help:"A TOML file of these settings, with keys such as poll_every."`

	Listen string `type:"address" default:"127.0.0.1:8080" help:"The address to serve on."`
	// PublicURL is empty if unset, and never ends in a slash.
	PublicURL   string `type:"base-url" placeholder:"URL" help:"The base of feed links, if not the address served on."`
	DatabaseURL string `type:"text" placeholder:"URL" help:"A PostgreSQL database. Without one, a private server runs in the data folder."`
	DataDir     string `type:"file" default:"${default_data_dir}" help:"The folder for the private database and the secret key."`
	// SecretKey is zero if unset.
	SecretKey      secret.Key     `type:"key" placeholder:"HEX" help:"64 hex digits that encrypt stored credentials. Without them, a key is made and kept in the data folder."`
	AdminToken     string         `type:"token" placeholder:"TOKEN" help:"An operator's bearer token, for scripts."`
	MetricsToken   string         `type:"token" placeholder:"TOKEN" help:"A bearer token that can read /metrics and nothing else."`
	AllowNetworks  []netip.Prefix `type:"networks" placeholder:"CIDR,..." help:"Private networks that outgoing requests may reach."`
	TrustedProxies []netip.Prefix `type:"networks" default:"127.0.0.0/8,::1" help:"Proxies whose X-Forwarded-For says who is signing in."`

	PollEvery        time.Duration `type:"interval" default:"5m" help:"How often each feed is read."`
	ReleaseAfter     time.Duration `type:"interval" default:"10m" help:"How long nights must be missing from a feed before they reopen."`
	MassReleaseAfter time.Duration `type:"interval" default:"3h" help:"The same, when a feed empties or loses many nights at once."`
	EchoGrace        time.Duration `type:"interval" default:"30m" help:"How long a site may go on showing nights that it copied from us, after reading that they are free."`
	HoldFor          time.Duration `type:"interval" default:"10m" help:"How long a hold lasts."`
	RecheckAfter     time.Duration `type:"interval" default:"30s" help:"Before a direct sale, read again the room's feeds that are older than this."`

	GuestRetention time.Duration `type:"interval" default:"4320h" help:"How long after check-out a guest's details are erased."`
	PlaybooksFile  string        `type:"file" placeholder:"FILE" help:"Rescue playbooks to add to the built-in ones."`

	HostRate        float64 `type:"rate" default:"20" help:"Requests a second to one remote host; 0 is no limit."`
	APIRate         float64 `type:"rate" default:"100" help:"Requests a second from one token; 0 is no limit."`
	HoldsPerShopper int     `type:"count" default:"5" help:"How many live holds one shopper may have; 0 is no limit."`
	ChannexURL      string  `type:"base-url" default:"https://app.channex.io/api/v1" help:"The Channex API, for connections of that kind."`
	SitesFile       string  `type:"file" placeholder:"FILE" help:"Site profiles to add to the built-in ones."`
	LayoutsFile     string  `type:"file" placeholder:"FILE" help:"Layouts of sites' downloads to add to the built-in ones."`

	SMTPURL  string `name:"smtp-url" type:"smtp-url" placeholder:"URL" help:"The mail server for alerts, invitations and password resets: smtp://user:password@host:587, or smtps://."`
	MailFrom string `type:"mailbox" placeholder:"ADDRESS" help:"The sender of that mail."`

	BackupSchedule string `type:"schedule" default:"47 22 * * *" help:"When to back up: five cron fields in UTC, @every 6h, or off."`
	BackupDir      string `type:"file" placeholder:"DIR" help:"Where scheduled backups go. With the private database, it is backups in the data folder unless set."`
	BackupKeep     int    `type:"count" default:"7" help:"How many scheduled backups to keep; 0 is no limit."`

	LogLevel  slog.Level `type:"log-level" default:"info" help:"debug, info, warn or error."`
	LogFormat string     `type:"log-format" default:"text" help:"text or json."`
}

// Options teaches a parser the settings' types.
func Options() []kong.Option {
	options := []kong.Option{
		kong.Vars{"default_data_dir": defaultDataDir()},
		kong.PostBuild(showVariablesInHelp),
	}
	for name, parse := range parsers {
		options = append(options, kong.NamedMapper(name, parse))
	}
	return options
}

// Defaults returns the settings as they are with no flag, variable or file.
func Defaults() Settings {
	var s Settings
	if err := kong.ApplyDefaults(&s, Options()...); err != nil {
		panic(err) // A mistake in the tags above.
	}
	return s
}

// AfterApply is kong's hook for the checks that span several settings.
func (s *Settings) AfterApply() error {
	if s.DataDir == "" && (s.DatabaseURL == "" || s.SecretKey.IsZero()) {
		return errors.New("this user has no home folder to keep data in: set NIGHTBOOK_DATA_DIR")
	}
	if s.SMTPURL != "" && s.MailFrom == "" {
		return errors.New("smtp_url needs a sender: set NIGHTBOOK_MAIL_FROM")
	}
	return nil
}
