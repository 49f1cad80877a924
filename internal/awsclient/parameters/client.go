// Package parameters reads and writes SSM's Parameter Store. AWS's reads can lag its
// writes, so it remembers what this process wrote and never answers with anything older.
package parameters

import "terraform-provider-mayfly/internal/awsclient"

// Client is the service as one identity sees it in one region.
type Client struct {
	*awsclient.Client

	writes *writeLog
}

// New makes no call. All clients of one configured provider know of each other's writes.
func New(client *awsclient.Client) *Client {
	return &Client{client, awsclient.Shared[writeLog](client)}
}
