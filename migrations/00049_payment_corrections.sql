-- +goose Up

-- It only mends a mistake, and no money moved. So it settles no case's refund.
ALTER TABLE payments ADD correction boolean NOT NULL DEFAULT false;
