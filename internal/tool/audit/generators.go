package audit

import (
	"bytes"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/audit/literal"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// A random_string, random_id or random_uuid is a name if it is part of another
// resource's name, ID or ARN. Otherwise it is a secret if a secret is made from
// it, if a write-only argument may take it, or if its own name says so.

// use is a set of the ways in which such a generator is used.
type use int

const (
	inName use = 1 << iota
	inSecret
	// inSecretArgument is all that a plan shows of a value that is not known yet.
	inSecretArgument
)

// generators is what is known of their uses.
type generators struct {
	// spellings are their attributes, such as hex and b64_std, and set searches for the text of each.
	spellings []*sighting
	set       *literal.Set
	// uses is keyed by an instance, or by a block where only that is known.
	uses map[place]use
}

// sortGenerators returns the secrets, with every spelling of each generator that is one, and with none of any other.
func sortGenerators(objects []object, spellings, secrets []*sighting) []*sighting {
	if len(spellings) == 0 {
		return secrets
	}
	g, texts := generators{spellings: spellings, uses: map[place]use{}}, make([]string, len(spellings))
	for i, s := range spellings {
		switch {
		case detect.IsUUID(s.text):
			texts[i] = s.text[:8] // A name often has only the first group.
		case len(s.text) > 3 || s.isUnknown:
			texts[i] = s.text
		default:
			g.uses[s.place.instance()] = inName // It is too short to be a secret, or to search for.
		}
	}
	g.set = literal.NewFolded(texts) // Names are often put in lower case.
	names := g.findUses(objects)
	for _, s := range secrets {
		for i := range s.parts {
			g.weigh(&s.parts[i], names)
		}
	}
	for _, s := range spellings {
		if s.reason != "" || namedAsSecret(s.place.address) {
			g.uses[s.place.instance()] |= inSecret
		}
	}
	for _, s := range spellings {
		used := g.uses[s.place.instance()] | g.uses[s.place.block()]
		switch s.reason = ""; {
		case used&inName != 0:
			s.parts = nil
			continue
		case s.isUnknown && used != 0:
			s.reason = reasonPlanned
		case used&inSecret != 0:
			s.reason = reasonKnown
			s.parts = []part{{text: s.text, likelihood: certain, follow: isWorthFollowing(s.text, certain)}}
		default:
			continue
		}
		secrets = append(secrets, s)
	}
	return secrets
}

// findUses goes by the values, the references and the dependencies. It returns the names that have a generator in them.
func (g generators) findUses(objects []object) (names []string) {
	mayUse := func(o object) (may bool) {
		g.set.Each(string(o.Content), func(int, int) { may = true })
		may = may || o.Layout == statefile.Expressions && bytes.Contains(o.Content, []byte(`"random_`))
		return may && o.Layout != statefile.SingleValue && !strings.HasPrefix(o.Kind, "random_")
	}
	inspect := func(o object, l leaf) *sighting {
		if l.isReference || l.isName() {
			return sight(o, l, "")
		}
		return nil
	}
	for _, s := range sweep(objects, mayUse, func() inspector { return inspect }) {
		module := s.object.Address[:max(strings.LastIndex(s.object.Address, s.object.Kind+"."), 0)]
		switch referred := (place{file: s.place.file, address: module + statefile.BlockOf(s.text)}); {
		case !s.isReference:
			g.set.Each(s.text, func(i, _ int) {
				g.uses[g.spellings[i].place.instance()] |= inName
				names = append(names, s.text)
			})
		case s.isName():
			g.uses[referred] |= inName
		case s.verdict.secret && s.verdict.trait == kinds.WriteOnly:
			g.uses[referred] |= inSecret
		case s.verdict.secret && s.verdict.trait != kinds.MayBePlain:
			g.uses[referred] |= inSecretArgument
		}
	}
	for _, o := range objects {
		// A state does not show what a write-only argument took, but only what its resource depends on.
		blocks := slices.DeleteFunc(slices.Clone(o.Dependencies), func(block string) bool { return !strings.Contains(block, "random_") })
		if len(blocks) > 0 && (strings.HasPrefix(o.Kind, "mayfly_") && o.Kind != "mayfly_receipt" || o.HasPin()) {
			for _, block := range blocks {
				g.uses[place{file: o.file, address: block}] |= inSecret
			}
		}
	}
	return names
}

// weigh notes the generators that a part of a secret is made from, and stops following a part whose only random piece is a name.
func (g generators) weigh(p *part, names []string) {
	g.set.Each(p.text, func(i, _ int) {
		switch s := g.spellings[i]; {
		case g.uses[s.place.instance()]&inName != 0:
			rest := strings.NewReplacer(s.text, "", strings.ToLower(s.text), "").Replace(p.text)
			isInAName := func(name string) bool { return strings.Contains(name, strings.TrimSpace(p.text)) }
			isMoreThanAName := detect.LooksRandom(rest) || p.isDocument || p.likelihood == certain && !slices.ContainsFunc(names, isInAName)
			p.follow = p.follow && isMoreThanAName
		case len(s.text) >= detect.ShortestCopy && strings.Contains(p.text, s.text) && p.isMadeFrom(s.text):
			g.uses[s.place.instance()] |= inSecret
		}
	})
}

// isMadeFrom tells a password that contains a generated value from a bucket's name that does.
func (p part) isMadeFrom(value string) bool {
	if strings.TrimSpace(p.text) == value {
		return p.follow || p.likelihood >= likely
	}
	return p.follow && !p.isDocument && (p.likelihood == certain || len(value) >= 16 && 2*len(value) > len(p.text))
}

// isName reports whether a leaf is a resource's name, ID or ARN. An ID that is a URL may well hold a token.
func (l *leaf) isName() bool {
	attribute := l.attribute()
	words := []string{"name", "username", "id", "identifier", "arn", "bucket", "prefix", "domain", "fqdn", "alias"}
	last := attribute.name[strings.LastIndexByte(attribute.name, '_')+1:]
	return attribute.isAttribute && slices.Contains(words, last) && !l.verdict.secret && !strings.Contains(l.text, "://")
}

// namedAsSecret goes by a block's name, and by its instance key.
func namedAsSecret(address string) bool {
	block := statefile.BlockOf(address)
	name := block[strings.LastIndexByte(block, '.')+1:]
	ownKey := statefile.StringKeys(address[max(strings.LastIndex(address, "."+name+"["), 0):])
	return detect.IsTelling(name) || strings.HasSuffix(address, "]") && slices.ContainsFunc(ownKey, detect.IsTelling)
}
