package config

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxFileBytes = 32 << 20
	maxNesting   = 1000
)

// nestsTooDeeply guards the parser, which calls itself for each bracket and each operator and would overflow the stack.
func nestsTooDeeply(source []byte) (line int, tooDeep bool) {
	suspects := 0
	for _, c := range []byte("([{!?+-*/%<>=&|") {
		suspects += bytes.Count(source, []byte{c})
	}
	if suspects <= maxNesting {
		return 0, false
	}
	// A level is an open bracket, with the depth at which each item inside it starts.
	type level struct {
		depth          int
		endsAtLineEnds bool
	}
	depth, open := 0, []level{{0, true}}
	tokens, _ := hclsyntax.LexConfig(source, "", hcl.InitialPos) // The parser reports the errors.
	for _, token := range tokens {
		switch inner := open[len(open)-1]; token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc,
			hclsyntax.TokenTemplateInterp:
			depth++
			open = append(open, level{depth, token.Type == hclsyntax.TokenOBrace})
		case hclsyntax.TokenTemplateControl: // What follows a directive may be inside it.
			depth += 2
			open = append(open, level{depth, false})
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc,
			hclsyntax.TokenTemplateSeqEnd:
			if len(open) > 1 {
				depth, open = inner.depth-1, open[:len(open)-1]
			}
		case hclsyntax.TokenComma:
			depth = inner.depth
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if inner.endsAtLineEnds && bytes.HasSuffix(token.Bytes, []byte("\n")) {
				depth = inner.depth
			}
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp,
			hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan,
			hclsyntax.TokenGreaterThanEq:
			depth++
		default:
		}
		if depth > maxNesting {
			return token.Range.Start.Line, true
		}
	}
	return 0, false
}
