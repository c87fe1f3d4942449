package apitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// Body is a JSON object to send.
type Body = map[string]any

// Client calls the API with one token.
type Client struct {
	Base, Token string
	t           testing.TB
	header      http.Header
}

// NewClient returns a client for a daemon that the test started by other means.
func NewClient(t testing.TB, base, token string) Client {
	return Client{t: t, Base: base, Token: token}
}

// As returns a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// With returns a client that also sends a header.
func (c Client) With(name, value string) Client {
	if c.header = c.header.Clone(); c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return c
}

// Reply is a response, read whole.
type Reply struct {
	Value

	Status int
	Header http.Header
	Raw    []byte
	t      testing.TB
	route  string
}

// Do sends a request. The route is a method, a space, and a path or a whole
// link. A body that is a string is sent as it is. It is safe on any goroutine.
func (c Client) Do(route string, body any) Reply {
	c.t.Helper()
	method, target, _ := strings.Cut(route, " ")
	if strings.HasPrefix(target, "/") {
		target = c.Base + target
	}
	var payload []byte
	if text, ok := body.(string); ok {
		payload = []byte(text)
	} else if body != nil {
		payload, _ = json.Marshal(body)
	}
	reply := Reply{t: c.t, route: route}
	req, err := http.NewRequestWithContext(c.t.Context(), method, target, bytes.NewReader(payload))
	if err != nil {
		c.t.Error(err)
		return reply
	}
	req.Header = c.With("Authorization", "Bearer "+c.Token).header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Error(err)
		return reply
	}
	defer resp.Body.Close()
	reply.Status, reply.Header = resp.StatusCode, resp.Header
	if reply.Raw, err = io.ReadAll(resp.Body); err != nil {
		c.t.Error(err)
	}
	_ = json.Unmarshal(reply.Raw, &reply.value) // Not every reply is JSON.
	reply.Value.t = c.t
	return reply
}

// Want stops the test unless the reply has that status.
func (r Reply) Want(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got %d, want %d: %s", r.route, r.Status, status, r.Raw)
	}
	return r
}

// Get wants a 200 from a path.
func (c Client) Get(path string) Reply {
	c.t.Helper()
	return c.Do("GET "+path, nil).Want(http.StatusOK)
}

// Create wants a 201 from posting to a path.
func (c Client) Create(path string, body Body) Reply {
	c.t.Helper()
	return c.Do("POST "+path, body).Want(http.StatusCreated)
}

// OK wants a 200 from a route.
func (c Client) OK(route string, body any) Reply {
	c.t.Helper()
	return c.Do(route, body).Want(http.StatusOK)
}

// Value is part of a JSON reply.
type Value struct {
	value any
	t     testing.TB
}

// At follows a path of keys and indexes, such as "items.0.id".
func (v Value) At(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		switch node := v.value.(type) {
		case map[string]any:
			v.value = node[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(node) {
				v.value = node[i]
			} else {
				v.value = nil
			}
		default:
			v.value = nil
		}
	}
	return v
}

// Str returns the text of what is at a path.
func (v Value) Str(path string) string { return v.At(path).Text() }

// Text returns a string bare, nothing as "", and anything else as JSON.
func (v Value) Text() string {
	switch value := v.value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		text, _ := json.Marshal(value)
		return string(text)
	}
}

// ID returns the object's id.
func (v Value) ID() string { return v.Str("id") }

// List returns the elements of the array at a path.
func (v Value) List(path string) []Value {
	elements, _ := v.At(path).value.([]any)
	values := make([]Value, len(elements))
	for i, element := range elements {
		values[i] = Value{element, v.t}
	}
	return values
}

// Is checks what is at a path, compared as text.
func (v Value) Is(path string, want any) Value {
	v.t.Helper()
	if got := v.Str(path); got != fmt.Sprint(want) {
		v.t.Errorf("%s is %q, want %q, in %v", path, got, fmt.Sprint(want), v.value)
	}
	return v
}

// Has checks that the text at a path contains want.
func (v Value) Has(path, want string) Value {
	v.t.Helper()
	if got := v.Str(path); !strings.Contains(got, want) {
		v.t.Errorf("%s is %q, want it to contain %q", path, got, want)
	}
	return v
}

// Items stops the test unless the list has n items, and returns them.
func (v Value) Items(n int) []Value {
	v.t.Helper()
	items := v.List("items")
	if len(items) != n {
		v.t.Fatalf("got %d items, want %d: %s", len(items), n, v.Str("items"))
	}
	return items
}
