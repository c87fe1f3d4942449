-- +goose Up

-- The rule on which nights were opened or stays made one; empty on other lines.
ALTER TABLE history ADD COLUMN rule text NOT NULL DEFAULT '';

ALTER TABLE stays
    ADD COLUMN uid  text NOT NULL DEFAULT '', -- In its site's feed, when it last changed.
    ADD COLUMN kept boolean NOT NULL DEFAULT false, -- A deleted connection left it behind.
    ADD COLUMN superseded boolean NOT NULL DEFAULT false; -- It was cancelled in favour of merged_into.
UPDATE stays s SET kept = true WHERE seller_id IS NULL AND source <> 'direct' AND state = 'confirmed'
    AND NOT EXISTS (SELECT FROM imported_rows i WHERE i.property_id = s.property_id AND i.stay_id = s.id AND NOT i.unsourced);

-- An alert with answers is a question.
ALTER TABLE alerts
    ADD COLUMN answers  text[] NOT NULL DEFAULT '{}', -- The likely one first.
    ADD COLUMN wakes_at timestamptz;
UPDATE alerts SET answers = '{release}' WHERE kind = 'mass_release' AND closed_at IS NULL;
UPDATE alerts SET closed_at = nightbook_now() WHERE kind = 'mirrored' AND closed_at IS NULL;

-- A row that was taken for a site's guest by its dates alone can be imported again.
DELETE FROM imported_rows i USING stays s, alerts a
WHERE i.unsourced AND s.id = i.stay_id AND a.kind = 'taken_for_guest' AND (a.room_id, a.source) = (s.sold_room_id, s.source)
    AND a.nights && daterange(s.check_in, s.check_out);

-- Every feed is decided again, so that what rested on a guess closes and is asked about.
UPDATE feeds SET settled_version = NULL, given_until = least(given_until, nightbook_now());
