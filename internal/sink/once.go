package sink

// Once is the outcome of a read that an Object makes at most once.
type Once[T any] struct {
	value T
	err   error
	done  bool
}

// Get calls read the first time, and gives the same answer after that.
func (o *Once[T]) Get(read func() (T, error)) (T, error) {
	if !o.done {
		o.value, o.err = read()
		o.done = true
	}
	return o.value, o.err
}

// Done reports whether the read has been made.
func (o *Once[T]) Done() bool {
	return o.done
}
