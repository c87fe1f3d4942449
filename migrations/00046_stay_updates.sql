-- +goose Up

-- When each stay last changed, as it is listed; see master.StampUpdates.
CREATE TABLE stay_updates (
    stay_id uuid PRIMARY KEY REFERENCES stays ON DELETE CASCADE,
    at      timestamptz NOT NULL
);
INSERT INTO stay_updates
SELECT s.id, greatest(s.created_at, h.at) FROM stays s LEFT JOIN (SELECT stay_id, max(at) AS at FROM history GROUP BY stay_id) h ON h.stay_id = s.id;
CREATE INDEX stay_updates_in_order ON stay_updates (at, stay_id);

-- No change will be given this time, or an earlier one, any more.
CREATE TABLE stay_updates_stamped (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    up_to    timestamptz NOT NULL
);
INSERT INTO stay_updates_stamped SELECT true, coalesce(max(at), 'epoch') FROM stay_updates;

-- Changes that have yet to be stamped. Writers only add to it, so they never wait for each other or for a reader.
CREATE TABLE stay_changes (
    stay_id uuid NOT NULL,
    at      timestamptz NOT NULL DEFAULT nightbook_now()
);

-- +goose StatementBegin
CREATE FUNCTION note_stay_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A stay that it has just left no longer shares its balance, so that has changed too.
    INSERT INTO stay_changes (stay_id) SELECT id FROM unnest(ARRAY[NEW.id, OLD.merged_into, OLD.replaces]) id WHERE id IS NOT NULL;
    RETURN NULL;
END $$;

CREATE FUNCTION note_payment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO stay_changes (stay_id) VALUES (NEW.stay_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER note_new_stay AFTER INSERT ON stays FOR EACH ROW EXECUTE FUNCTION note_stay_change();
CREATE TRIGGER note_stay_change AFTER UPDATE ON stays FOR EACH ROW WHEN (OLD IS DISTINCT FROM NEW) EXECUTE FUNCTION note_stay_change();
CREATE TRIGGER note_payment AFTER INSERT ON payments FOR EACH ROW EXECUTE FUNCTION note_payment();
