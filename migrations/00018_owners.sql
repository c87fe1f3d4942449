-- +goose Up

-- One of the account's hosts, or an operator whose own properties it holds.
ALTER TABLE accounts ADD COLUMN owner_id uuid REFERENCES people ON DELETE SET NULL;
CREATE INDEX accounts_by_owner ON accounts (owner_id) WHERE owner_id IS NOT NULL;

-- Setting up made the first operator and the default account together, with one name.
UPDATE accounts a SET owner_id = (
    SELECT p.id FROM people p
    WHERE p.role = 'operator' AND (p.name = a.name OR a.created_at - p.created_at BETWEEN '0' AND '1 second')
    ORDER BY p.created_at, p.id LIMIT 1)
WHERE is_default;

-- Only a host or an operator can invite, so the first host was not let in by another. An invitation
-- that nobody took up may be a slip, and somebody older than the account was moved into it.
UPDATE accounts a SET owner_id = (
    SELECT p.id FROM people p WHERE p.account_id = a.id
    ORDER BY p.password IS NULL, p.created_at < a.created_at, p.created_at, p.id LIMIT 1)
WHERE owner_id IS NULL;

-- maker_id is the person that it ends with, even if they made it by way of tokens. maker_name is
-- that person or a command, and is empty if the maker is unknown. maker_token is the token used, if any.
ALTER TABLE tokens
    ADD COLUMN maker_id    uuid REFERENCES people,
    ADD COLUMN maker_name  text NOT NULL DEFAULT '',
    ADD COLUMN maker_token text NOT NULL DEFAULT '';
CREATE INDEX tokens_by_maker ON tokens (maker_id) WHERE maker_id IS NOT NULL;

ALTER TABLE destinations
    ADD COLUMN maker_id    uuid REFERENCES people ON DELETE SET NULL,
    ADD COLUMN maker_name  text NOT NULL DEFAULT '',
    ADD COLUMN maker_token text NOT NULL DEFAULT '';

ALTER TABLE people ADD COLUMN inviter_unknown boolean NOT NULL DEFAULT false;
UPDATE people SET inviter_unknown = true WHERE password IS NULL AND let_in_by IS NULL;

-- An app that has sold something had a token, so with none left it has been revoked.
UPDATE pushers SET paused = 'every token of this app has been revoked'
FROM partners a
WHERE a.connection_id = pushers.connection_id AND a.app IS NOT NULL
    AND NOT EXISTS (SELECT FROM tokens WHERE role = 'seller' AND coalesce(nullif(name, ''), id::text) = a.app)
    AND (a.app IN (SELECT app FROM stays) OR 'app:' || a.app IN (SELECT caller FROM idempotency_keys));

ALTER TABLE destinations
    ADD COLUMN stopped_at  timestamptz, -- Nothing is queued for it until somebody sends a test.
    ADD COLUMN held_until  timestamptz NOT NULL DEFAULT '-infinity', -- Until then only an urgent message is sent.
    ADD COLUMN last_detail text NOT NULL DEFAULT ''; -- The mail library's own words, for operators.

-- An ntfy server counts messages by the sender's address, so all its topics share one count.
CREATE TABLE ntfy_servers (
    host    text PRIMARY KEY,
    day     date NOT NULL, -- In UTC.
    sent    integer NOT NULL DEFAULT 0, -- On that day.
    limited boolean NOT NULL -- It is known to have a daily limit.
);
