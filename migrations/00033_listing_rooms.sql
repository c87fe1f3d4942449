-- +goose Up

-- The room that each title in a site's downloads stands for.
CREATE TABLE listing_rooms (
    account_id uuid NOT NULL REFERENCES accounts,
    site       text NOT NULL,
    title_key  text NOT NULL, -- The title, without what a reader overlooks.
    title      text NOT NULL,
    room_id    uuid REFERENCES rooms, -- Null if it is none of the account's rooms.
    PRIMARY KEY (account_id, site, title_key)
);
