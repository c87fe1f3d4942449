package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"nightbook/internal/importer"
)

// importAnswers are the flags that answer an import's questions. Each may be repeated.
type importAnswers struct {
	Room    []string `sep:"none" placeholder:"TITLE=ROOM" help:"The room that a listing in a site's download is, or \"none\". Repeat it for a listing of several rooms. It is remembered. Write SITE:TITLE or PROPERTY/ROOM if need be."`
	Status  []string `sep:"none" placeholder:"WORD=coming|cancelled" help:"What a status that nightbook does not know means."`
	DatesIn []string `sep:"none" placeholder:"FILE=day-first|month-first" help:"The same as --dates, for one file."`
	Stay    []string `sep:"none" placeholder:"FILE:ROW=IN/OUT" help:"Which dates a row means, if its day and month may have been changed over."`
	Year    []string `sep:"none" placeholder:"FILE=next|past" help:"Whether a file's long-past stays belong a year later."`
}

func answerFlag(kind importer.QuestionKind) string {
	if kind == importer.AsksDates {
		return "--dates-in"
	}
	return "--" + string(kind)
}

// Validate is called by the parser, so that a malformed answer is a bad argument.
func (cmd *importCommand) Validate() error {
	_, err := cmd.answers()
	return err
}

func (a importAnswers) answers() (importer.Answers, error) {
	answers := importer.Answers{}
	for kind, flags := range map[importer.QuestionKind][]string{
		importer.AsksRoom: a.Room, importer.AsksStatus: a.Status, importer.AsksDates: a.DatesIn, importer.AsksStay: a.Stay, importer.AsksYear: a.Year,
	} {
		for _, flag := range flags {
			i := strings.LastIndex(flag, "=")
			if i <= 0 || i == len(flag)-1 {
				return nil, fmt.Errorf("%s: %q needs a subject, an equals sign and an answer", answerFlag(kind), flag)
			}
			answers.Add(importer.AnswerKey(kind, flag[:i]), flag[i+1:])
		}
	}
	return answers, nil
}

// roomsPrinted is the most rooms that are listed as answers.
const roomsPrinted = 20

type questionJSON struct {
	Flag    string   `json:"flag"`
	Subject string   `json:"subject"`
	Answers []string `json:"answers"`
	File    string   `json:"file"`
	Rows    []int    `json:"rows"`
	Message string   `json:"message"`
}

// ask prints each open question with the flags that would answer it, and returns the command's error.
func (cmd *importCommand) ask(c console, open *importer.Questions) error {
	var words strings.Builder
	var questions []questionJSON
	for _, q := range open.List {
		asked := questionJSON{answerFlag(q.Kind), q.Subject, answersTo(q, open.Rooms), q.File, q.Rows, inWords(q)}
		howMany := "one"
		if q.Kind == importer.AsksRoom {
			howMany = "one or more"
		}
		fmt.Fprintf(&words, "%s, %s: %s Add %s of:\n", q.File, rowsInWords(q.Rows), asked.Message, howMany)
		for i, answer := range asked.Answers {
			if i < roomsPrinted || i == len(asked.Answers)-1 {
				fmt.Fprintf(&words, "  %s %s\n", asked.Flag, shellQuoted(q.Subject+"="+answer))
			} else if i == roomsPrinted {
				fmt.Fprintln(&words, "  (or any other PROPERTY/ROOM)")
			}
		}
		questions = append(questions, asked)
	}
	err := errors.New("nothing was imported; run it again with an answer to each question")
	if open.List[0].Kind == importer.AsksDates {
		err = fmt.Errorf("%w; for the dates of all the files, add --dates day-first or --dates month-first", err)
	}
	return errors.Join(cmd.print(c, struct {
		Questions []questionJSON `json:"questions"`
	}{questions}, words.String()), err)
}

func answersTo(q importer.Question, rooms []importer.Choice) (answers []string) {
	choices := q.Choices
	if q.Kind == importer.AsksRoom {
		choices = slices.Concat(choices, rooms, []importer.Choice{{Value: importer.NoRoom}})
	}
	for _, c := range choices {
		if !slices.Contains(answers, c.Value) {
			answers = append(answers, c.Value)
		}
	}
	return answers
}

func inWords(q importer.Question) string {
	switch q.Kind {
	case importer.AsksDates:
		return fmt.Sprintf("%s could be %s or %s.", q.Cell, q.Choices[0].Dates.From, q.Choices[1].Dates.From)
	case importer.AsksStay:
		asRead := q.Choices[len(q.Choices)-1].Dates
		return fmt.Sprintf("The stay reads as %s, %d nights, but its day and month may have been changed over.", asRead, asRead.Len())
	case importer.AsksYear:
		return fmt.Sprintf("A stay from %s is long past, but a spreadsheet may have given it the wrong year.", q.Choices[1].Dates.From)
	case importer.AsksStatus:
		return fmt.Sprintf("What does the status %q mean?", q.Cell)
	}
	why := map[string]string{
		"deleted":      " Its room has been deleted.",
		"contradicted": " Its reservation codes point to another room, or to several.",
		"shared":       " Several properties are on this site, and the file does not show which it is of.",
		"too_few":      " A reservation has more rooms than it stands for.",
		"mixed":        " Its rooms must be of one property, and \"none\" must stand alone.",
	}[q.Again]
	if q.Cell == "" {
		return "The file names no listing. Which room is it of?"
	}
	return fmt.Sprintf("Which room is the listing %q?%s", q.Cell, why)
}

func rowsInWords(rows importer.RowNumbers) string {
	if len(rows) == 1 {
		return "row " + rows.String()
	}
	return "rows " + rows.String()
}

// shellQuoted keeps a title from a file as text when the line is pasted into a shell.
func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
