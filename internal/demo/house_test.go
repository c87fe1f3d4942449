package demo_test

import (
	"reflect"
	"slices"
	"strings"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
	"nightbook/master"
	"nightbook/master/night"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (v visit) hasMoneyAndTerms() {
	ctx, today := v.t.Context(), apitest.Today
	properties := must(v.App.Properties(ctx, account.Admin, master.Page[master.Property]{}))
	house, plain := properties[0], properties[1]
	stays := must(v.App.Stays(ctx, account.Admin, master.StayFilter{Scope: master.Scope{Property: house.ID}}, master.Page[master.Stay]{}))
	balances := must(v.App.Balances(ctx, account.Admin, stays))
	for what, is := range map[string]func(master.Stay) bool{
		"an advance and a balance today": func(s master.Stay) bool {
			return s.Dates.From == today && balances[s.ID].Recorded() > 0 && balances[s.ID].ToPay() > 0
		},
		"a payout":             master.Stay.PaidToSite,
		"a refund owed":        func(s master.Stay) bool { return s.State == master.Cancelled && balances[s.ID].ToRefund() > 0 },
		"a second room":        func(s master.Stay) bool { return len(balances[s.ID].Stays) == 2 && !s.Group.IsZero() },
		"a hold till tomorrow": func(s master.Stay) bool { return s.State == master.Held && house.Today(*s.Expires) > today },
		"a numbered room":      func(s master.Stay) bool { return s.CheckedOut == nil && slices.Equal(s.UnitNames, []string{"102"}) },
	} {
		if !slices.ContainsFunc(stays, is) {
			v.t.Errorf("no stay has %s", what)
		}
	}
	if bills := must(v.App.Bills(ctx, account.Admin, house.ID, night.Range{}, master.Page[bill.Bill]{})); len(bills) != 1 || bills[0].Owed() != 0 {
		v.t.Errorf("the bills are %+v", bills)
	}
	for _, from := range []int{-60, -30, 0} {
		if r := must(v.App.Report(ctx, account.Admin, house.ID, apitest.Days(from, from+30))); r.NightsPriced < 50 {
			v.t.Errorf("the 30 days from day %d have %d nights with a price", from, r.NightsPriced)
		}
	}
	webtest.New(v.t, v.URL).Open(strings.TrimPrefix(v.CleanerURL, v.URL)).Want("Garden Room", "101")
	if !reflect.ValueOf(plain.PropertyTariff).IsZero() || len(plain.Cancellation) > 0 {
		v.t.Errorf("%s has terms", plain.Name)
	}
}
