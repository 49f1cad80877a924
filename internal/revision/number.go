package revision

import "terraform-provider-mayfly/internal/awsclient/stored"

// number is the time of the current version, in Unix seconds.
//
// A roll-back makes an older version current, and helm writes only when the
// number rises. So after one, it is one above the time of the version that was
// rolled back. A version that has only been staged, as by a rotation that is
// under way, plays no part.
func number(r stored.Revision) int64 {
	if r.Previous.Made.After(r.Current.Made) {
		return r.Previous.Made.Unix() + 1
	}
	return r.Current.Made.Unix()
}
