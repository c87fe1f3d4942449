-- +goose Up

-- What a night has left is defined in master/units_left.go.
DROP VIEW unsold_nights;
