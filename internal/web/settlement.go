package web

import (
	"cmp"
	"io"
	"net/url"
	"strings"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

const settlementsPath = "/settlements"

// debtLinesUnfolded is how many lines a debt can have and still show them at once.
const debtLinesUnfolded = 4

// positionsUnfolded is the same for a statement's positions.
const positionsUnfolded = 12

// statementView is the installation's statement, or the part of it that is one host's or one case's.
type statementView struct {
	rescue.Books

	Show string // The tab.
	Name string // The host's, for anybody else.
	More string

	Positions []rescue.Position
	Folded    bool // The positions are too many to stand before the debts.
	Earlier   []rescue.EarlierMove
	Debts     []debtView
	Lines     []rescue.Line
	Payments  []paymentView
}

type debtView struct {
	rescue.ExplainedDebt

	Shown   []rescue.Line
	MayMark bool
}

type paymentView struct {
	rescue.Payment

	MayMark bool
}

// IDs returns the debt's lines as its form sends them.
func (d debtView) IDs() string {
	ids := make([]string, len(d.Lines))
	for i, id := range d.Lines {
		ids[i] = id.String()
	}
	return strings.Join(ids, ",")
}

// Short reports whether the debt's lines are few enough to show unfolded.
func (d debtView) Short() bool { return len(d.Lines) <= debtLinesUnfolded }

// Unnamed reports whether the debt is with a guest or somebody outside who has no name to tell it by.
func (d debtView) Unnamed() bool {
	return d.Payer.IsStranger() && d.PayerName == "" || d.Payee.IsStranger() && d.PayeeName == ""
}

// Rest returns the path of a statement with all the debt's lines, if only some are shown.
func (d debtView) Rest() string {
	switch {
	case len(d.Shown) == len(d.Lines):
		return ""
	case d.Payer.IsHost():
		return settlementsPath + "?account=" + string(d.Payer)
	case d.Payee.IsHost():
		return settlementsPath + "?account=" + string(d.Payee)
	}
	return settlementsPath + "?case=" + d.Shown[0].Case.String()
}

// Whole reports whether the statement is that of all hosts.
func (s statementView) Whole() bool {
	return s.Reader.IsZero() && s.Account.IsZero() && s.Case.IsZero()
}

// Tab returns the path of one of the statement's tabs.
func (s statementView) Tab(show string) string {
	query := url.Values{}
	if !s.Account.IsZero() {
		query.Set("account", s.Account.String())
	}
	if !s.Case.IsZero() {
		query.Set("case", s.Case.String())
	}
	if show != "" {
		query.Set("show", show)
	}
	return strings.TrimSuffix(settlementsPath+"?"+query.Encode(), "?")
}

func (s *server) settlementRoutes(r routes) {
	r.get(settlementsPath, s.showStatement)
	r.get(settlementsPath+"/csv", s.downloadSettlements)
	r.post(settlementsPath+"/debts/{debt}", s.markPaid, s.showStatement) // The path only tells one form from another.
	r.post(settlementsPath+"/payments/{payment}/undo", s.unmarkPayment, s.showStatement)
}

func (v *visit) books() rescue.Books {
	return rescue.Books{Account: idField[master.Account](v, "account"), Case: idField[master.Case](v, "case")}
}

func (s *server) showStatement(v *visit) (err error) {
	view := statementView{Books: v.books(), Show: v.text("show")}
	view.Reader = v.who.Account
	switch view.Show {
	case "lines":
		view.Lines, err = s.app.SettlementLines(v.ctx, v.who, view.Books, listPage[rescue.Line](v))
		view.Lines, view.More = paged(v, view.Lines, func(l rescue.Line) rescue.LineID { return l.ID })
	case "payments":
		err = view.addPayments(v)
	default:
		view.Show, err = "", view.addDebts(v)
	}
	if err != nil {
		return err
	}
	if !view.Account.IsZero() && v.who.Account.IsZero() {
		host, err := s.app.Account(v.ctx, v.who, view.Account)
		if err != nil {
			return err
		}
		view.Name = host.Name
	}
	return v.render("statement", view)
}

func (s *statementView) addDebts(v *visit) error {
	statement, err := v.server.app.Statement(v.ctx, v.who, s.Books, listPage[rescue.Line](v))
	debts, more := paged(v, statement.Debts, func(d rescue.ExplainedDebt) rescue.LineID { return d.Lines[0] })
	s.Positions, s.Folded, s.Earlier, s.More = statement.Positions, len(statement.Positions) > positionsUnfolded, statement.Earlier, more
	for _, d := range debts {
		shown := debtView{ExplainedDebt: d, MayMark: v.who.Agent().MayMark(d.Sides)}
		for _, id := range d.Lines {
			if line, given := statement.Lines[id]; given {
				shown.Shown = append(shown.Shown, line)
			}
		}
		s.Debts = append(s.Debts, shown)
	}
	return err
}

func (s *statementView) addPayments(v *visit) error {
	payments, err := v.server.app.SettlementPayments(v.ctx, v.who, s.Books, listPage[rescue.Payment](v))
	payments, s.More = paged(v, payments, func(p rescue.Payment) rescue.PaymentID { return p.ID })
	for _, p := range payments {
		s.Payments = append(s.Payments, paymentView{p, v.who.Agent().MayMark(p.Sides)})
	}
	return err
}

// sideName names whoever pays or is paid. Name is empty for the platform, and for anybody whose name is not known.
func (v *visit) sideName(side rescue.Side, name string) string {
	if side.IsHost() || name != "" {
		return name
	}
	return v.T("side." + string(side))
}

// whoPays says who pays whom, to the reader.
func (v *visit) whoPays(s rescue.Sides) string {
	payer, payee := v.sideName(s.Payer, s.PayerName), v.sideName(s.Payee, s.PayeeName)
	switch mine := rescue.SideOf(v.who.Account); {
	case s.Payer == s.Payee:
		return v.T("settlement.within", "Name", payer)
	case s.Payer == mine:
		return v.T("settlement.from_you", "Payee", payee)
	case s.Payee == mine:
		return v.T("settlement.to_you", "Payer", payer)
	}
	return v.T("settlement.from_to", "Payer", payer, "Payee", payee)
}

func (s *server) markPaid(v *visit) error {
	view := statementView{Books: v.books()}
	v.typed["line"] = v.commaList("lines")
	lines := idFields[rescue.Line](v, "line")
	if err := v.valid(); err != nil {
		return err
	}
	p, err := s.app.MarkPaid(v.ctx, v.who, lines, v.text("reference"))
	if err != nil {
		return err
	}
	return v.redirect(view.Tab(""), v.T("settlement.did_mark", "Amount", v.Money(p.Amount, p.Currency)))
}

func (s *server) unmarkPayment(v *visit) error {
	view := statementView{Books: v.books()}
	if _, err := s.app.UnmarkPayment(v.ctx, v.who, pathID[rescue.Payment](v, "payment")); err != nil {
		return err
	}
	return v.redirect(view.Tab(""), v.T("settlement.did_unmark"))
}

func (s *server) downloadSettlements(v *visit) error {
	books := v.books()
	dates, ok := v.statementDates()
	if !ok {
		return s.showStatement(v)
	}
	return v.download("settlements.csv", csvType, func(w io.Writer) error {
		return s.app.WriteSettlementLines(v.ctx, v.who, books, dates, w)
	})
}

// statementDates reads the days of a download, either end of which may be left open.
func (v *visit) statementDates() (dates night.Range, ok bool) {
	dates = night.Range{From: v.night("from"), To: cmp.Or(v.night("last"), v.Today().Add(1)).Add(1)}
	if v.valid() == nil && dates.Empty() {
		_ = v.mistake("", v.T("plan.backwards"))
	}
	return dates, v.valid() == nil
}
