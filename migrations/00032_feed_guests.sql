-- +goose Up

ALTER TABLE stays
    ADD phone_ending text NOT NULL DEFAULT '',     -- The last digits of the guest's phone, where a feed gives no more.
    ADD from_feed    jsonb NOT NULL DEFAULT '{}';  -- What its feed says of the guest, and which details came from a feed.

CREATE INDEX stays_by_code ON stays (property_id, upper(code)) WHERE code <> '' AND state = 'confirmed';

-- When body was stored. An older one may name guests who left long ago.
ALTER TABLE feeds ADD body_at timestamptz NOT NULL DEFAULT '-infinity';

-- Every feed is decided again, so that its stays gain their details and are joined by their codes.
UPDATE feeds SET settled_version = NULL;
