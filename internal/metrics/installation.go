package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"nightbook/internal/installation"
)

// readTimeout is within Prometheus's own default of ten seconds.
const readTimeout = 5 * time.Second

// statusCollector reads the database at each scrape, so every daemon gives the same figures.
type statusCollector struct {
	status func(context.Context) (installation.Status, error)
	log    *slog.Logger
}

// Describe implements [prometheus.Collector]. Saying nothing lets the set of metrics vary.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels ...prometheus.Labels) {
		labels = append(labels, nil)
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("nightbook_"+name, help, nil, labels[0]), prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	s, err := c.status(ctx)
	gauge("database_up", "Whether the installation's figures could be read.", flag(err == nil))
	if err != nil {
		c.log.Warn("cannot read the metrics", "error", err)
		return
	}
	gauge("paused", "Whether it awaits an operator after a restore.", flag(s.RestoredFrom != nil))
	gauge("calendar_broken", "Whether the nightly check's alert is open.", flag(s.Broken))
	gauge("poll_lateness_seconds", "How long the most overdue poll has waited.", s.PollLateness.Seconds())
	gauge("oldest_unsent_push_seconds", "How long the oldest change has waited for a partner that is not paused.", s.UnsentFor.Seconds())
	gauge("exposed_stays", "Stays whose nights some site is still selling.", float64(s.Exposed))
	gauge("open_cases", "Open rescue cases, apart from hosts' reviews.", float64(s.OpenCases))
	gauge("overdue_cases", "Those that are past their deadline.", float64(s.OverdueCases))
	gauge("open_alerts", "Open alerts, of all accounts.", float64(s.OpenAlerts))
	gauge("properties", "Properties.", float64(s.Properties))
	gauge("rooms", "Rooms.", float64(s.Rooms))
	gauge("connections", "Connections of every kind.", float64(s.Connections))
	gauge("failing_connections", "Connections that cannot be read whole or sent to, the paused among them.", float64(s.Failing))
	gauge("paused_connections", "Connections that are not pushed to until their host acts.", float64(s.Paused))
	if s.BackedUp != nil {
		gauge("last_backup_age_seconds", "The age of the newest backup. Absent if there is none.", s.Now.Sub(*s.BackedUp).Seconds())
	}
	for _, job := range s.Jobs {
		name := prometheus.Labels{"name": job.Name} // Prometheus keeps "job" for itself.
		gauge("job_failures", "A periodic job's failures in a row.", float64(job.Failures), name)
		if job.Succeeded != nil {
			gauge("job_last_success_age_seconds", "How long ago a periodic job last succeeded.", s.Now.Sub(*job.Succeeded).Seconds(), name)
		}
	}
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
