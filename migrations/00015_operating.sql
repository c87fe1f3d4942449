-- +goose Up

ALTER TABLE installation
    ADD id            uuid NOT NULL DEFAULT gen_random_uuid(), -- Tells its backups from another database's.
    ADD backed_up_at  timestamptz, -- The moment that the newest backup shows.
    -- The moment that the restored backup showed. Until an operator resumes, which
    -- clears it, the installation is paused.
    ADD restored_from timestamptz;
