package importer

// Change is a download's word that a stay which is here has other dates or another room, or is
// cancelled. It opens nights, so it is applied only with an [Approval].
type Change struct {
	Remark

	// Key stands for the stay as it is and as it would be, so that an approval covers nothing else.
	Key     string
	Applied bool // In a dry run, that it would be.
}

// Approval says which changes to apply. The zero value is none.
type Approval struct {
	All  bool
	Keys []string // Of the changes that a person has been shown.
}
