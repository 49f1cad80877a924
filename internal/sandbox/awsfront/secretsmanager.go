package awsfront

import (
	"maps"
	"net/http"
	"slices"
)

var secretOperations = handlers{
	"secretsmanager:BatchGetSecretValue": (*Front).batchGetSecretValue,
	"secretsmanager:DescribeSecret":      (*Front).describeSecret,
	"secretsmanager:GetSecretValue":      (*Front).getSecretValue,
	"secretsmanager:ListSecrets":         (*Front).afterEmptyPage,
	"secretsmanager:PutSecretValue":      (*Front).putSecretValue,
}

type secretState struct{}

// getSecretValue tells a missing version from a missing secret.
func (f *Front) getSecretValue(req request) reply {
	id := decode[object](req.body)["SecretId"]
	if refusal, ok := f.withheld(req, decode[string](id)); ok {
		return refusal
	}
	answer := f.forward(req)
	if code := answer.refusal().code; code == "ResourceNotFoundException" && f.forward(as(req, "DescribeSecret", object{"SecretId": id})).ok() {
		return refuse(req, http.StatusBadRequest, code, "Secrets Manager can't find the specified secret value for that version.")
	}
	return answer
}

// batchGetSecretValue caps the list, reports each failure inside a successful
// reply, names a secret once however often it is asked for, and keeps no order.
func (f *Front) batchGetSecretValue(req request) reply {
	ids := decode[struct{ SecretIDList []string }](req.body).SecretIDList
	if len(ids) == 0 || len(ids) > 20 {
		return invalid(req, "SecretIdList must have 1 to 20 members.")
	}
	found := map[string]object{}
	for _, value := range decode[struct{ SecretValues []object }](f.forward(req).body).SecretValues {
		found[value.text("Name")] = value
	}

	values, failures := map[string]object{}, []map[string]string{}
	for _, id := range ids {
		if _, withheld := f.withheld(req, id); found[id] != nil && !withheld {
			values[found[id].text("ARN")] = found[id]
		} else if single := f.getSecretValue(as(req, "GetSecretValue", map[string]string{"SecretId": id})); single.ok() {
			value := decode[object](single.body)
			values[value.text("ARN")] = value
		} else {
			failures = append(failures, map[string]string{"SecretId": id, "ErrorCode": single.refusal().code, "Message": single.refusal().message})
		}
	}
	return jsonReply(http.StatusOK, object{"SecretValues": encode(slices.AppendSeq([]object{}, maps.Values(values))), "Errors": encode(failures)})
}

// describeSecret lists only the versions that have a stage.
func (f *Front) describeSecret(req request) reply {
	answer := f.forward(req)
	if answer.ok() {
		secret := decode[object](answer.body)
		stages := decode[map[string][]string](secret["VersionIdsToStages"])
		maps.DeleteFunc(stages, func(_ string, stages []string) bool { return len(stages) == 0 })
		secret["VersionIdsToStages"] = encode(stages)
		answer.body = encode(secret)
	}
	return answer
}

func (f *Front) putSecretValue(req request) reply {
	type version struct {
		SecretString string
		SecretBinary []byte
	}
	input, value := decode[object](req.body), decode[version](req.body)
	if size := len(value.SecretString) + len(value.SecretBinary); size == 0 || size > 65536 {
		return invalid(req, "The value must have 1 to 65536 bytes.")
	}
	if decode[object](f.forward(as(req, "DescribeSecret", object{"SecretId": input["SecretId"]})).body)["DeletedDate"] != nil {
		return refuse(req, http.StatusBadRequest, "InvalidRequestException", "You can't perform this operation on the secret because it was marked for deletion.")
	}
	// A repeated token does nothing, not even move AWSCURRENT back.
	earlier := f.forward(as(req, "GetSecretValue", object{"SecretId": input["SecretId"], "VersionId": input["ClientRequestToken"]}))
	if !earlier.ok() {
		return f.forward(req)
	}
	if !slices.Equal(encode(decode[version](earlier.body)), encode(value)) {
		return refuse(req, http.StatusBadRequest, "ResourceExistsException", "A version with this token has other content.")
	}
	secret := decode[object](earlier.body)
	return jsonReply(http.StatusOK, object{"ARN": secret["ARN"], "Name": secret["Name"], "VersionId": secret["VersionId"]})
}
