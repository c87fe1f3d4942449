package terms

// Waiver is which restrictions a host has set aside for one stay.
type Waiver int

// The waivers, each of which includes those before it.
const (
	WaiveNothing Waiver = iota
	WaiveMinStay
	WaiveAll
)
