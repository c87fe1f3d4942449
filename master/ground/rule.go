// Package ground names the reasons for which a night may open, two stays become
// one, or a case be kept from opening. A guess is none of them: it may only close
// a night or ask a question.
package ground

import "slices"

// Kind is what a rule rests on.
type Kind string

// The four grounds.
const (
	Label   Kind = "label"   // The site's own label or code.
	Absence Kind = "absence" // Absence from whole polls, for the wait.
	Given   Kind = "gift"    // A whole run that we gave that site.
	Person  Kind = "word"    // A person's word.
)

// Rule is the stored name of what decided. It is put into words on display.
type Rule string

// The rules that rest on a site's label or code.
const (
	Cancelled    Rule = "cancelled" // The seller cancelled it in so many words.
	Redated      Rule = "redated"   // The seller reported the whole stay, with other dates.
	Replaced     Rule = "replaced"  // Another of the site's entries has the nights.
	SameCode     Rule = "same_code"
	Downloaded   Rule = "downloaded" // The site's own file of reservations lists it.
	SameEntry    Rule = "same_entry" // A kept stay's UID is in the first read of its site.
	SameBlock    Rule = "same_block" // A kept block's dates are labelled a block again.
	MovingWindow Rule = "moving_window"
	MovingNotice Rule = "moving_notice"
	LinkedBlock  Rule = "linked_block"
)

// The rules that rest on absence.
const (
	Absent     Rule = "absent"
	LongAbsent Rule = "long_absent"
)

// Echo is the rule that rests on what we gave.
const Echo Rule = "echo"

// The rules that rest on a person's word.
const (
	SaidFree      Rule = "said_free"
	SaidEcho      Rule = "said_echo"
	SaidSiteOnly  Rule = "said_site_only"
	SaidSameGuest Rule = "said_same_guest"
	SaidWindow    Rule = "said_window"
	SaidNotice    Rule = "said_notice"
	SaidLinked    Rule = "said_linked"
	IgnoredBlock  Rule = "ignored_block"
	NamedSite     Rule = "named_site" // A spreadsheet or a host said which site sold the stay.
	HubCarries    Rule = "hub_carries"
	Disconnected  Rule = "disconnected"

	SaidNotStaying Rule = "said_not_staying" // The guest did not come, or has left.
	// SaidUnreachable opens no night. It only lets a case close.
	SaidUnreachable Rule = "said_unreachable"
)

// Rules lists the rules of each ground.
var Rules = map[Kind][]Rule{
	Label:   {Cancelled, Redated, Replaced, SameCode, Downloaded, SameEntry, SameBlock, MovingWindow, MovingNotice, LinkedBlock},
	Absence: {Absent, LongAbsent},
	Given:   {Echo},
	Person: {
		SaidFree, SaidEcho, SaidSiteOnly, SaidSameGuest, SaidWindow, SaidNotice, SaidLinked, IgnoredBlock, NamedSite, HubCarries,
		Disconnected, SaidNotStaying, SaidUnreachable,
	},
}

// Kind returns the rule's ground. It is empty for anything that is not a rule.
func (r Rule) Kind() Kind {
	for kind, rules := range Rules {
		if slices.Contains(rules, r) {
			return kind
		}
	}
	return ""
}
