-- +goose Up

-- Occupancy counts a room only while it existed. For older rooms, the history says when that was, as far as it reaches.
ALTER TABLE rooms
    ADD created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    ADD deleted_at timestamptz;
UPDATE rooms r SET created_at = p.created_at, deleted_at = CASE WHEN r.deleted_in IS NOT NULL THEN p.created_at END
FROM properties p WHERE p.id = r.property_id;
UPDATE rooms r SET created_at = h.at FROM history h WHERE h.room_id = r.id AND h.action = 'room.added';
UPDATE rooms r SET deleted_at = h.at FROM history h WHERE h.room_id = r.id AND h.action = 'room.deleted';

-- Who a property's bills are from.
CREATE TABLE bill_issuers (
    property_id uuid PRIMARY KEY REFERENCES properties,
    legal_name  text NOT NULL DEFAULT '',
    address     text NOT NULL DEFAULT '',
    gstin       text NOT NULL DEFAULT '',
    used_series integer NOT NULL DEFAULT 0 -- The last series of tax invoices that was begun before it came here.
);

-- An issued bill is never deleted. Only replaced_by changes, and buyer when it is erased.
CREATE TABLE bills (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL REFERENCES properties,
    stays       uuid[] NOT NULL,
    gstin       text NOT NULL, -- Empty unless it is a tax invoice.
    series      integer NOT NULL, -- Tells apart the properties under one GSTIN. 0 without one.
    year        text NOT NULL, -- The financial year, as the number spells it.
    serial      integer NOT NULL CHECK (serial > 0),
    number      text NOT NULL CHECK (number ~ '^[A-Z0-9/-]{1,16}$'),
    issued_on   date NOT NULL, -- At the property.
    issued_by   text NOT NULL,
    content     jsonb NOT NULL, -- A bill.Content, which names no guest.
    buyer       jsonb NOT NULL, -- A bill.Buyer.
    replaced_by uuid REFERENCES bills,
    UNIQUE (property_id, series, year, serial)
);
CREATE UNIQUE INDEX bills_by_gstin ON bills (gstin, number) WHERE gstin <> '';
CREATE INDEX bills_by_stay ON bills USING gin (stays);
CREATE INDEX bills_replaced ON bills (replaced_by) WHERE replaced_by IS NOT NULL;
