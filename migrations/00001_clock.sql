-- +goose Up

-- The one clock behind every expiry, lease and due time, so that daemons need
-- not agree on the time. Tests replace it.
CREATE FUNCTION nightbook_now() RETURNS timestamptz
    LANGUAGE sql STABLE PARALLEL SAFE
    AS 'SELECT statement_timestamp()';
