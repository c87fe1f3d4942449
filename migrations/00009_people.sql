-- +goose Up

CREATE TABLE people (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    email      text NOT NULL UNIQUE, -- In lower case.
    role       text NOT NULL CHECK (role IN ('operator', 'support', 'host')),
    account_id uuid REFERENCES accounts,
    language   text NOT NULL, -- Empty follows the browser.
    password   text, -- An argon2id hash. NULL until they take up their invitation.
    let_in_by  uuid REFERENCES people ON DELETE SET NULL, -- Who made the link that they have yet to use.
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    CHECK ((role = 'host') = (account_id IS NOT NULL))
);
CREATE INDEX people_by_account ON people (account_id);
CREATE INDEX people_let_in ON people (let_in_by) WHERE let_in_by IS NOT NULL;

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    person_id  uuid NOT NULL REFERENCES people ON DELETE CASCADE,
    device     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    seen_at    timestamptz NOT NULL DEFAULT nightbook_now()
);
CREATE INDEX sessions_by_person ON sessions (person_id);

-- A link lets its holder choose a person's password or, with no person, set up.
CREATE TABLE links (
    hash       bytea PRIMARY KEY,
    person_id  uuid REFERENCES people ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX links_by_person ON links (person_id);

-- Who is waiting for a link by mail. The link is made as the mail is sent.
CREATE TABLE link_mail (
    person_id  uuid PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    language   text NOT NULL, -- Of the page that asked.
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    not_before timestamptz NOT NULL DEFAULT '-infinity'
);

-- Token buckets that all daemons share. One without a row is full.
CREATE TABLE throttles (
    key     bytea PRIMARY KEY, -- A keyed hash, since people type passwords into the wrong box.
    full_at timestamptz NOT NULL
);
