// Package stored holds what Secrets Manager and Parameter Store have in common: a
// value, its revision, and the reading of many values at once.
package stored

import (
	"time"

	"terraform-provider-mayfly/internal/fault"
)

// Value is a stored value. Only Secrets Manager has binary ones.
type Value struct {
	Bytes  []byte
	Binary bool
}

// DatedVersion is a version's ID, and when it was made.
type DatedVersion struct {
	ID   string
	Made time.Time
}

// Revision is what can be known of the current version with no right to its value.
type Revision struct {
	// ARN and Name are those of the secret or the parameter.
	ARN, Name string

	Current DatedVersion
	// Previous is the version that was current before. It is zero for a parameter.
	Previous DatedVersion
}

// StillLagging is the failure of a read that stays behind a write of this process.
func StillLagging() *fault.Error {
	return &fault.Error{
		Cause: "AWS still answers with an older version than the one that was last written.",
		Fix:   "Its reads can lag its writes. Wait a moment, then run again.",
	}
}
