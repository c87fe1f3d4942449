package channex

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"nightbook/channels"
	"nightbook/internal/infra/outbound"
	"nightbook/master/refusal"
)

const (
	// afterError is the pause that Channex asks for after any error.
	afterError = time.Minute
	maxReply   = 32 << 20
	pageSize   = 100
	maxPages   = 200

	// Channex allows a key 600 requests a minute, 18,000 an hour and 216,000 a day;
	// and to one endpoint 300 a minute and 3,600 an hour. A burst and a day at
	// these rates stay within them all.
	keyRate, endpointRate = 2.4, 0.9
	budgetBurst           = 2 * time.Minute
)

// client calls Channex with one key.
type client struct {
	*Service

	key      string
	priority channels.Priority
}

// rejection is an answer that trying again would not change.
type rejection struct {
	status int
	reason refusal.Message
}

func (r *rejection) Error() string { return r.reason.String() }
func (r *rejection) Unwrap() error { return r.reason }

// asFailure makes a rejection something to record and retry slowly.
func asFailure(err error) error {
	if r, ok := errors.AsType[*rejection](err); ok {
		return &channels.Failure{Reason: r.reason, RetryAfter: afterError}
	}
	return err
}

// call makes one request, with no retry, and decodes the answer into out. The
// route is a method, a space and a path whose {} stand for ids. Its error is a
// [*channels.Failure], a [*rejection] or [channels.ErrOverBudget].
func (c client) call(ctx context.Context, route string, query url.Values, in, out any, ids ...string) error {
	if err := c.spend(ctx, route); err != nil {
		return err
	}
	return c.request(ctx, route, query, in, out, ids...)
}

func (c client) spend(ctx context.Context, route string) error {
	name := fmt.Sprintf("channex %x", c.Vault.Fingerprint([]byte(c.key))[:12])
	err := channels.Budget{Pool: c.Pool, Rate: endpointRate, Burst: budgetBurst}.Wait(ctx, name+" "+route, channels.Urgent, 0)
	if err != nil {
		return err
	}
	return channels.Budget{Pool: c.Pool, Rate: keyRate, Burst: budgetBurst}.Wait(ctx, name, c.priority, 0)
}

// request is call for a caller that has already spent the budget.
func (c client) request(ctx context.Context, route string, query url.Values, in, out any, ids ...string) error {
	method, path, _ := strings.Cut(route, " ")
	for _, id := range ids {
		path = strings.Replace(path, "{}", url.PathEscape(id), 1)
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	var payload bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&payload).Encode(in); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, channels.PushTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.BaseURL+path, &payload)
	if err != nil {
		return err
	}
	req.Header.Set("user-api-key", c.key)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.Client.Do(req)
	if err != nil {
		return &channels.Failure{Reason: refusal.NewMessage(outbound.Explain(err)), RetryAfter: afterError}
	}
	defer resp.Body.Close()
	body, err := outbound.ReadBody(resp, maxReply)
	switch {
	case resp.StatusCode/100 != 2:
		return errorOf(resp, body)
	case err != nil:
		return &channels.Failure{Reason: refusal.NewMessage(outbound.Explain(err)), RetryAfter: afterError}
	case out != nil && json.Unmarshal(body, out) != nil:
		return &channels.Failure{Reason: refusal.NewMessage("channex.bad_answer"), RetryAfter: afterError}
	}
	return nil
}

func errorOf(resp *http.Response, body []byte) error {
	var answer struct {
		Errors struct {
			Title   string          `json:"title"`
			Details json.RawMessage `json:"details"` // Of no fixed type.
		} `json:"errors"`
	}
	_ = json.Unmarshal(body, &answer) // A 5xx need not be JSON.
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized:
		return &channels.Failure{Reason: refusal.NewMessage("channex.key_refused"), Pause: true}
	case status == http.StatusTooManyRequests:
		return &channels.Failure{Reason: refusal.NewMessage("channex.slow_down"), RetryAfter: waitOf(resp.Header, answer.Errors.Details)}
	case status/100 == 4:
		reason := refusal.NewMessage("channex.request_refused", "Status", status, "Detail", clean(answer.Errors.Title+" "+string(answer.Errors.Details)))
		return &rejection{status, reason}
	default:
		return &channels.Failure{Reason: refusal.NewMessage("channex.server_error", "Status", status), RetryAfter: afterError}
	}
}

// waitOf reads a 429's wait: from the header, else from the body, else a minute.
func waitOf(h http.Header, details json.RawMessage) time.Duration {
	if wait := outbound.RetryAfter(h, time.Now()); wait > 0 {
		return wait
	}
	var given struct {
		RetryAfter float64 `json:"retry_after"`
	}
	if json.Unmarshal(details, &given) == nil && given.RetryAfter >= 1 {
		return time.Duration(min(given.RetryAfter, (24*time.Hour).Seconds()) * float64(time.Second))
	}
	return afterError
}

// clean makes Channex's text fit to store as one short line.
func clean(text string) string {
	const maxLength = 200
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	return string(runes[:min(len(runes), maxLength)])
}

// resource is one item of a list.
type resource[Attributes any] struct {
	ID            string     `json:"id"`
	Attributes    Attributes `json:"attributes"`
	Relationships map[string]struct {
		Data json.RawMessage `json:"data"` // One object or several.
	} `json:"relationships"`
}

// related returns the id of the one object that a relationship names.
func (r resource[A]) related(name string) string {
	var object struct{ ID string }
	_ = json.Unmarshal(r.Relationships[name].Data, &object) // Then there is none.
	return object.ID
}

// listAll collects every page before anything is done with it, since
// acknowledging a revision shifts the pages.
func listAll[Attributes any](ctx context.Context, c client, route string, query url.Values) ([]resource[Attributes], error) {
	var all []resource[Attributes]
	for page := 1; page <= maxPages; page++ {
		paged := url.Values{"pagination[page]": {strconv.Itoa(page)}, "pagination[limit]": {strconv.Itoa(pageSize)}}
		maps.Copy(paged, query)
		var answer struct {
			Data []resource[Attributes]
			Meta struct{ Limit, Total int }
		}
		if err := c.call(ctx, route, paged, nil, &answer); err != nil {
			return nil, err
		}
		if all = append(all, answer.Data...); len(answer.Data) == 0 || page*answer.Meta.Limit >= answer.Meta.Total {
			return all, nil
		}
	}
	return nil, &rejection{reason: refusal.NewMessage("channex.list_too_long", "Most", maxPages*pageSize)}
}
