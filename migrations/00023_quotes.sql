-- +goose Up

-- A stay's price, as a terms.Quote. Null if nobody has told us.
ALTER TABLE stays ADD quote jsonb;
UPDATE stays s SET quote = (
    SELECT jsonb_build_object('units', s.units, 'total', total, 'prices', to_jsonb(s.prices),
        'lines', jsonb_build_array(jsonb_build_object('kind', 'nights', 'count', cardinality(s.prices), 'amount', total)))
    FROM (SELECT coalesce(sum(price), 0) * s.units AS total FROM unnest(s.prices) price) t)
WHERE prices IS NOT NULL;
ALTER TABLE stays DROP prices;

ALTER TABLE stays
    ADD guest_email text NOT NULL DEFAULT '',
    ADD group_id    uuid; -- Shared by the stays of one party, which have one balance.
CREATE INDEX stays_by_group ON stays (group_id) WHERE group_id IS NOT NULL;
