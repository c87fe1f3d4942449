-- +goose Up

ALTER TABLE rooms ADD unit_names text[]; -- One for each unit. Without them, the units are 1 to N.

ALTER TABLE stays
    ADD checked_in_at   timestamptz,
    ADD checked_out_at  timestamptz,
    ADD unit_names      text[], -- Which of its room's units the guest was given.
    ADD presence_copied boolean NOT NULL DEFAULT false, -- Those three came from a stay that it is merged with.
    ADD remind_at       timestamptz; -- Set on a hold whose end a host has picked.
CREATE INDEX stays_checked_out ON stays (property_id, checked_out_at) WHERE checked_out_at IS NOT NULL;

-- What to clean is worked out from the stays. These are the ticks.
CREATE TABLE cleanings (
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    unit_name   text NOT NULL, -- Empty for a room of one unit, and for guests who were given no number.
    vacated_on  date NOT NULL,
    departures  integer NOT NULL, -- How many the tick covers. One more on that day needs another.
    cleaned_at  timestamptz NOT NULL,
    PRIMARY KEY (property_id, vacated_on, room_id, unit_name),
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id)
);

CREATE TABLE cleaner_links (
    id          uuid PRIMARY KEY,
    hash        bytea NOT NULL UNIQUE,
    property_id uuid NOT NULL REFERENCES properties,
    name        text NOT NULL,
    language    text NOT NULL, -- Empty follows the browser.
    maker_id    uuid REFERENCES people ON DELETE CASCADE,
    maker_name  text NOT NULL,
    maker_token text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT nightbook_now()
);

ALTER TABLE people
    DROP CONSTRAINT people_role_check,
    DROP CONSTRAINT people_check,
    ADD CONSTRAINT people_role_check CHECK (role IN ('operator', 'support', 'host', 'staff')),
    ADD CONSTRAINT people_check CHECK ((role IN ('host', 'staff')) = (account_id IS NOT NULL));
ALTER TABLE tokens
    DROP CONSTRAINT tokens_role_check,
    DROP CONSTRAINT tokens_check,
    ADD CONSTRAINT tokens_role_check CHECK (role IN ('operator', 'support', 'host', 'staff', 'seller', 'partner')),
    ADD CONSTRAINT tokens_check CHECK ((role IN ('host', 'staff')) = (account_id IS NOT NULL));
