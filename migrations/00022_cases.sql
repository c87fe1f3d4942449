-- +goose Up

-- A row is a case. A clash is only the condition that it records.
ALTER TABLE clashes RENAME TO cases;
ALTER INDEX clashes_pkey RENAME TO cases_pkey;
ALTER INDEX clashes_by_property RENAME TO cases_by_property;
ALTER INDEX clashes_queue RENAME TO cases_queue;
