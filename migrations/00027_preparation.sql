-- +goose Up

ALTER TABLE rooms ADD preparation_nights integer NOT NULL DEFAULT 0 CHECK (preparation_nights >= 0);

-- Units kept empty before or after a guest. A room that contains others has a count of its own.
ALTER TABLE nights ADD preparing integer NOT NULL DEFAULT 0;

ALTER TABLE stays
    ADD no_show     boolean NOT NULL DEFAULT false,
    ADD left_on     date, -- When a guest left early.
    ADD freed       datemultirange NOT NULL DEFAULT '{}', -- The nights that either took out of nights.
    ADD may_be_echo datemultirange NOT NULL DEFAULT '{}'; -- Nights that its site began to show only after we gave them.
