-- +goose Up

CREATE TABLE festivals (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL REFERENCES properties,
    name        text NOT NULL,
    nights      daterange NOT NULL,
    leave_out   text[] NOT NULL, -- Sites that get no room.
    last_units  integer NOT NULL CHECK (last_units >= 0),
    fixed       boolean NOT NULL, -- Unsold nights stay where they were put.
    created_at  timestamptz NOT NULL,
    ended_at    timestamptz
);
CREATE INDEX festivals_by_property ON festivals (property_id, id);

-- Nights that one seller alone may sell. A room's rows do not overlap.
CREATE TABLE allotments (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    seller_id   uuid, -- Null for direct sale.
    source      text NOT NULL,
    nights      datemultirange NOT NULL,
    waiting     datemultirange NOT NULL, -- Closed to that seller too, until the others have stopped.
    last_units  integer NOT NULL CHECK (last_units >= 0),
    one_each    uuid[] NOT NULL, -- Sellers whose sale of a night takes one off last_units.
    festival_id uuid REFERENCES festivals,
    version     bigint NOT NULL, -- The property's, when it was made.
    created_at  timestamptz NOT NULL,
    opened_at   timestamptz, -- When some of its nights last opened.
    forced      boolean NOT NULL,
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id),
    CHECK (waiting <@ nights)
);
CREATE INDEX allotments_by_property ON allotments (property_id, id);
CREATE INDEX allotments_waiting ON allotments (property_id) WHERE NOT isempty(waiting);

-- What each room has left, whoever may sell it.
CREATE VIEW unsold_nights AS
SELECT r.property_id, r.id AS room_id, own.night, CASE
    WHEN own.closed THEN 0
    WHEN r.contains = '{}' THEN greatest(0, own.units - own.booked - own.held - own.blocked)
    ELSE (NOT EXISTS (
        SELECT FROM nights part WHERE part.room_id = ANY(r.parts) AND part.night = own.night
            AND (part.closed OR part.booked + part.held + part.blocked > 0)))::int
    END AS units
FROM rooms r JOIN nights own ON own.room_id = r.id;

-- When a push partner was first seen to have acknowledged an allotment's closure.
CREATE TABLE handover_acks (
    allotment_id  uuid NOT NULL REFERENCES allotments ON DELETE CASCADE,
    connection_id uuid NOT NULL REFERENCES connections ON DELETE CASCADE,
    property_id   uuid NOT NULL,
    at            timestamptz NOT NULL,
    PRIMARY KEY (allotment_id, connection_id)
);
