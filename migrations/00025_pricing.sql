-- +goose Up

ALTER TABLE rooms
    ADD included_guests   integer NOT NULL DEFAULT 0 CHECK (included_guests >= 0), -- Zero is everybody.
    ADD extra_guest_price bigint  NOT NULL DEFAULT 0 CHECK (extra_guest_price >= 0);

-- Its taxes and discounts, as a master.PropertyTariff.
ALTER TABLE properties ADD tariff jsonb NOT NULL DEFAULT '{}';
