package gate

import (
	"context"
	"sync"
	"time"
)

// Batcher answers the callers who arrive during one run with the next. A run begins
// only after all its callers have arrived, so no answer is older than its question.
// A caller who finds none under way waits for nobody. The zero Batcher is ready.
type Batcher[Question, Answer any] struct {
	mu      sync.Mutex
	next    *batch[Question, Answer]
	running bool
}

// Answerer returns an answer for each question, in order.
type Answerer[Question, Answer any] func(context.Context, []Question) ([]Answer, error)

type batch[Question, Answer any] struct {
	answer    Answerer[Question, Answer]
	questions []Question
	answers   []Answer
	err       error
	done      chan struct{}
}

// runLimit keeps a run that hangs from holding up all later callers for long.
const runLimit = 10 * time.Second

// Ask returns the answer to q, unless ctx ends first. All callers must pass the same
// function, whose context is none of theirs.
func (b *Batcher[Question, Answer]) Ask(ctx context.Context, q Question, answer Answerer[Question, Answer]) (none Answer, err error) {
	b.mu.Lock()
	if b.next == nil {
		b.next = &batch[Question, Answer]{answer: answer, done: make(chan struct{})}
	}
	mine, place := b.next, len(b.next.questions)
	mine.questions = append(mine.questions, q)
	if !b.running {
		b.running = true
		go b.work() // A run serves many callers, so one who leaves must not end it.
	}
	b.mu.Unlock()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-mine.done:
	}
	if mine.err != nil {
		return none, mine.err
	}
	return mine.answers[place], nil
}

func (b *Batcher[Question, Answer]) work() {
	for run := b.take(); run != nil; run = b.take() {
		ctx, cancel := context.WithTimeout(context.Background(), runLimit)
		run.answers, run.err = run.answer(ctx, run.questions)
		cancel()
		close(run.done)
	}
}

func (b *Batcher[Question, Answer]) take() *batch[Question, Answer] {
	b.mu.Lock()
	defer b.mu.Unlock()
	run := b.next
	b.next, b.running = nil, run != nil
	return run
}
