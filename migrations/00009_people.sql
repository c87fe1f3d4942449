-- +goose Up

CREATE TABLE people (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    email      text NOT NULL UNIQUE, -- In lower case.
    role       text NOT NULL CHECK (role IN ('operator', 'support', 'host')),
    account_id uuid REFERENCES accounts,
    language   text NOT NULL, -- Empty follows the browser.
    password   text, -- An argon2id hash. NULL until they take up their invitation.
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    CHECK ((role = 'host') = (account_id IS NOT NULL))
);
CREATE INDEX people_by_account ON people (account_id);

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    person_id  uuid NOT NULL REFERENCES people ON DELETE CASCADE,
    device     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    seen_at    timestamptz NOT NULL DEFAULT nightbook_now()
);
CREATE INDEX sessions_by_person ON sessions (person_id);
