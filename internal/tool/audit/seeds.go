package audit

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/audit/literal"
)

// A seed is one spelling of a random_id, random_string or random_uuid. Most
// are suffixes for names, but one that a secret is made from is its origin.

// instance identifies one object of a file.
func (p place) instance() place {
	p.attribute = ""
	return p
}

// plantedSeeds returns every spelling of each seed that feeds one of the secrets.
func plantedSeeds(seeds, secrets []*sighting) []*sighting {
	seeds = slices.DeleteFunc(seeds, func(s *sighting) bool { return len(s.text) < detect.ShortestCopy })
	if len(seeds) == 0 {
		return nil
	}
	spellings := make([]string, len(seeds))
	for i, s := range seeds {
		spellings[i] = s.text
	}
	set, planted := literal.New(spellings), map[place]bool{}
	for _, s := range secrets {
		if s.makesSecret() {
			planted[s.place.instance()] = true // One spelling is marked, so the others are secret too.
		}
		for _, p := range s.parts {
			set.Each(p.text, func(i, _ int) {
				if p.isMadeFrom(spellings[i]) {
					planted[seeds[i].place.instance()] = true
				}
			})
		}
	}
	seeds = slices.DeleteFunc(seeds, func(s *sighting) bool { return !planted[s.place.instance()] })
	for _, s := range seeds {
		s.reason = reasonKnown
		s.parts = []part{{text: s.text, likelihood: certain, follow: isWorthFollowing(s.text, certain)}}
	}
	return seeds
}

// isMadeFrom tells a password that contains a seed from a bucket's name that does.
func (p part) isMadeFrom(seed string) bool {
	if strings.TrimSpace(p.text) == seed {
		return p.follow || p.likelihood >= likely
	}
	return p.follow && !p.isDocument && (p.likelihood == certain || len(seed) >= 16 && 2*len(seed) > len(p.text))
}
