package importer

import (
	"slices"
	"strings"
	"unicode"
)

const courtesyTitles = "mr mrs ms miss dr shri sri smt ji श्री श्रीमती जी"

// mayBeOnePerson reports whether one name is the other or a part of it, as "Asha" and "Mrs A. Rao"
// are of "Rao, Asha". A family takes several rooms on the same dates, so one word in common is too little.
func mayBeOnePerson(a, b string) bool {
	x, y := nameWords(a), nameWords(b)
	sharesWord := slices.ContainsFunc(x, func(word string) bool { return slices.Contains(y, word) })
	return sharesWord && (allAmong(x, y) || allAmong(y, x))
}

func nameWords(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark) })
	return slices.DeleteFunc(words, func(word string) bool { return among(courtesyTitles, word) })
}

// allAmong reports whether each word is one of the others, or its initial.
func allAmong(words, others []string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(others, func(other string) bool { return word == other || word == string([]rune(other)[0]) }) {
			return false
		}
	}
	return true
}
