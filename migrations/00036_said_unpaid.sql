-- +goose Up

-- The host entered it as a stay that has not been paid for.
ALTER TABLE stays ADD said_unpaid boolean NOT NULL DEFAULT false;
