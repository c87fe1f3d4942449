-- +goose Up

-- A site that imports no calendar. It has a row in feeds too, whose given is what
-- the host has ticked.
CREATE TABLE manuals (
    connection_id    uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    property_id      uuid NOT NULL,
    -- Its tasks are right until then, at that property version.
    reviewed_version bigint NOT NULL DEFAULT 0,
    reviewed_until   timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 70);

-- A task's nights never change, so its id names exactly what the host saw.
CREATE TABLE tasks (
    id            uuid PRIMARY KEY,
    connection_id uuid NOT NULL REFERENCES manuals ON DELETE CASCADE,
    property_id   uuid NOT NULL,
    action        text NOT NULL CHECK (action IN ('close', 'reopen')),
    nights        datemultirange NOT NULL,
    state         text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'merged', 'withdrawn')),
    asked_at      timestamptz NOT NULL, -- Carried over from the task that it replaced.
    told_at       timestamptz NOT NULL, -- When the host was last alerted,
    reminders     integer NOT NULL,     -- and how often since it last gained a night.
    ended_at      timestamptz,
    done_by       text NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX tasks_one_open ON tasks (connection_id, action) WHERE state = 'open';
CREATE INDEX tasks_by_connection ON tasks (connection_id, id);
CREATE INDEX tasks_by_property ON tasks (property_id, id);
