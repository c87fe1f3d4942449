package demo

import (
	"fmt"
	"math/rand/v2"

	"nightbook/master"
)

// The two lengths have no common factor, so that every pair is used before a name comes again.
var (
	givenNames = []string{
		"Ananya", "Rohan", "Farah", "Kabir", "Ishita", "Tenzin", "Neha", "Arjun", "Leela", "Imran", "Simran", "Dev", "Maria",
		"Pooja", "Aditya", "Zubin", "Tara", "Manav", "Gauri",
	}
	surnames = []string{"Kulkarni", "Sethi", "Qureshi", "Menon", "Bose", "Gill", "D'Souza", "Iyer", "Malhotra", "Joshi", "Varma", "Reddy", "Dutta"}
)

// phone returns a number that nobody can have: none in India begins with a zero.
func phone(n int) string { return fmt.Sprintf("+91 00000 %05d", n) }

// nextGuest invents somebody.
func (d *Demo) nextGuest() master.Guest {
	n := int(d.guests.Add(1))
	return master.Guest{Name: givenNames[n%len(givenNames)] + " " + surnames[n%len(surnames)], Phone: phone(1000 + n), Party: 2}
}

// monthOfStays makes up a month of stays, the same each time. The first week is left
// free, but for one guest who leaves by tomorrow, so that a rescue has options.
func monthOfStays(r room, seed uint64) []stay {
	dice := rand.New(rand.NewPCG(seed, 0))
	sellers := append(sites{nil}, r.on...)
	var stays []stay
	for from := -1 - dice.IntN(2); from < 30; from = max(7, from+4+dice.IntN(8)) {
		stays = append(stays, stay{from: from, to: from + 2, site: sellers[dice.IntN(len(sellers))]})
	}
	return stays
}
