package master

import "context"

// Places returns those of the rooms that are within the scope, and their properties.
func Places(ctx context.Context, q Querier, scope Scope, ids []RoomID) ([]Property, []Room, error) {
	properties, err := collect(ctx, q, scanProperty, `
		SELECT `+propertyColumns+` FROM properties p WHERE `+inScope+` AND p.id IN (SELECT property_id FROM rooms WHERE id = ANY($3))`,
		scope.Account, scope.Property, ids)
	if err != nil {
		return nil, nil, err
	}
	rooms, err := collect(ctx, q, scanRoom, `
		SELECT `+roomColumns+` FROM rooms r JOIN properties p ON p.id = r.property_id WHERE `+inScope+` AND r.id = ANY($3) AND r.deleted_in IS NULL`,
		scope.Account, scope.Property, ids)
	return properties, rooms, err
}
