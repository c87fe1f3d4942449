-- +goose Up

-- The rows of bookings and nights that have been taken, so that a repeat undoes
-- nothing that the host has changed since.
CREATE TABLE imported_rows (
    property_id uuid NOT NULL,
    key         bytea NOT NULL, -- A keyed hash, since it is made from the guest's name.
    stay_id     uuid REFERENCES stays,
    unsourced   boolean NOT NULL DEFAULT false, -- The row did not say where the stay was sold.
    PRIMARY KEY (property_id, key)
);

-- Files from the import page. They are worked through in turns, first as a dry run.
CREATE TABLE uploads (
    id           uuid PRIMARY KEY,
    person_id    uuid NOT NULL REFERENCES people ON DELETE CASCADE,
    created_at   timestamptz NOT NULL DEFAULT nightbook_now(),
    stage        text NOT NULL CHECK (stage IN ('doubt', 'checking', 'checked', 'importing', 'imported')),
    files        bytea NOT NULL, -- Sealed, as is the state.
    state        bytea NOT NULL,
    turn         bigint NOT NULL DEFAULT 0, -- Only the latest may write.
    leased_until timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX uploads_by_person ON uploads (person_id);
