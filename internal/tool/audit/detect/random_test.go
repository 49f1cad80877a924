package detect

import (
	"math/rand/v2"
	"testing"
)

// Two guards of the provider rest on this, so a miss lets a password into state or leaves two sinks disagreeing.
func TestADefaultRandomPasswordLooksGenerated(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!@#$%&*()-_=+[]{}<>:?"
	const draws = 10_000
	for length, mostMisses := range map[int]int{12: 200, 16: 50, 20: 20, 32: 0} {
		chance := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A test must repeat.
		misses, password := 0, make([]byte, length)
		for range draws {
			for i := range password {
				password[i] = alphabet[chance.IntN(len(alphabet))]
			}
			if !LooksGenerated(string(password)) {
				misses++
			}
		}
		if misses > mostMisses {
			t.Errorf("%d characters: %d of %d are missed", length, misses, draws)
		}
	}
	for _, text := range []string{"Orders(Production)", "reports&billing-team", "admin@shop.example", "Europe/London[UTC+1]", `{"a":[1,2,3]}`} {
		if LooksGenerated(text) {
			t.Errorf("%s looks generated", text)
		}
	}
}
