-- +goose Up

-- A case that a person opened for one stay, with no clash behind it.
ALTER TABLE cases
    ADD COLUMN by_hand  boolean NOT NULL DEFAULT false,
    ADD COLUMN reason   text NOT NULL DEFAULT '', -- As they wrote it, until the guest's details are erased.
    ADD COLUMN sellable boolean NOT NULL DEFAULT false; -- The room may go on sale once the guest has left it.
