-- +goose Up

ALTER TABLE stays
    ADD leaving datemultirange NOT NULL DEFAULT '{}', -- Nights that have left its site's feed, and wait to reopen.
    ADD linked  boolean NOT NULL DEFAULT false;       -- Its site cannot sell both this room and one inside it.
