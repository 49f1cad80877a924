package awsclient

// writeLog is what one configured provider has written.
type writeLog struct{}
