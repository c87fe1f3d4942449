-- +goose Up

-- The values behind a line of a case's trail, so that it can be told in any language.
ALTER TABLE case_log ADD about jsonb NOT NULL DEFAULT '{}';
