-- +goose Up

-- The blocks by which a case by hand keeps its room off sale.
ALTER TABLE cases ADD COLUMN blocks uuid[] NOT NULL DEFAULT '{}';

-- Nights for which a case was closed because nobody could reach the guest.
ALTER TABLE stays ADD COLUMN unreached datemultirange NOT NULL DEFAULT '{}';

ALTER TABLE offers ADD COLUMN host_declined boolean NOT NULL DEFAULT false;
UPDATE offers SET host_declined = true WHERE state = 'declined' AND decided_by = 'another host';
CREATE INDEX offers_host_declined ON offers (hold_id) WHERE host_declined;

-- The number that guests are given to call.
CREATE TABLE support_phone (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    phone    text NOT NULL
);
