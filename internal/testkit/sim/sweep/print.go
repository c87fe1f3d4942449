package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"nightbook/internal/testkit/sim"
)

var worthTracing = []sim.Figure{sim.Hidden, sim.ClosedWithoutCause, sim.WakingQuestions, sim.RefusedAnswers}

// printSeed gives a line to a seed that breaks a promise, opens a false case, or has a figure that is worth tracing.
func printSeed(s sim.Scenario, seed uint64, t sim.Tally) {
	var found []string
	broken := s.Broken(t)
	for i, count := range t {
		f := sim.Figure(i)
		text := fmt.Sprintf("%s: %d", strings.TrimPrefix(f.String(), "… "), count)
		if f.IsFalseCause() {
			text = "false case, " + text
		}
		if slices.Contains(broken, f) {
			found = append(found, "BROKEN "+text)
		} else if count > 0 && (f.IsFalseCause() || slices.Contains(worthTracing, f)) {
			found = append(found, text)
		}
	}
	if len(found) > 0 {
		fmt.Fprintf(os.Stderr, "%s, seed %d: %s\n", s.Name, seed, strings.Join(found, "; "))
	}
}

func printTable(scenarios []sim.Scenario, totals []sim.Tally) {
	row := func(heading any, cell func(i int) any) {
		fmt.Printf("| %s |", heading)
		for i := range scenarios {
			fmt.Printf(" %v |", cell(i))
		}
		fmt.Println()
	}
	rate := func(heading string, of func(*sim.Tally) float64) {
		row(heading, func(i int) any { return fmt.Sprintf("%.2f", of(&totals[i])) })
	}
	row("Figure", func(i int) any { return scenarios[i].Name })
	row("---", func(int) any { return "---:" })
	for f := range totals[0] {
		row(sim.Figure(f), func(i int) any { return totals[i][f] })
	}
	rate("Hidden, per cent of double sales", (*sim.Tally).HiddenPercent)
	rate("False cases and questions that wake somebody, per host-month", func(t *sim.Tally) float64 { return t.PerHostMonth(sim.FalseUrgent, sim.WakingQuestions) })
	rate("… after set-up", (*sim.Tally).WakingPerHostMonth)
	rate("False cases in a review, per host-month", func(t *sim.Tally) float64 { return t.PerHostMonth(sim.FalseInReview) })
}
