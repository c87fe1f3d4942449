-- +goose Up

-- Pruning walks its tables, so these only slowed the writers.
DROP INDEX polls_by_age, fetches_by_age, idempotency_keys_by_age;

CREATE INDEX cursors_of_events ON cursors (property_id) WHERE stream = 'stays';

-- Each host's queue for extra polls.
CREATE INDEX connections_paced ON connections (remote_host, pace DESC, greatest(leased_at, succeeded_at)) WHERE pace > 0;
