package awsfront

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	currentStage = "AWSCURRENT"
	maxStages    = 20
)

type describedSecret struct {
	ARN, Name          string
	DeletedDate        *float64
	VersionIDsToStages map[string][]string
}

func (f *Front) describe(req request, id []byte) (describedSecret, reply) {
	answer := f.forward(as(req, "DescribeSecret", object{"SecretId": id}))
	return decode[describedSecret](answer.body), answer
}

// holder returns the version that has the stage, or "".
func (s describedSecret) holder(stage string) string {
	for id, stages := range s.VersionIDsToStages {
		if slices.Contains(stages, stage) {
			return id
		}
	}
	return ""
}

// refuseWrite gives the reason why a secret cannot be written with these stages, if there is one.
func (f *Front) refuseWrite(req request, secret describedSecret, stages ...string) (reply, bool) {
	for _, held := range secret.VersionIDsToStages {
		stages = slices.Concat(stages, held)
	}
	switch {
	case secret.DeletedDate != nil:
		return markedForDeletion(req), true
	case f.markOf(secret.Name) != nil:
		return refuse(req, http.StatusBadRequest, "InvalidRequestException", "Operation not permitted on a replica secret, or on one that another service manages."), true
	case len(slices.Compact(slices.Sorted(slices.Values(stages)))) > maxStages:
		return refuse(req, http.StatusBadRequest, "LimitExceededException", "A secret can have at most 20 staging labels."), true
	}
	return reply{}, false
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
	f.secrets.writing.Lock()
	defer f.secrets.writing.Unlock()
	secret, _ := f.describe(req, input["SecretId"])
	stages, id := decode[[]string](input["VersionStages"]), input.text("ClientRequestToken")
	if refusal, refused := f.refuseWrite(req, secret, stages...); refused {
		return refusal
	}
	// A repeated token does nothing, not even move AWSCURRENT back.
	if held, repeated := secret.VersionIDsToStages[id]; repeated {
		earlier := f.forward(as(req, "GetSecretValue", object{"SecretId": input["SecretId"], "VersionId": encode(id)}))
		if !slices.Equal(encode(decode[version](earlier.body)), encode(value)) {
			return refuse(req, http.StatusBadRequest, "ResourceExistsException", "A version with this token has other content.")
		}
		return jsonReply(http.StatusOK, object{"ARN": encode(secret.ARN), "Name": encode(secret.Name), "VersionId": encode(id), "VersionStages": encode(held)})
	}

	f.secrets.created.Store(id, float64(time.Now().UnixMilli())/1000)
	if _, moved := f.secrets.moved.Load(secret.ARN); !moved || (stages != nil && !slices.Contains(stages, currentStage)) {
		return f.forward(req)
	}
	// moto would take AWSCURRENT from the wrong version, so it is moved apart from the put.
	others := slices.DeleteFunc(append([]string{}, stages...), func(stage string) bool { return stage == currentStage })
	input["VersionStages"] = encode(others)
	answer := f.forward(as(req, "PutSecretValue", input))
	if answer.ok() {
		f.moveStage(req, secret, currentStage, secret.holder(currentStage), id)
		put := decode[object](answer.body)
		put["VersionStages"] = encode(append(others, currentStage))
		answer.body = encode(put)
	}
	return answer
}

// updateSecretVersionStage moves a label only from the version that holds it.
func (f *Front) updateSecretVersionStage(req request) reply {
	input := decode[object](req.body)
	stage, from, to := input.text("VersionStage"), input.text("RemoveFromVersionId"), input.text("MoveToVersionId")
	f.secrets.writing.Lock()
	defer f.secrets.writing.Unlock()
	secret, described := f.describe(req, input["SecretId"])
	if !described.ok() {
		return described
	}
	if refusal, refused := f.refuseWrite(req, secret, stage); refused {
		return refusal
	}
	_, exists := secret.VersionIDsToStages[to]
	switch holder := secret.holder(stage); {
	case to != "" && !exists:
		return refuse(req, http.StatusBadRequest, "ResourceNotFoundException", "Secrets Manager can't find the specified secret value for that version.")
	case to != "" && to == holder && (from == "" || from == holder):
		return jsonReply(http.StatusOK, map[string]string{"ARN": secret.ARN, "Name": secret.Name})
	case from != holder, to == "" && stage == currentStage:
		return refuse(req, http.StatusBadRequest, "InvalidParameterException", "Staging label "+stage+" is currently attached to version "+holder+".")
	}
	return f.moveStage(req, secret, stage, from, to)
}

func (f *Front) moveStage(req request, secret describedSecret, stage, from, to string) reply {
	// A plain put to moto would also drop a label of the user's own from the version that was current.
	if stage == currentStage || (to != "" && !strings.HasPrefix(stage, "AWS")) {
		f.secrets.moved.Store(secret.ARN, true)
	}
	return f.forward(as(req, "UpdateSecretVersionStage", map[string]string{
		"SecretId": secret.ARN, "VersionStage": stage, "RemoveFromVersionId": from, "MoveToVersionId": to,
	}))
}

// listSecretVersionIDs gives each version's own time, and those with no stage only on request.
func (f *Front) listSecretVersionIDs(req request) reply {
	input := decode[object](req.body)
	secret, described := f.describe(req, input["SecretId"])
	if !described.ok() {
		return described
	}
	versions := []object{}
	for id, stages := range secret.VersionIDsToStages {
		if len(stages) == 0 && !decode[bool](input["IncludeDeprecated"]) {
			continue
		}
		version := object{"VersionId": encode(id), "VersionStages": encode(stages)}
		if created, known := f.secrets.created.Load(id); known {
			version["CreatedDate"] = encode(created)
		} else {
			// CreateSecret made it.
			version["CreatedDate"] = decode[object](described.body)["CreatedDate"]
		}
		versions = append(versions, version)
	}
	return jsonReply(http.StatusOK, object{"ARN": encode(secret.ARN), "Name": encode(secret.Name), "Versions": encode(versions)})
}
