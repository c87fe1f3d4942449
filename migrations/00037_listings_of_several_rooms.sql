-- +goose Up

-- A title may stand for several rooms of one property. It has none if it is not the account's.
ALTER TABLE listing_rooms ADD COLUMN room_ids uuid[] NOT NULL DEFAULT '{}';
UPDATE listing_rooms SET room_ids = ARRAY[room_id] WHERE room_id IS NOT NULL;
ALTER TABLE listing_rooms DROP COLUMN room_id;
