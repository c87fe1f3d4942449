-- +goose Up

-- The quote to bring back if an early departure is undone.
ALTER TABLE stays ADD quote_if_staying jsonb;
