package awsfront

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

var secretOperations = handlers{
	"secretsmanager:BatchGetSecretValue":      (*Front).batchGetSecretValue,
	"secretsmanager:DescribeSecret":           (*Front).describeSecret,
	"secretsmanager:GetSecretValue":           (*Front).getSecretValue,
	"secretsmanager:ListSecrets":              (*Front).listSecrets,
	"secretsmanager:ListSecretVersionIds":     (*Front).listSecretVersionIDs,
	"secretsmanager:UpdateSecretVersionStage": (*Front).updateSecretVersionStage,
	"secretsmanager:PutSecretValue":           (*Front).putSecretValue,
}

type secretState struct {
	// writing makes one step of a write that takes moto several.
	writing sync.Mutex
	created sync.Map // times finer than moto's seconds, by version ID
	// moved has the ARNs whose AWSCURRENT was moved by label. moto then still
	// takes the version that was last put for the current one.
	moved       sync.Map
	marks       sync.Map // members to add to a description, by name
	listings    sync.Map // the frozen pages of ListSecrets, by request
	frozen      atomic.Bool
	onlyCurrent atomic.Bool
}

// AllowOnlyCurrent applies a policy that is conditioned on secretsmanager:VersionStage:
// a read must name AWSCURRENT.
func (f *Front) AllowOnlyCurrent() {
	f.secrets.onlyCurrent.Store(true)
}

// MarkReplica makes the named secret a replica of one in another region.
func (f *Front) MarkReplica(name, primaryRegion string) {
	f.secrets.marks.Store(name, object{"PrimaryRegion": encode(primaryRegion)})
}

// MarkOwned makes the named secret one that a service, such as "rds", manages.
func (f *Front) MarkOwned(name, service string) {
	f.secrets.marks.Store(name, object{"OwningService": encode(service)})
}

func (f *Front) markOf(name string) object {
	stored, _ := f.secrets.marks.Load(name)
	mark, _ := stored.(object)
	return mark
}

// FreezeListings makes ListSecrets repeat its first answer to each request from
// now on, as it may for five minutes.
func (f *Front) FreezeListings() {
	f.secrets.frozen.Store(true)
}

func (f *Front) listSecrets(req request) reply {
	answer := f.afterEmptyPage(req)
	if f.secrets.frozen.Load() {
		first, _ := f.secrets.listings.LoadOrStore(string(req.body), answer)
		answer, _ = first.(reply)
	}
	return answer
}

// foreignAccount returns the account in a secret's ARN, unless it is this one.
func (f *Front) foreignAccount(id string) (string, bool) {
	parsed, err := arn.Parse(id)
	return parsed.AccountID, err == nil && parsed.AccountID != f.ID
}

// getSecretValue tells a missing version from a missing secret. Every account
// shares its secrets with every other.
func (f *Front) getSecretValue(req request) reply {
	input := decode[object](req.body)
	id := input["SecretId"]
	if refusal, ok := f.withheld(req, decode[string](id)); ok {
		return refusal
	}
	if f.secrets.onlyCurrent.Load() && input.text("VersionStage") != currentStage {
		return refuse(req, http.StatusBadRequest, "AccessDeniedException", "No policy allows this read of "+decode[string](id)+".")
	}
	if account, foreign := f.foreignAccount(decode[string](id)); foreign {
		return New(account, f.moto, f.keys).getSecretValue(req)
	}
	if input["VersionId"] == nil && input["VersionStage"] == nil {
		input["VersionStage"] = encode(currentStage)
	}
	answer := f.forward(as(req, "GetSecretValue", input))
	if code := answer.refusal().code; code == "ResourceNotFoundException" {
		switch secret, described := f.describe(req, id); {
		case secret.DeletedDate != nil:
			return markedForDeletion(req)
		case described.ok():
			return refuse(req, http.StatusBadRequest, code, "Secrets Manager can't find the specified secret value for that version.")
		}
	}
	version := decode[object](answer.body)
	if created, known := f.secrets.created.Load(version.text("VersionId")); known {
		version["CreatedDate"] = encode(created)
		answer.body = encode(version)
	}
	return answer
}

func markedForDeletion(req request) reply {
	return refuse(req, http.StatusBadRequest, "InvalidRequestException", "You can't perform this operation on the secret because it was marked for deletion.")
}

// batchGetSecretValue caps the list, reports each failure inside a successful
// reply, names a secret once however often it is asked for, and keeps no order.
// It refuses another account's ARN, as AWS may.
func (f *Front) batchGetSecretValue(req request) reply {
	ids := decode[struct{ SecretIDList []string }](req.body).SecretIDList
	if len(ids) == 0 || len(ids) > 20 {
		return invalid(req, "SecretIdList must have 1 to 20 members.")
	}
	if slices.ContainsFunc(ids, func(id string) bool { _, foreign := f.foreignAccount(id); return foreign }) {
		return refuse(req, http.StatusBadRequest, "AccessDeniedException", "A batch cannot read another account's secret.")
	}
	found := map[string]object{}
	for _, value := range decode[struct{ SecretValues []object }](f.forward(req).body).SecretValues {
		if _, moved := f.secrets.moved.Load(value.text("ARN")); !moved && !f.secrets.onlyCurrent.Load() {
			found[value.text("Name")] = value
		}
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
		maps.Copy(secret, f.markOf(secret.text("Name")))
		answer.body = encode(secret)
	}
	return answer
}
