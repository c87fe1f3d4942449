-- +goose Up

-- Whether a night's value was set on the night, and so does not follow its room's.
ALTER TABLE nights
    ADD own_price    boolean NOT NULL DEFAULT false,
    ADD own_min_stay boolean NOT NULL DEFAULT false,
    ADD own_units    boolean NOT NULL DEFAULT false;

UPDATE nights n SET (own_price, own_min_stay, own_units) = (n.price <> r.price, n.min_stay <> r.min_stay, n.units <> r.units)
FROM rooms r WHERE r.id = n.room_id AND (n.price, n.min_stay, n.units) <> (r.price, r.min_stay, r.units);

-- Where a guest slept before a move: [{"room": id, "until": date}], earliest first.
ALTER TABLE stays ADD earlier_rooms jsonb NOT NULL DEFAULT '[]';
-- The room of a merged stay, if it has left it only to follow the other.
ALTER TABLE stays ADD room_if_apart uuid;
CREATE INDEX stays_moved_midway ON stays (property_id, check_out) WHERE earlier_rooms <> '[]';
