package providertest

import "context"

// Steps drives a Resource one step at a time on one provider, with no refresh
// unless it is asked for. It suits a test that injects a fault into a single call.
type Steps struct {
	Provider *Provider
	Name     string // of the resource type, without its prefix

	current record
}

func (s *Steps) session() *session {
	return (&Resource{Type: "mayfly_" + s.Name}).on(s.Provider)
}

// Refresh reads the live object into state.
func (s *Steps) Refresh(ctx context.Context) (Result, error) {
	on := s.session()
	refreshed, err := on.refresh(ctx, s.current)
	if err == nil {
		s.current = refreshed
	}
	return Result{refreshed.value, on.warnings}, err
}

// Plan validates the configuration and returns the planned state.
func (s *Steps) Plan(ctx context.Context, config string) (Result, error) {
	on := s.session()
	planned, _, err := on.plan(ctx, config, s.current, nil)
	return Result{planned.value, on.warnings}, err
}

// Apply plans once, and then creates or updates. Its warnings are those of the apply.
func (s *Steps) Apply(ctx context.Context, config string) (Result, error) {
	planned, _, err := s.session().plan(ctx, config, s.current, nil)
	if err != nil {
		return Result{}, err
	}
	on := s.session()
	err = on.apply(ctx, &s.current, planned, config)
	return Result{s.current.value, on.warnings}, err
}

// Destroy deletes the object.
func (s *Steps) Destroy(ctx context.Context) (Result, error) {
	on := s.session()
	err := on.destroy(ctx, &s.current, s.current.private)
	return Result{s.current.value, on.warnings}, err
}
