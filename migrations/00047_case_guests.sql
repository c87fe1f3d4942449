-- +goose Up

-- What a search of the queue looks through: a short row for each stay that has ever been in a case.
-- Triggers keep it the same as the stays, so a guest who is erased there is erased here.
CREATE TABLE case_guests (
    case_id      uuid NOT NULL REFERENCES cases,
    stay_id      uuid NOT NULL REFERENCES stays ON DELETE CASCADE,
    words        text NOT NULL, -- The name and the booking code, in lower case.
    digits       text NOT NULL, -- Of the phone.
    phone_ending text NOT NULL,
    sold_by      text NOT NULL, -- As master.SoldBy gives it.
    check_in     date NOT NULL,
    PRIMARY KEY (case_id, stay_id)
);
CREATE INDEX case_guests_by_stay ON case_guests (stay_id);

CREATE FUNCTION as_case_guest(case_id uuid, s stays) RETURNS case_guests LANGUAGE sql IMMUTABLE AS $$
    SELECT case_id, s.id, lower(s.guest_name || ' ' || s.code),
        regexp_replace(translate(s.guest_phone, '०१२३४५६७८९', '0123456789'), '[^0-9]', '', 'g'), s.phone_ending,
        CASE WHEN s.source = 'direct' AND s.app <> '' THEN 'app:' || s.app ELSE s.source END, s.check_in
$$;

-- +goose StatementBegin
CREATE FUNCTION add_case_guests() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO case_guests SELECT g.* FROM stays s, as_case_guest(NEW.id, s) g WHERE s.id = ANY(NEW.stays) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION follow_case_guest() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE case_guests c SET (words, digits, phone_ending, sold_by, check_in) =
        (SELECT g.words, g.digits, g.phone_ending, g.sold_by, g.check_in FROM as_case_guest(c.case_id, NEW) g)
    WHERE stay_id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER add_case_guests AFTER INSERT OR UPDATE OF stays ON cases FOR EACH ROW EXECUTE FUNCTION add_case_guests();
CREATE TRIGGER follow_case_guest AFTER UPDATE ON stays FOR EACH ROW
    WHEN ((OLD.guest_name, OLD.code, OLD.guest_phone, OLD.phone_ending, OLD.source, OLD.app, OLD.check_in)
        <> (NEW.guest_name, NEW.code, NEW.guest_phone, NEW.phone_ending, NEW.source, NEW.app, NEW.check_in))
    EXECUTE FUNCTION follow_case_guest();

INSERT INTO case_guests
SELECT g.* FROM (SELECT id, unnest(stays) FROM cases UNION SELECT case_id, stay_id FROM walks) m (case_id, stay_id)
JOIN stays s ON s.id = m.stay_id, as_case_guest(m.case_id, s) g;
