package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/terms"
)

type cancellationStepJSON struct {
	WithinDays int           `json:"within_days" doc:"It applies from this many days before the date of check-in, in the property's time zone. 0 is that date."`
	FeePercent terms.Percent `json:"fee_percent" doc:"Of the total. It cannot be less than that of a step with more days."`
}

func cancellationOf(c terms.Cancellation) []cancellationStepJSON {
	return each(c, func(step terms.CancellationStep) cancellationStepJSON { return cancellationStepJSON(step) })
}

// CancellationTerms is the part of a property that says what cancelling costs.
type CancellationTerms struct {
	Cancellation []cancellationStepJSON `json:"cancellation,omitempty" doc:"The dearest step that applies sets the fee, and with none it is free. Each new hold and booking copies them. An empty list removes them."`
}

func (c CancellationTerms) terms() terms.Cancellation {
	return each(c.Cancellation, func(step cancellationStepJSON) terms.CancellationStep { return terms.CancellationStep(step) })
}

type cancellationRequest struct {
	By     master.Canceller `json:"by,omitempty" enum:"guest,host" doc:"By default guest for a seller, and host for anybody else. A host's cancellation has no fee, and is not for sellers."`
	Reason string           `json:"reason,omitempty" doc:"Partners are sent it, so it should name nobody. It is erased with the guest."`
	Fee    *terms.Money     `json:"fee,omitempty" doc:"Lowers or waives the fee of the terms. Not for sellers."`
}

type cancellationCostJSON struct {
	Fee    terms.Money  `json:"fee"`
	Refund *terms.Money `json:"refund,omitempty" doc:"What was paid beyond the fee, and beyond what the group's other rooms cost. Absent if that is not known."`

	AppRefund *terms.Money `json:"app_refund,omitempty" doc:"For a booking app's sale: all that the app would send the guest, whether or not it recorded payments."`
}

// cancelRoutes serves a booking or a stay, as the noun says.
func (s *server) cancelRoutes(noun, path string) {
	action(s, operation{
		id: "get-" + noun + "-cancellation", route: "GET " + path + "/cancellation", summary: "Show the fee and the refund if the guest cancelled now",
		detail: "For a " + noun + " that has been cancelled, they are the fee that was charged and what is still to go back.",
	}, s.app.CancellationCost, func(c app.CancellationCost) cancellationCostJSON { return cancellationCostJSON(c) })
	handle(s, operation{
		id: "cancel-" + noun, route: "POST " + path + "/cancel", summary: "Cancel a direct " + noun,
		detail: "The body is optional. It answers with fee and refund, but records no refund. Cancelling twice changes nothing.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Stay, *cancellationRequest]) (stayJSON, error) {
		var c master.Cancellation
		if in.Body != nil {
			c = master.Cancellation(*in.Body)
		}
		stay, err := s.app.Cancel(ctx, who, in.id(), c)
		return stayOf(stay), err
	})
}
