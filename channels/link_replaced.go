package channels

import "nightbook/master/refusal"

// LinkReplaced is why a site is not fetching our feed, from when its link is replaced until
// it fetches the new one. It is a [HealthReport]'s error, and the detail of the alerts about that feed.
var LinkReplaced = refusal.NewMessage("feed_link.replaced")

// LinkReplacedSQL says that of a row f of feeds. The times of fetches are those of the present link.
const LinkReplacedSQL = `(f.fetched_at IS NOT NULL AND f.fetch_times = '{}')`
