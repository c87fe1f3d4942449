-- +goose Up

CREATE TABLE accounts (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    is_default boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    leaving_at timestamptz,
    left_at    timestamptz
);
CREATE UNIQUE INDEX accounts_one_default ON accounts (is_default) WHERE is_default;
-- An import knows accounts and properties by name.
CREATE INDEX accounts_by_name ON accounts (lower(regexp_replace(btrim(name), '\s+', ' ', 'g')));

CREATE TABLE properties (
    id            uuid PRIMARY KEY,
    account_id    uuid NOT NULL REFERENCES accounts,
    name          text NOT NULL,
    timezone      text NOT NULL,
    currency      text NOT NULL,
    town          text NOT NULL,
    phone         text NOT NULL,
    latitude      double precision,
    longitude     double precision,
    takes_rescues boolean NOT NULL,
    refuse_unchecked boolean NOT NULL DEFAULT false,
    -- Raised by every write to the property's calendar, under this row's lock.
    version       bigint NOT NULL DEFAULT 0,
    -- The version at which its details or a room last changed, or a stay was merged or
    -- put in another room than was sold. Other writes only take and free nights.
    rearranged_in bigint NOT NULL DEFAULT 0,
    -- Night rows exist from first_night up to, but not including, horizon.
    first_night   date NOT NULL,
    horizon       date NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT nightbook_now(),
    retired       boolean NOT NULL DEFAULT false, -- Its host has left, and every night is closed.
    deleted_at    timestamptz,
    CHECK ((latitude IS NULL) = (longitude IS NULL))
) WITH (fillfactor = 70);
CREATE INDEX properties_by_account ON properties (account_id, id);
CREATE INDEX properties_by_name ON properties (lower(regexp_replace(btrim(name), '\s+', ' ', 'g')));
CREATE INDEX properties_by_town ON properties (lower(town));
CREATE INDEX properties_by_place ON properties (latitude, longitude);

CREATE TABLE rooms (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL REFERENCES properties,
    name        text NOT NULL,
    price       bigint NOT NULL CHECK (price >= 0),
    sleeps      integer NOT NULL CHECK (sleeps > 0),
    units       integer NOT NULL CHECK (units > 0),
    grade       integer NOT NULL CHECK (grade BETWEEN 1 AND 5),
    min_stay    integer NOT NULL CHECK (min_stay > 0),
    features    text[] NOT NULL,
    contains    uuid[] NOT NULL,
    -- The rooms whose nights a stay here takes: contains, flattened, or the room itself.
    parts       uuid[] NOT NULL,
    deleted_in  bigint, -- The property's version when the room was deleted.
    UNIQUE (property_id, id)
);

-- Counts are kept on rooms that contain no other.
CREATE TABLE nights (
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    price       bigint NOT NULL CHECK (price >= 0),
    -- The property's version when what is for sale last changed, and when the
    -- price, minimum stay or closed flag did.
    version      bigint NOT NULL,
    rate_version bigint NOT NULL,
    night       date NOT NULL,
    units       integer NOT NULL,
    booked      integer NOT NULL DEFAULT 0, -- Guests with a bed.
    held        integer NOT NULL DEFAULT 0,
    overflow    integer NOT NULL DEFAULT 0, -- Guests whom a site sold a bed that is not there.
    blocked     integer NOT NULL DEFAULT 0, -- May exceed what is left: a block is no guest.
    guarded     integer NOT NULL DEFAULT 0, -- Kept from direct sale: set aside, or under a fading echo.
    allotted    integer NOT NULL DEFAULT 0, -- Kept from direct sale by an allotment.
    min_stay    integer NOT NULL CHECK (min_stay > 0),
    closed      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (room_id, night),
    CONSTRAINT never_sold_twice CHECK (booked + held <= units),
    CONSTRAINT overflow_only_when_full CHECK (overflow = 0 OR booked = units),
    CONSTRAINT counts_not_negative CHECK (least(booked, held, overflow, blocked, guarded, allotted) >= 0)
) WITH (fillfactor = 85);
CREATE INDEX nights_in_overflow ON nights (property_id, night) WHERE overflow > 0;

CREATE TABLE stays (
    id           uuid PRIMARY KEY,
    property_id  uuid NOT NULL,
    room_id      uuid NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('booking', 'block', 'unknown')),
    state        text NOT NULL CHECK (state IN ('held', 'confirmed', 'cancelled', 'released', 'lapsed', 'displaced')),
    check_in     date NOT NULL,
    check_out    date NOT NULL,
    -- What the stay takes while held or confirmed. For a stay from a feed this
    -- can differ from its dates.
    nights       datemultirange NOT NULL,
    walked       datemultirange NOT NULL, -- Nights on which the guest sleeps elsewhere.
    units        integer NOT NULL CHECK (units > 0),
    prices       bigint[], -- Of one unit, a night each from check_in; null if we did not price it.
    expires_at   timestamptz, -- Set on whatever began as a hold.
    guest_name   text NOT NULL,
    guest_phone  text NOT NULL,
    guest_party  integer NOT NULL,
    note         text NOT NULL,
    source       text NOT NULL, -- 'direct', or the site that sold it.
    seller_id    uuid,
    seller_ref   text NOT NULL,
    sold_room_id uuid, -- The room that the seller sold, wherever the guest was moved.
    code         text NOT NULL,
    link         text NOT NULL,
    summary      text NOT NULL,
    app          text NOT NULL, -- The booking app that made a direct stay.
    reference    text NOT NULL,
    shopper      text NOT NULL,
    merged_into  uuid REFERENCES stays,
    borrowed     boolean NOT NULL DEFAULT false, -- The guest's details came from a stay that it was merged with.
    created_at   timestamptz NOT NULL,
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id),
    CHECK (check_in < check_out),
    CHECK (state <> 'held' OR expires_at IS NOT NULL)
);
CREATE INDEX stays_by_property ON stays (property_id, id);
CREATE INDEX stays_live ON stays (room_id, upper(nights)) WHERE state IN ('held', 'confirmed');
CREATE INDEX stays_held ON stays (property_id, expires_at) WHERE state = 'held';
CREATE INDEX stays_held_by_shopper ON stays (app, shopper) WHERE state = 'held' AND shopper <> '';
CREATE UNIQUE INDEX stays_by_seller ON stays (seller_id, seller_ref) WHERE seller_id IS NOT NULL;
CREATE INDEX stays_by_app ON stays (app, id) WHERE app <> '';
CREATE INDEX stays_merged ON stays (merged_into) WHERE merged_into IS NOT NULL;

-- Nights that a seller shows closed only because we told it to, as far as we know.
CREATE TABLE guards (
    seller_id   uuid NOT NULL,
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    source      text NOT NULL,
    nights      datemultirange NOT NULL,
    PRIMARY KEY (property_id, seller_id),
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id)
);

-- Units that only one seller may sell.
CREATE TABLE reserves (
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    seller_id   uuid NOT NULL,
    source      text NOT NULL,
    units       integer NOT NULL CHECK (units > 0),
    PRIMARY KEY (property_id, room_id, seller_id),
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id)
);

-- A clash is its own rescue case.
CREATE TABLE clashes (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL,
    room_id     uuid NOT NULL,
    nights      datemultirange NOT NULL,
    stays       uuid[] NOT NULL, -- Earliest first.
    certainty   text NOT NULL CHECK (certainty IN ('confirmed', 'suspected')),
    review_id   uuid, -- The seller whose review it belongs to, if it should wake nobody.
    opened_at   timestamptz NOT NULL,
    due_at      timestamptz NOT NULL,
    touched_at  timestamptz, -- Once set, only a person closes the case.
    ended       boolean NOT NULL DEFAULT false, -- There are beds enough again, but the case is still open.
    revision    integer NOT NULL DEFAULT 1,
    owner       text NOT NULL DEFAULT '',
    owner_name  text NOT NULL DEFAULT '',
    at_door     boolean NOT NULL DEFAULT false,
    due_fixed   boolean NOT NULL DEFAULT false, -- A person has set due_at.
    escalated   boolean NOT NULL DEFAULT false,
    closed_at   timestamptz,
    outcome     text NOT NULL DEFAULT '',
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id)
);
CREATE INDEX clashes_by_property ON clashes (property_id, closed_at);
CREATE INDEX clashes_queue ON clashes (due_at) WHERE closed_at IS NULL;

-- How long a new case may take, by how soon the guest arrives.
CREATE TABLE deadlines (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    within_day  interval NOT NULL,
    within_week interval NOT NULL,
    otherwise   interval NOT NULL
);
INSERT INTO deadlines VALUES (true, '30 minutes', '2 hours', '24 hours');

CREATE TABLE history (
    id          uuid PRIMARY KEY,
    property_id uuid NOT NULL,
    room_id     uuid,
    stay_id     uuid,
    nights      datemultirange NOT NULL,
    action      text NOT NULL,
    actor       text NOT NULL,
    detail      text NOT NULL,
    at          timestamptz NOT NULL,
    version     bigint NOT NULL -- The property's.
);
CREATE INDEX history_by_property ON history (property_id, id);
CREATE INDEX history_by_version ON history (property_id, version) WHERE stay_id IS NOT NULL;

CREATE TABLE alerts (
    id          uuid PRIMARY KEY,
    property_id uuid, -- Null if it concerns the whole installation.
    kind        text NOT NULL,
    subject     text NOT NULL,
    detail      text NOT NULL,
    room_id     uuid,
    stay_id     uuid,
    seller_id   uuid,
    source      text NOT NULL,
    nights      datemultirange NOT NULL,
    opened_at   timestamptz NOT NULL,
    closed_at   timestamptz
);
CREATE INDEX alerts_by_property ON alerts (property_id, closed_at);
CREATE UNIQUE INDEX alerts_one_per_problem ON alerts (seller_id, kind, stay_id, subject, property_id)
    NULLS NOT DISTINCT WHERE closed_at IS NULL;
-- Finds closed alerts too, so that a dismissed one is not raised again.
CREATE INDEX alerts_by_seller ON alerts (seller_id, kind, subject);
