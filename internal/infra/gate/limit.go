package gate

import "sync"

// Limit counts callers by key, and turns away those who are too many.
type Limit[Key comparable] struct {
	mu     sync.Mutex
	inside map[Key]int
}

// Enter lets the caller in unless the key has that many inside. One who is let in must leave.
func (l *Limit[Key]) Enter(key Key, most int) (leave func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inside[key] >= most {
		return nil, false
	}
	if l.inside == nil {
		l.inside = map[Key]int{}
	}
	l.inside[key]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.inside[key]--; l.inside[key] == 0 {
			delete(l.inside, key)
		}
	}, true
}

// Full returns the keys that have at least that many inside.
func (l *Limit[Key]) Full(most int) (keys []Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, n := range l.inside {
		if n >= most {
			keys = append(keys, key)
		}
	}
	return keys
}
