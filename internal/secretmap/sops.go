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

// sopsValue matches a value that SOPS has encrypted. Every SOPS document has at least one, its checksum.
var sopsValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(sopsPrefix) + `data:[^,]*,iv:[^,]+,tag:[^,]+,type:\w+]`)
})

func holdsCiphertext(text string) bool {
	return strings.Contains(text, sopsPrefix) && sopsValue().MatchString(text)
}
