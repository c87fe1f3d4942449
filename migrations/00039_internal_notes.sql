-- +goose Up

-- An internal line is for support and operators. No host sees it.
ALTER TABLE case_log ADD internal boolean NOT NULL DEFAULT false;
