-- +goose Up

-- Lines are only ever added. A refund or a correction is a negative one.
CREATE TABLE payments (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL REFERENCES properties,
    stay_id     uuid NOT NULL REFERENCES stays,
    amount      bigint NOT NULL CHECK (amount <> 0),
    method      text NOT NULL CHECK (method IN ('upi', 'cash', 'card', 'bank', 'site')),
    reference   text NOT NULL,
    paid_on     date NOT NULL,
    recorded_by text NOT NULL,
    recorded_at timestamptz NOT NULL
);
CREATE INDEX payments_by_stay ON payments (stay_id);
CREATE INDEX payments_by_property ON payments (property_id, recorded_at);

-- A terms.Cancellation, which each hold and booking copies.
ALTER TABLE properties ADD cancellation_terms jsonb;

ALTER TABLE stays
    ADD cancellation_terms  jsonb,
    ADD cancellation_fee    bigint, -- What is owed in place of the total, by a guest who did not stay.
    ADD cancellation_refund bigint, -- What was to go back, at the moment of cancelling.
    ADD cancelled_by        text NOT NULL DEFAULT '' CHECK (cancelled_by IN ('', 'guest', 'host')),
    ADD cancellation_reason text NOT NULL DEFAULT '',
    ADD payout              bigint, -- What its site passes on to the host,
    ADD commission          bigint, -- and what it keeps.
    ADD refunded            datemultirange NOT NULL DEFAULT '{}', -- The walked nights that the guest does not pay for.
    ADD replaces            uuid REFERENCES stays; -- The stay whose guest a rescue sent here.
CREATE INDEX stays_replacing ON stays (replaces) WHERE replaces IS NOT NULL;

UPDATE stays s SET replaces = o.stay_id FROM offers o WHERE o.hold_id = s.id AND o.state = 'accepted';
UPDATE stays s SET refunded = k.nights * s.walked
FROM (SELECT stay_id, range_agg(nights) AS nights FROM walks WHERE refund AND NOT undone GROUP BY stay_id) k
WHERE k.stay_id IN (s.id, s.merged_into);
