-- +goose Up

-- What a case last knew of an accepted offer's two stays, so that it acts on each change once.
ALTER TABLE offers
    ADD COLUMN bed        text NOT NULL DEFAULT 'safe', -- How the new stay stood.
    ADD COLUMN need       text NOT NULL DEFAULT 'whole', -- How much of it the guest's first booking still had.
    ADD COLUMN told_name  text NOT NULL DEFAULT '', -- The first booking's guest, as last passed on.
    ADD COLUMN told_phone text NOT NULL DEFAULT '',
    ADD COLUMN told_party integer NOT NULL DEFAULT 0;
CREATE INDEX offers_by_property ON offers (property_id);
CREATE INDEX walks_by_stay ON walks (stay_id);

-- A host may have cancelled a walked booking only to tidy up, so only an app's cancellation is still followed.
UPDATE offers o SET need = 'none' FROM stays s
WHERE o.state = 'accepted' AND s.id = o.stay_id AND s.state = 'cancelled' AND NOT s.superseded AND NOT EXISTS (
    SELECT FROM history l WHERE l.property_id = s.property_id AND l.stay_id = s.id AND l.action = 'cancelled'
        AND (l.actor = 'seller' OR l.actor LIKE 'seller (%'));

-- For the same reason, nothing is cancelled for an earlier change of dates or an earlier cancelled replacement.
UPDATE offers o SET need = 'none' FROM stays s, walks k
WHERE o.state = 'accepted' AND s.id = o.stay_id AND s.state = 'confirmed'
    AND k.offer_id = o.id AND NOT k.undone AND NOT k.nights && daterange(s.check_in, s.check_out);
UPDATE offers o SET bed = 'unwatched' FROM stays h
WHERE o.state = 'accepted' AND h.id = o.hold_id AND h.state = 'cancelled' AND NOT h.superseded;

-- Earlier corrections are passed on, unless somebody has edited the new stay itself.
UPDATE offers o SET (told_name, told_phone, told_party) = (s.guest_name, s.guest_phone, s.guest_party) FROM stays s
WHERE o.state = 'accepted' AND s.id = CASE WHEN EXISTS (
    SELECT FROM history l WHERE l.property_id = o.host_property_id AND l.stay_id = o.hold_id AND l.action = 'described')
    THEN o.stay_id ELSE o.hold_id END;

-- A host may correct only the costs that are their own.
ALTER TABLE ledger ADD COLUMN by_host boolean NOT NULL DEFAULT false;

-- A walk's cost and its reversal name the walk. Its cost was the first entry after it.
ALTER TABLE ledger ADD COLUMN walk_id uuid REFERENCES walks;
UPDATE ledger e SET walk_id = k.id FROM walks k
WHERE k.amount <> 0 AND e.id = (SELECT id FROM ledger WHERE case_id = k.case_id AND id > k.id ORDER BY id LIMIT 1);

-- The names under which each account's people and tokens act. Staff have no account.
CREATE TEMPORARY VIEW actors (account_id, actor) AS
    SELECT account_id, name FROM people
    UNION SELECT account_id, role || CASE WHEN name = '' THEN '' ELSE ' (' || name || ')' END FROM tokens WHERE role = 'host';

UPDATE ledger e SET by_host = true FROM properties p
WHERE p.id = e.property_id AND (p.account_id, (
    SELECT actor FROM case_log l WHERE l.case_id = e.case_id AND l.action = 'charged' AND l.id > e.id ORDER BY l.id LIMIT 1)) IN (TABLE actors);

-- Neither host of a rescue is shown the other's people.
CREATE TEMPORARY VIEW crossings AS
    SELECT o.*, home.account_id AS home_account, host.account_id AS host_account
    FROM offers o JOIN properties home ON home.id = o.property_id JOIN properties host ON host.id = o.host_property_id
    WHERE home.account_id <> host.account_id;

UPDATE history l SET actor = 'another host' FROM crossings o
WHERE l.property_id = o.host_property_id AND l.stay_id = o.hold_id AND l.action IN ('held', 'booked', 'released', 'cancelled')
    AND l.actor !~ '^(guest|nightbook|(operator|support)( \(.*)?)$'
    AND NOT EXISTS (SELECT FROM actors a WHERE a.actor = l.actor AND coalesce(a.account_id, o.host_account) = o.host_account);

WITH theirs AS (
    UPDATE offers o SET decided_by = 'another host' FROM crossings c
    WHERE c.id = o.id AND o.state = 'declined' AND o.decided_by !~ '^(guest|nightbook|(operator|support)( \(.*)?)$'
        AND NOT EXISTS (SELECT FROM actors a WHERE a.actor = o.decided_by AND coalesce(a.account_id, c.home_account) = c.home_account)
    RETURNING o.id, o.case_id)
UPDATE case_log l SET actor = 'another host' FROM theirs o
WHERE l.case_id = o.case_id AND l.action = 'offer_declined' AND l.about->>'offer' = o.id::text;

DROP VIEW actors, crossings;

-- A guest who never came is no business of the receiving host's.
UPDATE stays h SET guest_name = '', guest_phone = '' FROM offers o
WHERE (h.id = o.hold_id OR h.merged_into = o.hold_id AND h.borrowed) AND o.state = 'undone' AND o.host_property_id <> o.property_id;
