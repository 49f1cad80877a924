package awsfront

import "bytes"

var databaseOperations = handlers{
	"rds:CreateDBCluster":       (*Front).documentDB,
	"rds:DescribeDBClusters":    (*Front).documentDB,
	"redshift:DescribeClusters": (*Front).describeRedshift,
}

// documentDB keeps a DocumentDB cluster as a Neptune one, since moto lacks that engine and the API is the same.
func (f *Front) documentDB(req request) reply {
	req.body = bytes.Replace(req.body, []byte("Engine=docdb"), []byte("Engine=neptune"), 1)
	out := f.forward(req)
	out.body = bytes.ReplaceAll(out.body, []byte("<Engine>neptune<"), []byte("<Engine>docdb<"))
	return out
}

// describeRedshift adds the fields that hashicorp/aws waits for, and moto leaves out.
func (f *Front) describeRedshift(req request) reply {
	const missing = "<ClusterAvailabilityStatus>Available</ClusterAvailabilityStatus><MultiAZ>Disabled</MultiAZ>" +
		"<AvailabilityZoneRelocationStatus>disabled</AvailabilityZoneRelocationStatus>"
	out := f.forward(req)
	out.body = bytes.ReplaceAll(out.body, []byte("<ClusterStatus>"), []byte(missing+"<ClusterStatus>"))
	return out
}
