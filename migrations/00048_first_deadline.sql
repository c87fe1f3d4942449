-- +goose Up

-- The deadline that nightbook gave a case, kept from when it passed or a person moved it. Until then it is due_at.
ALTER TABLE cases ADD first_due_at timestamptz;

-- One that was moved before now is what the present rules give, or when the case first became overdue if that is sooner.
UPDATE cases c SET first_due_at = least(
    (SELECT min(at) FROM case_log WHERE case_id = c.id AND action = 'escalated'),
    c.opened_at + CASE WHEN ahead <= '24 hours' THEN within_day WHEN ahead <= '168 hours' THEN within_week ELSE otherwise END,
    CASE WHEN ahead > '168 hours' THEN arrival - interval '168 hours' + within_week END,
    CASE WHEN ahead > '24 hours' THEN arrival - interval '24 hours' + within_day END)
FROM deadlines, cases x JOIN properties p ON p.id = x.property_id,
    LATERAL (SELECT lower(x.nights)::timestamp AT TIME ZONE p.timezone AS arrival) a, LATERAL (SELECT arrival - x.opened_at AS ahead) b
WHERE x.id = c.id AND c.due_fixed AND c.review_id IS NULL;
