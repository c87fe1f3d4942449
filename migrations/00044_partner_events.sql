-- +goose Up

ALTER TABLE pushers ADD share_guests boolean NOT NULL DEFAULT false;

-- What a line's event says besides its stay, as it was at that moment: master.eventFacts.
ALTER TABLE history ADD facts jsonb;

-- Walks that somebody has yet to be told of.
UPDATE history h SET facts = (
    SELECT jsonb_build_object('walk', jsonb_strip_nulls(jsonb_build_object(
        'outcome', CASE WHEN k.refund THEN 'refunded' WHEN k.offer_id IS NULL THEN 'outside' ELSE 'rehoused' END,
        'place', CASE WHEN NOT k.refund THEN k.place END, 'refund', CASE WHEN k.refund THEN k.amount END,
        'property', bed.property_id, 'room', bed.room_id, 'stay', bed.id)))
    FROM stays s JOIN walks k ON k.stay_id IN (s.id, s.merged_into) AND k.nights && h.nights
    LEFT JOIN offers o ON o.id = k.offer_id LEFT JOIN stays bed ON bed.id = o.hold_id
    WHERE s.id = h.stay_id ORDER BY k.id < h.id, k.id LIMIT 1) -- Ids are in order of time, and a walk follows its line.
WHERE action = 'walked' AND EXISTS (SELECT FROM cursors c WHERE c.property_id = h.property_id AND c.stream = 'stays' AND c.acked < h.version);

-- The walks that have taken an accepted offer's guest further, as its case last knew them. It used to know only the first step.
ALTER TABLE offers ADD onward uuid[] NOT NULL DEFAULT '{}';
UPDATE offers o SET onward = ARRAY(SELECT id FROM walks WHERE stay_id = o.hold_id AND NOT undone ORDER BY id) WHERE bed = 'moved';
