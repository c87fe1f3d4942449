-- +goose Up

-- An entry of the ledger says what a sum is for, and who bears it. Its lines say who pays whom.
-- A side is an account's id, 'platform', 'guest' or 'outside'.
ALTER TABLE ledger
    DROP CONSTRAINT ledger_kind_check,
    ADD CONSTRAINT ledger_kind_check CHECK (kind IN ('price_difference', 'transport', 'penalty', 'goodwill', 'refund', 'passed_on', 'unsplit')),
    ADD payee           text NOT NULL DEFAULT 'outside',
    ADD paid_by         text NOT NULL DEFAULT '' CHECK (paid_by IN ('', 'host', 'platform', 'guest')), -- Who had already paid all of it.
    ADD entered_by      text NOT NULL DEFAULT '',
    ADD entered_by_host boolean NOT NULL DEFAULT false, -- So that name is kept from other hosts.
    ADD stay_id         uuid, -- Whose guest it is for.
    ADD nights          datemultirange NOT NULL DEFAULT '{}',
    ADD offer_id        uuid REFERENCES offers, -- The one whose host is its payee.
    ADD corrects        uuid REFERENCES ledger;
CREATE INDEX ledger_refunds ON ledger (stay_id) WHERE kind = 'refund';
CREATE INDEX ledger_by_walk ON ledger (walk_id) WHERE walk_id IS NOT NULL;

ALTER TABLE walks
    ADD price     bigint, -- What was agreed for the new bed, if the ledger has it.
    ADD worth     bigint, -- What the guest's first booking was worth for its nights, in the same currency. Null is unknown.
    ADD bed_total bigint; -- The total of an offer's stay, as the ledger last knew it.
CREATE INDEX walks_unsplit ON walks (case_id) WHERE price IS NOT NULL AND worth IS NULL AND NOT undone;
CREATE INDEX walks_unpriced ON walks (id) WHERE price IS NULL AND offer_id IS NOT NULL AND NOT undone;

-- Somebody's word that the net of some lines has been paid.
CREATE TABLE settlement_payments (
    id               uuid PRIMARY KEY,
    payer            text NOT NULL,
    payee            text NOT NULL,
    amount           bigint NOT NULL CHECK (amount > 0),
    currency         text NOT NULL,
    lines            uuid[] NOT NULL,
    reference        text NOT NULL,
    marked_at        timestamptz NOT NULL DEFAULT nightbook_now(),
    marked_by        text NOT NULL,
    marked_by_host   uuid, -- Their account. Null for the platform's staff.
    unmarked_at      timestamptz,
    unmarked_by      text NOT NULL DEFAULT '',
    unmarked_by_host uuid
);
CREATE INDEX settlement_payments_by_payer ON settlement_payments (payer, id);
CREATE INDEX settlement_payments_by_payee ON settlement_payments (payee, id);

-- Lines are only ever added, and only payment_id changes. A negative one takes back an earlier one.
CREATE TABLE settlement_lines (
    id           uuid PRIMARY KEY,
    entry_id     uuid NOT NULL REFERENCES ledger,
    property_id  uuid NOT NULL, -- The case's.
    payer        text COLLATE "C" NOT NULL,
    payee        text COLLATE "C" NOT NULL,
    stranger     text COLLATE "C" NOT NULL, -- The id of the stay or the bill that tells one guest or outside payee from another. Else empty.
    currency     text COLLATE "C" NOT NULL,
    amount       bigint NOT NULL CHECK (amount <> 0),
    paid_already boolean NOT NULL DEFAULT false, -- It was settled when it was entered.
    payment_id   uuid REFERENCES settlement_payments
);
CREATE INDEX settlement_lines_by_entry ON settlement_lines (entry_id);
CREATE INDEX settlement_lines_by_payer ON settlement_lines (payer, id);
CREATE INDEX settlement_lines_by_payee ON settlement_lines (payee, id);
CREATE INDEX settlement_lines_by_debt ON settlement_lines (least(payer, payee), greatest(payer, payee), stranger, currency, id)
    INCLUDE (payer, payee, amount) WHERE payment_id IS NULL AND NOT paid_already AND payer <> payee;

-- An earlier entry is for the guest of its walk, or of the last walk before it, or else for the later booking.
UPDATE ledger e SET stay_id = coalesce(k.stay_id, c.stays[cardinality(c.stays)]), nights = coalesce(k.nights, c.nights),
    entered_by = coalesce((SELECT actor FROM case_log l WHERE l.case_id = e.case_id AND l.action = 'charged' AND l.id > e.id ORDER BY l.id LIMIT 1), ''),
    offer_id = CASE WHEN e.kind = 'price_difference' THEN o.id END,
    payee = CASE WHEN e.kind = 'refund' THEN 'guest' WHEN e.kind = 'price_difference' AND p.id IS NOT NULL THEN p.account_id::text ELSE 'outside' END
FROM ledger x JOIN cases c ON c.id = x.case_id
    LEFT JOIN LATERAL (
        SELECT * FROM walks WHERE case_id = x.case_id AND id < x.id ORDER BY id IS DISTINCT FROM x.walk_id, id DESC LIMIT 1) k ON true
    LEFT JOIN offers o ON o.id = k.offer_id
    LEFT JOIN properties p ON p.id = o.host_property_id
WHERE x.id = e.id;

UPDATE ledger e SET entered_by_host = true
WHERE entered_by !~ '^(guest|nightbook|(operator|support)( \(.*)?)$' AND NOT EXISTS (SELECT FROM people WHERE name = e.entered_by AND account_id IS NULL);

-- A correction is of its walk's cost, or else of an entry of just its amount, or else of the latest. A host's is of a host's.
UPDATE ledger e SET (corrects, walk_id, offer_id, payee, stay_id, nights) = (
    SELECT id, walk_id, offer_id, payee, stay_id, nights FROM ledger x WHERE (x.case_id, x.kind) = (e.case_id, e.kind) AND x.id < e.id AND x.amount > 0
    ORDER BY (x.walk_id = e.walk_id) IS NOT TRUE, e.by_host AND NOT x.by_host,
        x.amount + coalesce((SELECT sum(amount) FROM ledger y WHERE y.walk_id = x.walk_id AND y.id > x.id AND y.id < e.id), 0) <= 0,
        x.amount <> -e.amount, x.id DESC LIMIT 1)
WHERE e.amount < 0 AND EXISTS (SELECT FROM ledger x WHERE (x.case_id, x.kind) = (e.case_id, e.kind) AND x.id < e.id AND x.amount > 0);

-- Each share becomes a line. Its id begins as its entry's does, which keeps them in order of time.
INSERT INTO settlement_lines (id, entry_id, property_id, payer, payee, stranger, currency, amount)
SELECT (left(e.id::text, 24) || left(md5(e.id::text || share.payer), 12))::uuid, e.id, e.property_id, share.payer, e.payee,
    CASE e.payee WHEN 'guest' THEN coalesce(e.stay_id, e.case_id)::text WHEN 'outside' THEN coalesce(e.walk_id, e.corrects, e.id)::text ELSE '' END,
    e.currency, share.amount
FROM ledger e JOIN properties p ON p.id = e.property_id,
    LATERAL (VALUES (p.account_id::text, e.host_share), ('platform', e.amount - e.host_share)) share (payer, amount)
WHERE share.amount <> 0;

ALTER TABLE stay_facts ADD paid_is_advance boolean NOT NULL DEFAULT false; -- It is too little to be what the whole stay costs.
