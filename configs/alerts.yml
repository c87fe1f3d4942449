# Example alert rules for Prometheus. List this file under rule_files, and scrape with:
#
#   - job_name: nightbook
#     authorization: { credentials_file: /etc/prometheus/nightbook-token } # metrics_token
#     static_configs: [{ targets: ["127.0.0.1:8080"] }]
#
# Every daemon reports the same figures for the installation, hence max().
groups:
  - name: nightbook
    rules:
      - alert: NightbookDown
        expr: absent(nightbook_database_up == 1)
        for: 2m
        labels: { severity: page }
        annotations: { summary: "No daemon answers, or none can reach the database. No site is being read." }

      - alert: NightbookCalendarBroken
        expr: max(nightbook_calendar_broken) == 1
        labels: { severity: page }
        annotations: { summary: "The nightly check found a fault. Run nightbook doctor." }

      - alert: NightbookPaused
        expr: max(nightbook_paused) == 1
        for: 30m
        labels: { severity: page }
        annotations: { summary: "Nothing has been sold since a restore. Run nightbook resume." }

      - alert: NightbookCaseOverdue
        expr: max(nightbook_overdue_cases) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "{{ $value }} double bookings are past their deadline." }

      - alert: NightbookCasesPilingUp
        expr: max(nightbook_open_cases) > 20
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: "{{ $value }} cases are open." }

      - alert: NightbookPollsLate
        expr: max(nightbook_poll_lateness_seconds) > 300
        for: 10m
        labels: { severity: page }
        annotations: { summary: "A poll is {{ $value | humanizeDuration }} late. Raise host_rate or poll_every." }

      - alert: NightbookPushStuck
        expr: max(nightbook_oldest_unsent_push_seconds) > 600 unless max(nightbook_paused) == 1
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: "A partner has not taken a change for {{ $value | humanizeDuration }}." }

      - alert: NightbookConnectionsFailing
        expr: max(nightbook_failing_connections) > 5 and max(nightbook_failing_connections) > 0.1 * max(nightbook_connections)
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: "{{ $value }} connections are failing. The Health page shows which sites." }

      # Some exposure is usual, since sites take hours to read a feed. Tune this to your sales.
      - alert: NightbookExposureHigh
        expr: max(nightbook_exposed_stays) > 10 + 0.25 * max(nightbook_rooms)
        for: 3h
        labels: { severity: ticket }
        annotations: { summary: "Sites are still selling the nights of {{ $value }} stays." }

      # Change this one with backup_schedule, or delete it if the database is backed up by other means.
      - alert: NightbookBackupOld
        expr: absent(nightbook_last_backup_age_seconds < 26 * 3600) and on () max(nightbook_database_up) == 1
        for: 1h
        labels: { severity: ticket }
        annotations: { summary: "There is no backup from the last day." }

      - alert: NightbookJobFailing
        expr: max by (name) (nightbook_job_failures) >= 3
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "The job {{ $labels.name }} keeps failing. The log has the cause." }

      - alert: NightbookJobsStopped
        expr: min(nightbook_job_last_success_age_seconds) > 120 or max(nightbook_job_last_success_age_seconds{name!="back-up"}) > 26 * 3600
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Periodic work has not succeeded for {{ $value | humanizeDuration }}." }

      - alert: NightbookFeedsSlow
        expr: histogram_quantile(0.5, sum by (le) (rate(nightbook_http_request_duration_seconds_bucket{area="feed"}[10m]))) > 0.25
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: "Half of all feeds take over {{ $value | humanizeDuration }} to serve." }

      - alert: NightbookFeedsRefused
        expr: >
          sum(rate(nightbook_http_request_duration_seconds_count{area="feed",code="503"}[10m]))
          / sum(rate(nightbook_http_request_duration_seconds_count{area="feed"}[10m])) > 0.05
          unless max(nightbook_paused) == 1
        for: 15m
        labels: { severity: page }
        annotations: { summary: "{{ $value | humanizePercentage }} of fetches get a 503, so sites are not hearing of sales." }

      - alert: NightbookErrors
        expr: sum(rate(nightbook_http_request_duration_seconds_count{code="500"}[10m])) > 0.01
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Requests are failing. The log has the cause." }
