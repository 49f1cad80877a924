package secretmap

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// ErrSOPS is the refusal of a text that holds SOPS's ciphertext.
var ErrSOPS = errors.New("SOPS has encrypted it, so its values are ciphertext")

const sopsPrefix = "ENC[AES256_GCM,"

// SOPS writes each encrypted value in this form. So it does its own checksum,
// which every document has, however few of the values are encrypted.
var sopsValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(sopsPrefix) + `data:[^,]*,iv:[^,]+,tag:[^,]+,type:\w+]`)
})

func holdsCiphertext(text string) bool {
	return strings.Contains(text, sopsPrefix) && sopsValue().MatchString(text)
}
