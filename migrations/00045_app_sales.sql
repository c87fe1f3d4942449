-- +goose Up

ALTER TABLE properties ADD kept_from_apps boolean NOT NULL DEFAULT false;

ALTER TABLE stays ADD paid_to_app bigint CHECK (paid_to_app >= 0); -- What its guest paid the booking app that sold it.
UPDATE stays SET paid_to_app = (quote->>'total')::bigint WHERE app <> '' AND kind = 'booking' AND state IN ('confirmed', 'cancelled');

ALTER TABLE payments ADD by_app boolean NOT NULL DEFAULT false; -- A booking app recorded it.
UPDATE payments y SET by_app = true FROM stays s WHERE s.id = y.stay_id AND s.app <> '' AND y.recorded_by IN ('seller', 'seller (' || s.app || ')');
