-- +goose Up

-- What its site's downloads have said of a stay: master.fromDownload.
ALTER TABLE stays ADD from_download jsonb NOT NULL DEFAULT '{}';

CREATE INDEX stays_expected ON stays (sold_room_id) WHERE from_download ? 'expected' AND seller_id IS NULL AND state = 'confirmed';
