-- +goose Up

-- For a guest who changes room part-way: their stay in the room before.
ALTER TABLE stays ADD follows_id uuid REFERENCES stays;
CREATE INDEX stays_following ON stays (follows_id) WHERE follows_id IS NOT NULL;
