package providertest

import "context"

// DestroyDeposed is the run that follows one with StopsBeforeDestroy: it refreshes
// the old object, and then destroys it in a new process unless it has gone.
func (r *Resource) DestroyDeposed(ctx context.Context, p *Provider) error {
	s, deposed := r.on(p), r.deposed
	if r.deposed = (record{}); !deposed.exists() {
		return nil
	}
	if err := p.Restart(ctx); err != nil {
		return err
	}
	deposed, err := s.refresh(ctx, deposed)
	if err != nil || !deposed.exists() {
		return err
	}
	if err := p.Restart(ctx); err != nil {
		return err
	}
	return s.destroy(ctx, &deposed, deposed.private)
}
