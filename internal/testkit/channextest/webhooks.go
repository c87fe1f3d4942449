package channextest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/uuid"
)

// Webhook is a registration. The fake records it and never calls it.
type Webhook struct {
	ID        string            `json:"-"`
	Property  string            `json:"property_id"`
	URL       string            `json:"callback_url"`
	EventMask string            `json:"event_mask"`
	Headers   map[string]string `json:"headers"`
	Active    bool              `json:"is_active"`
	SendData  bool              `json:"send_data"`
}

// Webhooks returns the current registrations, oldest first.
func (s *Server) Webhooks() []Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	hooks := slices.Clone(s.webhooks)
	for i := range hooks {
		hooks[i].Headers = maps.Clone(hooks[i].Headers)
	}
	return hooks
}

func (h Webhook) render() object {
	res := resource("webhook", h.ID, object{
		"callback_url": h.URL, "event_mask": h.EventMask, "headers": h.Headers,
		"is_active": h.Active, "send_data": h.SendData, "is_global": h.Property == "",
	})
	if h.Property == "" {
		return res
	}
	return related(res, "property", h.Property)
}

func (s *Server) addWebhook(c *call) reply {
	var body struct {
		Webhook *struct {
			Webhook
			Global bool `json:"is_global"`
		}
	}
	if json.Unmarshal(c.Body, &body) != nil || body.Webhook == nil {
		s.violate(c, "the body is not a wrapped webhook")
		return badRequest("webhook is required")
	}
	h := body.Webhook.Webhook
	global := body.Webhook.Global && h.Property == ""
	switch u, err := url.Parse(h.URL); {
	case err != nil || u.Scheme != "https" || u.Hostname() == "":
		return invalid("callback_url", "invalid host")
	case h.EventMask == "":
		return invalid("event_mask", "can't be blank")
	case !global && s.properties[h.Property] == nil:
		return invalid("property_id", "is not found")
	}
	h.ID = uuid.NewString()
	s.webhooks = append(s.webhooks, h)
	return reply{status: http.StatusCreated, body: object{"data": h.render()}}
}

func (s *Server) deleteWebhook(c *call) reply {
	i := slices.IndexFunc(s.webhooks, func(h Webhook) bool { return h.ID == c.id })
	if i < 0 {
		return notFound()
	}
	s.webhooks = slices.Delete(s.webhooks, i, i+1)
	return success()
}
