package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightbook/master/night"
)

// QuestionKind is what a question is about.
type QuestionKind string

// The kinds of question, in the order in which they are asked, each with its subject and its answers.
const (
	AsksDates  QuestionKind = "dates"  // A file: a [DateOrder].
	AsksStay   QuestionKind = "stay"   // FILE:ROW: the check-in and check-out, with a slash between them.
	AsksYear   QuestionKind = "year"   // A file: "next" or "past".
	AsksStatus QuestionKind = "status" // A word: "coming" or "cancelled".
	AsksRoom   QuestionKind = "room"   // A listing's title, after any SITE: or FILE: its rooms, each after any PROPERTY/, or [NoRoom].
)

var questionKinds = []QuestionKind{AsksDates, AsksStay, AsksYear, AsksStatus, AsksRoom}

// mostQuestions is how many are asked at once. Any others follow the answers to those.
const mostQuestions = 100

// Question is something that the files leave open, and that only a person can say.
type Question struct {
	Kind    QuestionKind
	Subject string
	File    string
	Rows    RowNumbers // Those of the file that it is about.
	Cell    string     // What the first of them says.
	Choices []Choice   // The likely one first. For a room, any of [Questions.Rooms] will do too.

	Site  string // Of a listing.
	Again string // Why a listing is asked about once more: "deleted", "contradicted", "shared", "too_few" or "mixed".
}

// Choice is an answer that a question accepts.
type Choice struct {
	Value          string
	Dates          night.Range `json:",omitzero"` // What the first row's dates would be.
	Property, Room string      `json:",omitempty"`
}

// Key is the question's key in [Answers].
func (q Question) Key() string { return AnswerKey(q.Kind, q.Subject) }

// Answers are a person's, by [AnswerKey].
type Answers map[string]string

// Add gives an answer. A listing's rooms add up, a line for each, and any other replaces the last.
func (a Answers) Add(key, answer string) {
	if a[key] != "" && strings.HasPrefix(key, AnswerKey(AsksRoom, "")) {
		answer = a[key] + "\n" + answer
	}
	a[key] = answer
}

// AnswerKey is the same for subjects that are one to a reader.
func AnswerKey(kind QuestionKind, subject string) string {
	if kind == AsksStatus {
		subject = cmp.Or(plainWords(subject), subject)
	}
	return string(kind) + " " + NameKey(subject)
}

// Questions is the error of files that cannot be imported until these are answered.
type Questions struct {
	List  []Question
	Rooms []Choice // The account's, if a listing is asked about.
}

func (qs *Questions) Error() string {
	return fmt.Sprintf("the files leave %d questions open, the first about %s", len(qs.List), qs.List[0].Key())
}

// answer returns the choice that the person has made, if it is one of the question's.
func (p *Plan) answer(q Question) (Choice, bool) {
	given := NameKey(p.Answers[q.Key()])
	i := slices.IndexFunc(q.Choices, func(c Choice) bool { return c.Value == given })
	if i < 0 {
		return Choice{}, false
	}
	return q.Choices[i], true
}

// ask puts a question once, however many rows raise it.
func (p *Plan) ask(at Place, q Question) {
	asked := p.questions.List
	i := slices.IndexFunc(asked, func(other Question) bool { return other.Kind == q.Kind && other.Key() == q.Key() })
	switch {
	case i >= 0 && asked[i].File == at.sheet.name:
		asked[i].Rows = append(asked[i].Rows, at.Row)
	case i < 0 && len(asked) < mostQuestions:
		q.File, q.Rows = at.sheet.name, RowNumbers{at.Row}
		p.questions.List = append(p.questions.List, q)
	}
}

// openQuestions returns nil, or the [*Questions] that are not answered.
func (p *Plan) openQuestions() error {
	if len(p.questions.List) == 0 {
		return nil
	}
	slices.SortStableFunc(p.questions.List, func(a, b Question) int {
		return slices.Index(questionKinds, a.Kind) - slices.Index(questionKinds, b.Kind)
	})
	return &p.questions
}
