-- +goose Up

-- Why a case happened, as decided when it opened, and the site that this blames, if any.
ALTER TABLE cases ADD COLUMN cause text NOT NULL DEFAULT '', ADD COLUMN cause_site text NOT NULL DEFAULT '';

-- The name of the guest whom a line is about, as it then was.
ALTER TABLE case_log ADD COLUMN guest text NOT NULL DEFAULT '';

-- What the calendar and the sites did in a case. With case_log, it is the timeline.
CREATE TABLE case_events (
    id            uuid PRIMARY KEY,
    case_id       uuid NOT NULL REFERENCES cases,
    property_id   uuid NOT NULL,
    at            timestamptz NOT NULL,
    recorded_at   timestamptz NOT NULL DEFAULT nightbook_now(), -- Later than at for what came before the case.
    kind          text NOT NULL,
    site          text NOT NULL DEFAULT '',
    site_name     text NOT NULL DEFAULT '', -- The connection's name, as it then was.
    connection_id uuid, -- It may since have been deleted.
    stay_id       uuid,
    nights        datemultirange NOT NULL DEFAULT '{}',
    actor         text NOT NULL DEFAULT '',
    guest         text NOT NULL DEFAULT '',
    detail        text NOT NULL DEFAULT ''
);
CREATE INDEX case_events_by_case ON case_events (case_id);

-- How often each site fetches our feed, where its profile says. Every daemon rewrites it as it starts.
CREATE TABLE fetch_intervals (site text PRIMARY KEY, every interval NOT NULL);
INSERT INTO fetch_intervals VALUES ('airbnb', '3 hours'), ('booking', '2 hours'), ('vrbo', '30 minutes');

-- The stream's latest acknowledged pushes, oldest first. They ride on the write of sent_at.
ALTER TABLE streams ADD COLUMN push_versions bigint[] NOT NULL DEFAULT '{}',
    ADD COLUMN push_times timestamptz[] NOT NULL DEFAULT '{}', ADD COLUMN ack_times timestamptz[] NOT NULL DEFAULT '{}';

-- Through these two views a case copies in what came before it, without knowing the drivers' tables.
CREATE VIEW site_routes AS
SELECT c.id, c.property_id, c.room_id, c.site, c.name, c.created_at,
    CASE WHEN c.room_id IS NULL THEN 'push' WHEN EXISTS (SELECT FROM manuals WHERE connection_id = c.id) THEN 'hand' ELSE 'feed' END AS way,
    coalesce((SELECT every FROM fetch_intervals WHERE site = c.site), '0') AS fetches_every,
    (SELECT acked FROM cursors WHERE connection_id = c.id AND stream = 'counts' AND property_id = c.property_id) AS acked
FROM connections c;

-- A fetch's nights are those that were closed in it. A refetch gave whatever the fetch before it did.
-- A refusal is of some nights of one room, and is not also a failure of the whole push.
CREATE VIEW site_contacts (connection_id, kind, at, place, nights, version, sent_at, actor, detail, room_id) AS
SELECT connection_id, 'fetch', at, id, nights, 0::bigint, NULL::timestamptz, '', '', NULL::uuid FROM fetches
UNION ALL
SELECT connection_id, 'fetch', given_at, NULL, given, 0, NULL, '', '', NULL FROM feeds WHERE given_at IS NOT NULL
UNION ALL
SELECT connection_id, 'refetch', t, NULL, '{}', 0, NULL, '', '', NULL FROM feeds, unnest(fetch_times || fetched_at) t WHERE t IS NOT NULL
UNION ALL
SELECT connection_id, action, ended_at, id, nights, 0, NULL, done_by, '', NULL FROM tasks WHERE state = 'done'
UNION ALL
SELECT id, 'poll_failure', failed_at, NULL, '{}', 0, NULL, '', last_error, NULL FROM connections WHERE failed_at IS NOT NULL
UNION ALL
SELECT id, 'poll', succeeded_at, NULL, '{}', 0, NULL, '', '', NULL FROM connections WHERE failed_at IS NOT NULL AND succeeded_at >= failed_at AND failures = 0
UNION ALL
SELECT connection_id, 'push', p.acked_at, NULL, '{}', p.version, p.sent_at, '', '', NULL
FROM streams, unnest(push_versions, push_times, ack_times) p (version, sent_at, acked_at) WHERE stream = 'counts'
UNION ALL
SELECT connection_id, 'push_failure', failed_at, NULL, '{}', 0, NULL, '', last_error, NULL FROM streams s WHERE stream = 'counts' AND failed_at IS NOT NULL
    AND NOT EXISTS (SELECT FROM redos r WHERE (r.connection_id, r.stream, r.created_at) = (s.connection_id, s.stream, s.failed_at) AND r.refusal <> '')
UNION ALL
SELECT connection_id, 'push_refusal', created_at, NULL, nights, 0, NULL, '', refusal, room_id FROM redos WHERE stream = 'counts' AND refusal <> '';

-- Timelines used to be worked out when they were read. What each showed is now written down.

CREATE TABLE old_cases AS
SELECT c.id, c.property_id, c.nights, cardinality(c.stays) > 1 AS several, earlier.created_at AS since,
    later.id AS later, later.created_at AS later_at, later.source, later.seller_id, later.room_id
FROM cases c JOIN stays earlier ON earlier.id = c.stays[1] JOIN stays later ON later.id = c.stays[cardinality(c.stays)];

CREATE TABLE old_routes AS
SELECT o.id AS case_id, o.since, o.nights, r.id, r.site, r.way, r.created_at, r.fetches_every, s.failed_at IS NOT NULL AS pushing,
    coalesce(s.failed_at, c.failed_at) AS failed_at, CASE WHEN s.failed_at IS NULL THEN c.last_error ELSE s.last_error END AS error
FROM old_cases o JOIN site_routes r USING (property_id) JOIN connections c ON c.id = r.id
LEFT JOIN streams s ON s.connection_id = r.id AND s.stream = 'counts'
WHERE r.room_id IS NULL OR r.id = o.seller_id
    OR EXISTS (SELECT FROM rooms a, rooms b WHERE a.id = r.room_id AND b.id = o.room_id AND a.parts && b.parts);

-- Each change in what a site had of the case's nights, and the last fetch before the first sale.
CREATE TABLE old_fetches AS
SELECT * FROM (
    SELECT r.case_id, r.id AS connection_id, r.site, r.way, r.since, r.nights, f.id, f.at, f.nights * r.nights AS closed,
        lag(f.nights * r.nights) OVER turn AS closed_before, lag(f.at) OVER turn AS at_before, lead(f.at) OVER turn AS at_next
    FROM old_routes r JOIN fetches f ON f.connection_id = r.id WINDOW turn AS (PARTITION BY r.case_id, r.id ORDER BY f.id)) f
WHERE CASE WHEN at < since THEN coalesce(at_next >= since, true) ELSE coalesce(at_before < since OR closed <> closed_before, true) END;

-- The ids keep the order of lines of the same instant, ahead of those of case_log.
INSERT INTO case_events (id, case_id, property_id, at, kind, site, connection_id, stay_id, nights, actor, guest, detail)
SELECT lpad(to_hex(row_number() OVER (ORDER BY e.case_id, e.at, e.turn, e.place)), 32, '0')::uuid, e.case_id, c.property_id,
    e.at, e.kind, e.site, e.connection_id, e.stay_id, e.nights, e.actor, e.guest, e.detail
FROM (
    SELECT c.id, s.created_at, 1, s.id, CASE WHEN s.replaces IS NULL THEN 'first_seen' ELSE 'stay_rescued' END,
        s.source, s.seller_id, s.id, datemultirange(daterange(s.check_in, s.check_out)), '', s.guest_name, s.code
    FROM cases c JOIN stays s ON s.id = ANY(c.stays || ARRAY(SELECT stay_id FROM walks WHERE case_id = c.id))
    UNION ALL
    SELECT case_id, failed_at, 2, id, CASE WHEN pushing THEN 'push_failed' ELSE 'unreachable' END, site, id, NULL, '{}', '', '', error
    FROM old_routes WHERE failed_at > since - interval '1 hour'
    UNION ALL
    SELECT case_id, at, 3, id,
        CASE WHEN way = 'hand' AND isempty(closed) THEN 'not_ticked' WHEN way = 'hand' THEN 'ticked_closed'
            WHEN isempty(closed) THEN 'given_open' ELSE 'given_closed' END,
        site, connection_id, NULL, CASE WHEN isempty(closed) THEN nights ELSE closed END,
        coalesce((SELECT min(done_by) FROM tasks t WHERE t.connection_id = f.connection_id AND t.ended_at = f.at AND NOT isempty(closed)), ''), '', ''
    FROM old_fetches f
    UNION ALL
    SELECT c.id, c.opened_at, 4, c.id, 'opened', '', NULL, NULL, c.nights, '', '', r.name FROM cases c JOIN rooms r ON r.id = c.room_id
) e (case_id, at, turn, place, kind, site, connection_id, stay_id, nights, actor, guest, detail) JOIN cases c ON c.id = e.case_id;

UPDATE case_events e SET site_name = c.name FROM connections c WHERE c.id = e.connection_id;

UPDATE cases c SET cause = d.cause, cause_site = CASE WHEN d.cause IN ('by_hand', 'imported', 'fewer_beds') THEN '' ELSE d.source END
FROM (
    SELECT o.id, o.source, CASE
        WHEN c.by_hand THEN 'by_hand'
        WHEN NOT o.several THEN 'fewer_beds'
        WHEN r.id IS NULL THEN CASE
            WHEN EXISTS (SELECT FROM history h WHERE h.property_id = o.property_id AND h.stay_id = o.later AND h.action = 'imported') THEN 'imported'
            WHEN o.source = 'direct' THEN 'fewer_beds' ELSE 'unknown' END
        WHEN r.way <> 'push' AND r.created_at > o.since AND o.later_at - r.created_at < '5 minutes' THEN 'already_sold'
        WHEN r.failed_at < o.later_at AND o.later_at - r.failed_at < '1 hour' THEN 'dead_feed'
        WHEN r.way = 'push' THEN 'sync_gap'
        WHEN given.at < o.later_at THEN CASE r.way WHEN 'hand' THEN 'task_ticked' ELSE 'not_applied' END
        WHEN r.way = 'hand' THEN 'task_open'
        WHEN o.later_at - o.since > 2 * coalesce(nullif(r.fetches_every, '0'), '6 hours') THEN 'stopped_fetching'
        ELSE 'sync_gap' END AS cause
    FROM old_cases o JOIN cases c USING (id) LEFT JOIN old_routes r ON r.case_id = o.id AND r.id = o.seller_id
    LEFT JOIN (SELECT case_id, connection_id, min(at) AS at FROM old_fetches WHERE at >= since AND NOT isempty(closed) GROUP BY 1, 2) given
        ON given.case_id = o.id AND given.connection_id = r.id) d
WHERE d.id = c.id;

DROP TABLE old_cases, old_routes, old_fetches;

-- And a line of the log holds whatever used to be looked up for it.
UPDATE case_log l SET guest = s.guest_name, about = l.about || jsonb_build_object('site', s.source)
FROM stays s WHERE s.id = (l.about->>'stay')::uuid;
UPDATE case_log l SET about = l.about || jsonb_build_object('place', r.name || ', ' || p.name)
FROM offers o JOIN stays h ON h.id = o.hold_id JOIN rooms r ON r.id = h.room_id JOIN properties p ON p.id = o.host_property_id
WHERE o.id = (l.about->>'offer')::uuid;
UPDATE case_log l SET about = jsonb_build_object('currency', p.currency) || l.about FROM properties p WHERE p.id = l.property_id AND l.about ? 'cost';
UPDATE case_log SET about = about || jsonb_build_object('to', detail) WHERE action = 'handed_over' AND detail <> '';
UPDATE case_log l SET about = l.about || jsonb_build_object('due', c.due_at)
FROM cases c WHERE c.id = l.case_id AND l.action = 'edited' AND NOT l.about ?| '{at_door,due}';

-- +goose StatementBegin
-- Refuses a change to a row, unless it only empties columns that the trigger names.
CREATE FUNCTION keep_evidence() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    erased text[];
BEGIN
    IF TG_OP = 'UPDATE' THEN
        erased = ARRAY(SELECT name FROM unnest(TG_ARGV) name WHERE to_jsonb(NEW)->>name = '');
        IF to_jsonb(NEW) - erased = to_jsonb(OLD) - erased THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE 'a timeline is evidence: % on % is refused', TG_OP, TG_TABLE_NAME USING ERRCODE = 'integrity_constraint_violation';
END $$;
-- +goose StatementEnd

-- A later migration that must rewrite lines disables these for its statement.
CREATE TRIGGER keep_lines BEFORE UPDATE OR DELETE ON case_log FOR EACH ROW EXECUTE FUNCTION keep_evidence('guest', 'detail');
CREATE TRIGGER keep_lines BEFORE UPDATE OR DELETE ON case_events FOR EACH ROW EXECUTE FUNCTION keep_evidence('guest');
CREATE TRIGGER keep_table BEFORE TRUNCATE ON case_log EXECUTE FUNCTION keep_evidence();
CREATE TRIGGER keep_table BEFORE TRUNCATE ON case_events EXECUTE FUNCTION keep_evidence();
CREATE TRIGGER keep_cause BEFORE UPDATE OF cause, cause_site ON cases FOR EACH ROW WHEN (OLD.cause <> '') EXECUTE FUNCTION keep_evidence();
