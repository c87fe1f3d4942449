-- +goose Up

-- In each of these, an agent is named as a case's owner is.

-- Whoever has no row here is on duty. Somebody who has left keeps one, so that a case of theirs which reopens returns to the queue.
CREATE TABLE off_duty (
    agent    text PRIMARY KEY,
    since    timestamptz NOT NULL DEFAULT nightbook_now(),
    has_left boolean NOT NULL DEFAULT false
);

-- What agents are to be told of a case. The lasting record is case_log.
CREATE TABLE case_news (
    id         uuid PRIMARY KEY,
    case_id    uuid NOT NULL REFERENCES cases,
    kind       text NOT NULL,
    agent      text NOT NULL, -- Whom it concerns most; empty if the case is nobody's.
    actor      text NOT NULL,
    actor_name text NOT NULL,
    note       text NOT NULL,
    at         timestamptz NOT NULL DEFAULT nightbook_now(),
    announced  boolean NOT NULL DEFAULT false,
    seen_by    text[] NOT NULL DEFAULT '{}' -- The agents who have dismissed it.
);
CREATE INDEX case_news_unannounced ON case_news (id) WHERE NOT announced;
CREATE INDEX case_news_by_kind ON case_news (kind, agent);

-- The calendar reopens a case with no agent at work on it, so its line of the timeline makes the news.
-- +goose StatementBegin
CREATE FUNCTION tell_of_reopening() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO case_news (id, case_id, kind, agent, actor, actor_name, note)
    SELECT NEW.id, id, 'reopened', owner, '', 'nightbook', '' FROM cases WHERE id = NEW.case_id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER tell_of_reopening AFTER INSERT ON case_events FOR EACH ROW WHEN (NEW.kind = 'reopened') EXECUTE FUNCTION tell_of_reopening();

-- An agent's own destination hears of its topics alone, and only while they are on duty.
ALTER TABLE destinations
    ADD COLUMN agent  text NOT NULL DEFAULT '',
    ADD COLUMN topics text[] NOT NULL DEFAULT '{}';

CREATE INDEX cases_closed ON cases (closed_at DESC, id) WHERE closed_at IS NOT NULL;
