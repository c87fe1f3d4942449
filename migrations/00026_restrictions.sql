-- +goose Up

ALTER TABLE rooms
    ADD max_stay        integer NOT NULL DEFAULT 0 CHECK (max_stay >= 0), -- Zero is no limit.
    ADD notice_days     integer NOT NULL DEFAULT 0 CHECK (notice_days >= 0),
    ADD cut_off         text NOT NULL DEFAULT '', -- HH:MM, or empty.
    -- The earliest arrival that the counts and versions reflect, and when it next moves.
    ADD first_arrival   date NOT NULL DEFAULT '1970-01-01',
    ADD notice_moves_at timestamptz,
    -- It has had a maximum stay, or a night closed to arrival or departure.
    ADD ever_restricted boolean NOT NULL DEFAULT false;
CREATE INDEX rooms_by_notice ON rooms (notice_moves_at) WHERE notice_moves_at IS NOT NULL AND deleted_in IS NULL;

ALTER TABLE nights
    ADD max_stay            integer NOT NULL DEFAULT 0, -- Zero is the room's.
    ADD closed_to_arrival   boolean NOT NULL DEFAULT false,
    ADD closed_to_departure boolean NOT NULL DEFAULT false;
CREATE INDEX nights_closed_to_departure ON nights (night, room_id) WHERE closed_to_departure;

-- A partner's versions gain those three.
UPDATE partner_nights SET versions = versions || '{-1,-1,-1}';

-- The prices of nights whose rows have gone, for as long as they can be copied.
CREATE TABLE past_prices (
    room_id     uuid NOT NULL,
    price       bigint NOT NULL,
    property_id uuid NOT NULL,
    nights      datemultirange NOT NULL,
    PRIMARY KEY (room_id, price)
);
