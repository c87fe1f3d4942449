package ground

// Answer is a person's word on a question, a case or a site's entry.
type Answer string

// The answers.
const (
	IsGuest   Answer = "guest"
	IsBlock   Answer = "block"
	IsEcho    Answer = "echo"      // It also settles that the site echoes.
	SiteOnly  Answer = "site_only" // It closes this site and no other.
	Release   Answer = "release"   // Reopen now what has left the feed.
	Apart     Answer = "apart"     // The nights are a stay of their own, in a range that the site merged.
	Unsure    Answer = "unsure"    // It takes back "a block" or "this site only".
	SameGuest Answer = "same_guest"
	TwoGuests Answer = "two_guests"

	// BookedThere says that an unlabelled entry is the guest's own booking, and not the host's closing of their nights.
	BookedThere Answer = "booked_there"
)
