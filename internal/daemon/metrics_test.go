package daemon_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

func TestMetricsNeedATokenAndHaveAllThatTheRulesName(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.MetricsToken = "prometheus" })
	scraper := apitest.NewClient(t, whole(t, d).Settings.PublicURL, "prometheus")
	scraper.As("").Do("GET /metrics", nil).Want(http.StatusUnauthorized)
	scraper.As(d.Host().Token).Do("GET /metrics", nil).Want(http.StatusForbidden)
	scraper.As(d.Token).Get("/metrics")
	scraper.Do("GET /v1/stays", nil).Want(http.StatusUnauthorized)

	property := d.Property()
	room := d.Room(property)
	d.Partner(property, nil)
	d.Book(room, 2, 4)
	site := d.Connect(room, "airbnb", apitest.Reserved(3, 4, "HMAAAA1111"))
	scraper.Get(strings.TrimPrefix(site.FeedURL, d.Base))
	d.RunJobs()
	save(t, d)
	must(d.Pool.Exec(t.Context(), `UPDATE connections SET poll_at = nightbook_now() + '1 hour' WHERE poll_at IS NOT NULL`)) // As if put back.
	d.Wait(15 * time.Minute)

	text := string(scraper.Get("/metrics").Raw)
	for _, line := range []string{
		"poll_lateness_seconds 600", "oldest_unsent_push_seconds 900", "exposed_stays 2", "open_cases 1", "last_backup_age_seconds 900",
		`job_last_success_age_seconds{name="prune"} 900`, `http_request_duration_seconds_count{area="feed",code="200",method="get"} 1`,
	} {
		if !strings.Contains(text, "\nnightbook_"+line+"\n") {
			t.Errorf("missing %s", line)
		}
	}
	for _, file := range []string{"../../configs/alerts.yml", "../../docs/operators/monitoring.md"} {
		names := regexp.MustCompile(`nightbook_\w+`).FindAllString(string(must(os.ReadFile(file))), -1)
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(text) {
				t.Errorf("%s names %s, which is no metric", file, name)
			}
		}
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
	}

	d.Pool.Close()
	if text := string(scraper.Get("/metrics").Raw); !strings.Contains(text, "\nnightbook_database_up 0\n") || strings.Contains(text, "open_cases") {
		t.Errorf("without the database:\n%s", text)
	}
}
