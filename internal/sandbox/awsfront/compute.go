package awsfront

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"strings"
)

// Cluster is what EKS says of a cluster.
type Cluster struct {
	Status        string
	Endpoint      string
	CACertificate []byte
	OutpostID     string // its ID, if it is on Outposts
	// EtcdInstanceType is set for the newer kind of cluster on Outposts.
	EtcdInstanceType string
}

// SetCluster makes or replaces an EKS cluster.
func (f *Front) SetCluster(name string, cluster Cluster) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clusters[name] = cluster
}

func (f *Front) describeCluster(req request) reply {
	name := path.Base(req.URL.Path)
	f.mu.Lock()
	cluster, ok := f.clusters[name]
	f.mu.Unlock()
	if !ok {
		return refuse(req, http.StatusNotFound, "ResourceNotFoundException", "No cluster found for name: "+name+".")
	}
	described := object{"name": encode(name), "status": encode(cluster.Status)}
	if cluster.Endpoint != "" {
		described["endpoint"] = encode(cluster.Endpoint)
		described["certificateAuthority"] = encode(object{"data": encode(cluster.CACertificate)})
	}
	if cluster.OutpostID != "" {
		described["id"], described["outpostConfig"] = encode(cluster.OutpostID), []byte("{}")
	}
	if cluster.EtcdInstanceType != "" {
		described["outpostConfig"] = encode(object{"etcdInstanceType": encode(cluster.EtcdInstanceType)})
	}
	return jsonReply(http.StatusOK, map[string]object{"cluster": described})
}

// Function is the code of a Lambda function. moto runs none without Docker.
type Function func(payload []byte) (result []byte, failed bool)

// SetFunction makes or replaces a function. One named "echo" is there from the start.
func (f *Front) SetFunction(name string, function Function) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.functions[name] = function
}

// NotReady has Lambda refuse the function's next invocation without running it.
// Each call adds one refusal.
func (f *Front) NotReady(function, code, message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notReady[function] = append(f.notReady[function], refusal{code, message})
}

func (f *Front) invoke(req request) reply {
	name := path.Base(path.Dir(req.URL.Path))
	name = name[strings.LastIndexByte(name, ':')+1:]
	f.mu.Lock()
	function, refusals := f.functions[name], f.notReady[name]
	f.notReady[name] = refusals[min(1, len(refusals)):]
	f.mu.Unlock()
	if len(refusals) > 0 {
		return refuse(req, http.StatusConflict, refusals[0].code, refusals[0].message)
	}
	if function == nil {
		return refuse(req, http.StatusNotFound, "ResourceNotFoundException", "Function not found: "+name)
	}
	result, failed := function(req.body)
	header := http.Header{"X-Amz-Executed-Version": {cmp.Or(req.URL.Query().Get("Qualifier"), "$LATEST")}}
	if failed {
		header.Set("X-Amz-Function-Error", "Unhandled")
	}
	if req.Header.Get("X-Amz-Log-Type") == "Tail" {
		header.Set("X-Amz-Log-Result", base64.StdEncoding.EncodeToString(append([]byte("returned "), result...)))
	}
	return reply{http.StatusOK, header, result}
}
