package web

type forgotView struct {
	CanMail bool
	SentTo  string
}

func (s *server) showForgot(v *visit) error {
	return v.render("forgot", forgotView{CanMail: s.app.CanMail()})
}

func (s *server) askReset(v *visit) error {
	if !s.app.CanMail() {
		return s.showForgot(v)
	}
	if err := s.app.AskReset(v.ctx, v.visitor(), v.text("email"), string(v.Language)); err != nil {
		return err
	}
	return v.render("forgot", forgotView{CanMail: true, SentTo: v.text("email")})
}
