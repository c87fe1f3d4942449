-- +goose Up

-- Lines are only ever added. A refund or a correction is a negative one.
CREATE TABLE payments (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL REFERENCES properties,
    stay_id     uuid NOT NULL REFERENCES stays,
    amount      bigint NOT NULL CHECK (amount <> 0),
    method      text NOT NULL CHECK (method IN ('upi', 'cash', 'card', 'bank', 'site')),
    reference   text NOT NULL,
    recorded_by text NOT NULL,
    recorded_at timestamptz NOT NULL
);
CREATE INDEX payments_by_stay ON payments (stay_id);

ALTER TABLE stays
    ADD cancellation_fee bigint, -- What is owed in place of the total, by a guest who did not stay.
    ADD payout           bigint, -- What its site passes on to the host,
    ADD commission       bigint; -- and what it keeps.
