-- +goose Up

-- Causes and details were stored in English, and become a key with arguments, as master/refusal
-- stores them. Each reads in English exactly as it did, and text that no wording matches stays.

CREATE TABLE old_wordings (scope text, key text, english text, names text[], likeness text, pattern text);

INSERT INTO old_wordings (scope, key, english) VALUES
    ('cause', 'network.private_address', 'the link leads to a private network address, which is refused unless the operator lists it in NIGHTBOOK_ALLOW_NETWORKS'),
    ('cause', 'network.demo_only', 'this is the demo, which sends nothing beyond this machine; only its pretend sites can be reached'),
    ('cause', 'network.reply_too_large', 'the site''s reply is too large'),
    ('cause', 'network.too_many_redirects', 'the link redirects too many times'),
    ('cause', 'network.bad_redirect', 'the link redirects to something that is not a web address'),
    ('cause', 'network.reply_corrupt', 'the site''s reply was corrupt'),
    ('cause', 'network.stopped', 'the request was stopped before the site answered'),
    ('cause', 'network.name_not_found', 'the site''s name was not found; check the link for a typing mistake'),
    ('cause', 'network.lookup_failed', 'the site''s name could not be looked up'),
    ('cause', 'network.certificate_expired', 'the site''s security certificate has expired'),
    ('cause', 'network.certificate_misnamed', 'the site''s security certificate is for another name'),
    ('cause', 'network.certificate_untrusted', 'the site''s security certificate is not trusted'),
    ('cause', 'network.timeout', 'the site took too long to answer'),
    ('cause', 'network.refused', 'the site refused the connection'),
    ('cause', 'network.unreachable', 'the site cannot be reached from this server'),
    ('cause', 'network.not_secure', 'the site does not offer a secure connection at that address'),
    ('cause', 'network.reply_cut_off', 'the site''s reply was cut off'),
    ('cause', 'network.broken_off', 'the site broke off the connection'),
    ('cause', 'network.no_reply', 'the site gave no reply that could be read'),
    ('cause', 'network.bad_link', 'the link is not a valid address'),
    ('cause', 'network.slow_down', 'the site asked us to slow down (HTTP {Status})'),
    ('cause', 'network.over_budget', 'too many requests are waiting for this site'),
    ('cause', 'poll.lease_expired', 'the poll outlasted its lease'),
    ('cause', 'poll.link_refused', 'the site refused the link; copy it from the site again (HTTP {Status})'),
    ('cause', 'poll.link_unknown', 'the site no longer knows the link; copy it from the site again (HTTP {Status})'),
    ('cause', 'poll.site_error', 'the site is having trouble of its own (HTTP {Status})'),
    ('cause', 'poll.no_calendar', 'the site did not send a calendar (HTTP {Status})'),
    ('cause', 'poll.too_large', 'the feed is larger than the limit of {Megabytes} MB'),
    ('cause', 'poll.link_undecryptable', 'the stored link cannot be opened: {Detail}'),
    ('cause', 'poll.partly_read', 'some of its entries could not be read'),
    ('cause', 'feed_link.replaced', 'our link was replaced, and the site has not fetched the new one'),
    ('cause', 'ical.empty', 'the answer is empty'),
    ('cause', 'ical.too_large', 'the feed is too large: the limit is {Megabytes} MB'),
    ('cause', 'ical.web_page', 'the answer is a web page, not a calendar'),
    ('cause', 'ical.json', 'the answer is JSON, not a calendar; it is probably an error message from the site'),
    ('cause', 'ical.xml', 'the answer is XML, not a calendar; it is probably an error message from the site'),
    ('cause', 'ical.compressed', 'the answer is a compressed file, not a calendar'),
    ('cause', 'ical.not_calendar', 'the answer is not a calendar: it has no BEGIN:VCALENDAR line'),
    ('cause', 'ical.unparsable', 'the calendar cannot be parsed'),
    ('cause', 'ical.cut_off', 'the feed is cut off at line {Line}: END:VCALENDAR is missing'),
    ('cause', 'ical.too_many_entries', 'the feed has too many entries: it passes the limit of {Most} at line {Line}'),
    ('cause', 'ical.too_many_lines', 'the feed is too large: it passes the limit of {Most} dates, labels and zone rules at line {Line}'),
    ('cause', 'warning.at_line', 'line {Line}: {Warning}'),
    ('cause', 'warning.this_and_future', 'a change to this and all later occurrences is applied to this one only'),
    ('cause', 'warning.cancellation_ignored', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; the cancellation is ignored'),
    ('cause', 'warning.read_separately', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; the event is read as a separate one'),
    ('cause', 'warning.bad_start', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; the event closes nothing'),
    ('cause', 'warning.bad_end', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; only the first night is closed'),
    ('cause', 'warning.bad_occurrence', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; that occurrence closes nothing'),
    ('cause', 'warning.bad_exception', '{Property} {Value} is not a date in a form such as 20270310 or 20270310T150000; that occurrence stays closed'),
    ('cause', 'warning.no_start', 'the event has no DTSTART and closes nothing'),
    ('cause', 'warning.bad_parameters', 'the parameters of {Property} cannot be read, so its time zone may be wrong'),
    ('cause', 'warning.unknown_zone', 'the time zone {Value} is unknown and has no usable VTIMEZONE; the property''s is used'),
    ('cause', 'warning.bad_duration', 'DURATION {Value} is not a length such as P3D; only the first night is closed'),
    ('cause', 'warning.dates_swapped', 'the event ends before it starts; both dates and the nights between are closed'),
    ('cause', 'warning.ends_before_start', 'the event ends before it starts; only the first night is closed'),
    ('cause', 'warning.rule_unreadable', 'the repeat rule cannot be read, so later occurrences may be missing'),
    ('cause', 'warning.rule_too_often', 'the repeat rule repeats by the hour, minute or second, so later occurrences may be missing'),
    ('cause', 'warning.rule_too_costly', 'the repeat rule is too costly to work out, so later occurrences may be missing'),
    ('cause', 'warning.exrule', 'EXRULE is not applied, so the nights it names stay closed'),
    ('cause', 'warning.too_many_dates', 'the feed lists too many dates to work out, so some are not read'),
    ('cause', 'warning.no_begin', '{Property} has no BEGIN:VEVENT of its own; it is read as another event'),
    ('cause', 'warning.before_calendar', 'an event comes before BEGIN:VCALENDAR and is not read'),
    ('cause', 'warning.free_busy', 'free/busy times are not read; use a link that lists events'),
    ('cause', 'warning.stray_end', 'END:VEVENT has no BEGIN:VEVENT, so an event may be missing'),
    ('cause', 'warning.part_unended', 'a part of this event has no END, so its later lines are not read'),
    ('cause', 'warning.end_indented', 'DTEND is indented, which makes it part of the line before'),
    ('cause', 'warning.event_unended', 'the event has no END:VEVENT, so part of it may be missing'),
    ('cause', 'warning.later_version', 'the event is replaced by a later version of its UID at line {Line}'),
    ('cause', 'warning.more', 'further warnings are not listed ({Omitted})'),
    ('cause', 'channex.bad_answer', 'Channex''s answer is not in the form that it documents'),
    ('cause', 'channex.key_refused', 'Channex does not accept the API key (HTTP 401)'),
    ('cause', 'channex.slow_down', 'Channex asked us to slow down (HTTP 429)'),
    ('cause', 'channex.request_refused', 'Channex refused the request (HTTP {Status}): {Detail}'),
    ('cause', 'channex.server_error', 'Channex is having trouble of its own (HTTP {Status})'),
    ('cause', 'channex.list_too_long', 'Channex''s list is longer than {Most} items'),
    ('cause', 'channex.no_receipt', 'Channex answered with neither a task nor a warning'),
    ('cause', 'channex.bookings_first', 'Channex''s bookings could not all be taken in before the counts were due'),
    ('cause', 'channex.values_refused', 'Channex did not take them: {Detail}'),
    ('cause', 'channex.not_mapped', 'the connection''s rooms are not mapped yet'),
    ('booking', 'channex.booking', '{Site} booking {Code}'),
    ('booking', 'channex.booking_unread', '{Site} booking {Code}: {Detail}'),
    ('booking', 'channex.booking_refused', 'booking {Code}: {Cause}'),
    ('cause', 'callback.bad_address', 'the callback is not a valid address'),
    ('cause', 'callback.not_accepted', 'the partner did not accept the webhook (HTTP {Status})'),
    ('cause', 'callback.gone', 'the partner says that its callback is gone (HTTP {Status})'),
    ('cause', 'callback.signature_refused', 'the partner does not accept our signature (HTTP {Status})'),
    ('cause', 'callback.slow_down', 'the partner asked us to slow down (HTTP {Status})'),
    ('cause', 'callback.redirects', 'the callback redirects, and redirects are not followed (HTTP {Status})'),
    ('cause', 'delivery.unsigned', 'the message could not be signed'),
    ('cause', 'delivery.not_accepted', 'the site did not accept the message (HTTP {Status})'),
    ('cause', 'delivery.redirects', 'the link redirects, and redirects are not followed (HTTP {Status})'),
    ('cause', 'delivery.token_refused', 'the site does not accept our token or signature (HTTP {Status})'),
    ('cause', 'delivery.gone', 'the site says that the link is gone (HTTP {Status})'),
    ('cause', 'delivery.undecryptable', 'the stored address cannot be decrypted; add the destination again'),
    ('cause', 'ntfy.bad_topic', 'ntfy has no such topic: a name is 1 to 64 English letters, digits, - and _'),
    ('cause', 'ntfy.out_of_quota', 'the ntfy server takes no more messages from this installation today (HTTP 429)'),
    ('cause', 'mail.no_server', 'this installation has no mail server; its operator must set smtp_url and mail_from'),
    ('cause', 'mail.bad_smtp_url', 'smtp_url is not valid'),
    ('cause', 'mail.bad_address', 'the sender''s or the recipient''s address is not valid'),
    ('cause', 'mail.not_accepted', 'the mail server did not accept the message (SMTP {Status})'),
    ('cause', 'mail.sign_in_refused', 'the mail server refused our connection or password (SMTP {Status})'),
    ('cause', 'mail.no_sign_in_method', 'the mail server offers no way of signing in that we can use'),
    ('cause', 'mail.no_starttls', 'the mail server does not offer STARTTLS, and mail is not sent unencrypted'),
    ('cause', 'alert_detail.nights_differed', '{Nights} nights differed'),
    ('offer', 'alert_detail.room_and_dates', '{Room}, {Dates}'),
    ('history', 'history_detail.from_hold', 'from a hold'),
    ('history', 'history_detail.displaced', 'a stay that could not be refused took its nights'),
    ('history', 'history_detail.connection_removed', 'its connection was removed'),
    ('history', 'history_detail.entry_replaced', 'its entry left the feed, and one like it came'),
    ('history', 'history_detail.site_linked', 'its site was given a link'),
    ('history', 'history_detail.taken_over_by', 'by {Site}'),
    ('history', 'history_detail.no_longer_walked', 'no longer walked'),
    ('reclassified', 'history_detail.reclassified', 'was {Was}, now {Now}'),
    ('history', 'history_detail.was_in_room', 'was in {Room}'),
    ('history', 'history_detail.was_on_dates', 'was {Dates}'),
    ('history', 'history_detail.was_in_room_on_dates', 'was in {Room}, {Dates}'),
    ('history', 'history_detail.set_aside', '{Units} for {Site}'),
    ('history', 'history_detail.allotted_to', 'to {Site}'),
    ('history', 'history_detail.last_units', 'the last {Units} units'),
    ('history', 'history_detail.recalled_from', 'from {Site}'),
    ('history', 'history_detail.was_allotted_to', 'was for {Site}'),
    ('cause', 'mail_network.private_address', 'smtp_url leads to a private network address, which is refused unless the operator lists it in NIGHTBOOK_ALLOW_NETWORKS'),
    ('cause', 'mail_network.stopped', 'the request was stopped before the mail server answered'),
    ('cause', 'mail_network.name_not_found', 'the mail server''s name was not found; check smtp_url for a typing mistake'),
    ('cause', 'mail_network.lookup_failed', 'the mail server''s name could not be looked up'),
    ('cause', 'mail_network.certificate_expired', 'the mail server''s security certificate has expired'),
    ('cause', 'mail_network.certificate_misnamed', 'the mail server''s security certificate is for another name'),
    ('cause', 'mail_network.certificate_untrusted', 'the mail server''s security certificate is not trusted'),
    ('cause', 'mail_network.timeout', 'the mail server took too long to answer'),
    ('cause', 'mail_network.refused', 'the mail server refused the connection'),
    ('cause', 'mail_network.unreachable', 'the mail server cannot be reached from this server'),
    ('cause', 'mail_network.not_secure', 'the mail server does not offer a secure connection at that address'),
    ('cause', 'mail_network.reply_cut_off', 'the mail server''s reply was cut off'),
    ('cause', 'mail_network.broken_off', 'the mail server broke off the connection'),
    ('cause', 'mail_network.no_reply', 'the mail server gave no reply that could be read'),
    ('cause', 'feed_link.missing', 'the connection has no link to read');

UPDATE old_wordings SET
    names = ARRAY(SELECT (regexp_matches(english, '\{(\w+)\}', 'g'))[1]),
    likeness = regexp_replace(english, '\{\w+\}', '%', 'g'),
    pattern = '^' || regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(english,
        '[().]', '\\\&', 'g'),
        '\{(Line|Status|Most|Megabytes|Omitted|Nights|Units)\}', '(\\d+)', 'g'),
        '\{Dates\}', '(\\d{4}-\\d\\d-\\d\\d to \\d{4}-\\d\\d-\\d\\d)', 'g'),
        '\{Property\}', '(\\S+)', 'g'),
        '\{[A-Za-z]+\}', '(.*)', 'g') || '$';

-- +goose StatementBegin
CREATE FUNCTION keyed(said text, among text) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
    wording old_wordings;
    parts text[];
BEGIN
    FOR wording IN SELECT * FROM old_wordings WHERE scope = among AND said LIKE likeness ORDER BY length(likeness) DESC LOOP
        parts := regexp_match(said, wording.pattern);
        CONTINUE WHEN parts IS NULL;
        RETURN jsonb_strip_nulls(jsonb_build_object('key', wording.key, 'args', (
            SELECT jsonb_object_agg(name, CASE name
                WHEN 'Dates' THEN jsonb_build_object('from', left(part, 10), 'to', right(part, 10))
                WHEN 'Warning' THEN coalesce(keyed(part, 'cause'), to_jsonb(part))
                WHEN 'Cause' THEN coalesce(keyed(part, 'cause'), to_jsonb(part))
                ELSE to_jsonb(part) END)
            FROM unnest(wording.names, parts) AS args (name, part) WHERE name IS NOT NULL)));
    END LOOP;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- Other text that begins like JSON is wrapped, so that it is never taken for a key.
CREATE FUNCTION rekeyed(said text, among text) RETURNS text LANGUAGE sql
RETURN coalesce(keyed(said, among)::text, CASE WHEN said LIKE '{%'
    THEN jsonb_build_object('key', 'verbatim', 'args', jsonb_build_object('Text', said))::text ELSE said END);

UPDATE connections SET last_error = rekeyed(last_error, 'cause') WHERE last_error <> '';
UPDATE streams SET last_error = rekeyed(last_error, 'cause') WHERE last_error <> '';
UPDATE destinations SET last_error = rekeyed(last_error, 'cause') WHERE last_error <> '';
UPDATE pushers SET paused = rekeyed(paused, 'cause') WHERE paused <> '';
UPDATE redos SET refusal = rekeyed(refusal, 'cause') WHERE refusal <> '';
UPDATE feeds SET warnings = ARRAY(SELECT rekeyed(said, 'cause') FROM unnest(warnings) WITH ORDINALITY AS w (said, i) ORDER BY i)
WHERE warnings <> '{}';

UPDATE alerts SET detail = rekeyed(detail, CASE
    WHEN kind IN ('unmapped_booking', 'hub_booking_left') THEN 'booking'
    WHEN kind LIKE 'offer\_%' THEN 'offer'
    WHEN kind NOT LIKE 'rescue\_%' AND kind NOT IN ('calendar_broken', 'hub_problem') THEN 'cause' END)
WHERE detail <> '';

UPDATE history SET detail = rekeyed(detail, action) WHERE action = 'reclassified';
UPDATE history SET detail = rekeyed(detail, 'history')
WHERE detail <> '' AND (action IN ('booked', 'displaced', 'adopted', 'moved', 'set_aside', 'allotted') OR action LIKE 'allotment.%');
-- A block's note and a festival's name are a person's own words.
UPDATE history SET detail = rekeyed(detail, NULL) WHERE detail LIKE '{%' AND action IN ('blocked', 'festival.begun', 'festival.ended');

DROP FUNCTION rekeyed;
DROP FUNCTION keyed;
DROP TABLE old_wordings;
