package backendtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
)

const accessToken = "test-access-token"

// A Log is what a fake cloud service saw, and the failures that it is still to give.
type Log struct {
	mu       sync.Mutex
	requests []string
	failures []int
	logins   int
}

// Requests returns each authorised request so far, as "METHOD URI BODY".
func (l *Log) Requests() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// Logins returns how many tokens were issued.
func (l *Log) Logins() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.logins
}

// FailWith answers the next requests with these statuses, and a message that repeats the request.
func (l *Log) FailWith(statuses ...int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures = statuses
}

func (l *Log) countLogin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.logins++
}

// record returns the status to fail with, or 0.
func (l *Log) record(r *http.Request, body []byte) (status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, r.Method+" "+r.RequestURI+" "+string(body))
	if len(l.failures) > 0 {
		status, l.failures = l.failures[0], l.failures[1:]
	}
	return status
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
