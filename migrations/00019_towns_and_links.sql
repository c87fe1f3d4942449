-- +goose Up

-- A search finds a town by any of its words.
CREATE INDEX properties_by_town_word ON properties
    USING gin (array_remove(regexp_split_to_array(lower(town), '[ ,.;:/()&-]+'), ''));

-- Open alerts about a feed whose link has been replaced ask for the new link, and not for a refresh.
UPDATE alerts a SET detail = 'our link was replaced, and the site has not fetched the new one' FROM feeds f
WHERE f.connection_id = a.seller_id AND f.fetched_at IS NOT NULL AND f.fetch_times = '{}'
    AND a.closed_at IS NULL AND a.kind IN ('sale_unfetched', 'fetch_stopped');
