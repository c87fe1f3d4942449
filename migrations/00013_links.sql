-- +goose Up

ALTER TABLE destinations ADD language text NOT NULL DEFAULT 'en'; -- Of its messages.
