-- +goose Up

-- The blocks by which a case by hand keeps its room off sale.
ALTER TABLE cases ADD COLUMN blocks uuid[] NOT NULL DEFAULT '{}';
CREATE INDEX cases_by_hand ON cases (property_id) WHERE by_hand;

-- Nights for which a case was closed because nobody could reach the guest, and the stays of that case.
ALTER TABLE stays ADD COLUMN unreached datemultirange NOT NULL DEFAULT '{}', ADD COLUMN unreached_among uuid[],
    ADD COLUMN turned_away boolean NOT NULL DEFAULT false; -- A case by hand says that the guest cannot stay in its room.

ALTER TABLE offers ADD COLUMN host_declined boolean NOT NULL DEFAULT false;
UPDATE offers SET host_declined = true WHERE state = 'declined' AND decided_by = 'another host';
CREATE INDEX offers_host_declined ON offers (hold_id) WHERE host_declined;

-- The number that guests are given to call.
CREATE TABLE support_phone (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    phone    text NOT NULL
);
