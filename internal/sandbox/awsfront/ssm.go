package awsfront

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/ssm/types"
)

var parameterOperations = handlers{
	"ssm:DeleteParameter":     (*Front).deleteParameter,
	"ssm:DescribeParameters":  (*Front).describeParameters,
	"ssm:GetParameter":        (*Front).getParameter,
	"ssm:GetParameters":       (*Front).getParameters,
	"ssm:GetParametersByPath": (*Front).afterEmptyPage,
	"ssm:GetServiceSetting":   (*Front).getServiceSetting,
	"ssm:PutParameter":        (*Front).putParameter,
}

type parameterState struct {
	defaultTier atomic.Pointer[types.ParameterTier]
	// dataTypes has, by name, the data types that moto does not know. Only descriptions show them.
	dataTypes sync.Map
}

// SetDefaultTier sets the tier of a put that names none.
func (f *Front) SetDefaultTier(tier types.ParameterTier) {
	f.parameters.defaultTier.Store(&tier)
}

func (f *Front) defaultTier() string {
	return string(*cmp.Or(f.parameters.defaultTier.Load(), new(types.ParameterTierStandard)))
}

func (f *Front) getServiceSetting(request) reply {
	return jsonReply(http.StatusOK, map[string]object{"ServiceSetting": {"SettingValue": encode(f.defaultTier())}})
}

var parameterID = regexp.MustCompile(`^(?:arn:[^:]+:ssm:[^:]+:\d+:parameter)?([^:]+)(:.+)?$`)

// getParameter takes an ARN with a selector, and reports the selector apart from the name.
func (f *Front) getParameter(req request) reply {
	input := decode[object](req.body)
	id := parameterID.FindStringSubmatch(input.text("Name"))
	if id == nil {
		return invalid(req, "The name is not valid.")
	}
	name, selector := id[1], id[2]
	if refusal, ok := f.withheld(req, name); ok {
		return refusal
	}
	input["Name"] = encode(name + selector)
	answer := f.forward(as(req, "GetParameter", input))
	if answer.ok() && selector != "" {
		parameter := decode[struct{ Parameter object }](answer.body).Parameter
		parameter["Selector"] = encode(selector)
		answer.body = encode(map[string]object{"Parameter": parameter})
	}
	return answer
}

// getParameters takes ARNs and selectors, sorts and de-duplicates, and fails
// whole for one parameter that may not be read.
func (f *Front) getParameters(req request) reply {
	input := decode[object](req.body)
	names := decode[[]string](input["Names"])
	if len(names) == 0 || len(names) > 10 {
		return invalid(req, "Names must have 1 to 10 members.")
	}
	plain := map[string]object{}
	for _, parameter := range decode[struct{ Parameters []object }](f.forward(req).body).Parameters {
		plain[parameter.text("Name")] = parameter
	}

	found, missing := map[string]object{}, []string{}
	for _, name := range names {
		if refusal, ok := f.withheld(req, name); ok {
			return refusal
		}
		parameter := plain[name]
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ":") }) {
			single := f.getParameter(as(req, "GetParameter", object{"Name": encode(name), "WithDecryption": input["WithDecryption"]}))
			parameter = decode[struct{ Parameter object }](single.body).Parameter
		}
		if parameter == nil {
			missing = append(missing, name)
		} else {
			found[parameter.text("Name")+parameter.text("Selector")] = parameter
		}
	}
	sorted := []object{}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		sorted = append(sorted, found[key])
	}
	return jsonReply(http.StatusOK, object{"Parameters": encode(sorted), "InvalidParameters": encode(missing)})
}

func (f *Front) describeParameters(req request) reply {
	answer := f.afterEmptyPage(req)
	if answer.ok() {
		page := decode[object](answer.body)
		parameters := decode[[]object](page["Parameters"])
		for _, parameter := range parameters {
			if dataType, own := f.parameters.dataTypes.Load(parameter.text("Name")); own {
				parameter["DataType"] = encode(dataType)
			}
			parameter["ARN"] = encode(fmt.Sprintf("arn:aws:ssm:%s:%s:parameter/%s", req.region, f.ID, strings.TrimPrefix(parameter.text("Name"), "/")))
		}
		page["Parameters"] = encode(parameters)
		answer.body = encode(page)
	}
	return answer
}

// deleteParameter drops the tags too, which moto would hand to a successor.
func (f *Front) deleteParameter(req request) reply {
	resource := object{"ResourceType": encode("Parameter"), "ResourceId": decode[object](req.body)["Name"]}
	keys := []string{}
	for _, tag := range decode[struct{ TagList []object }](f.forward(as(req, "ListTagsForResource", resource)).body).TagList {
		keys = append(keys, tag.text("Key"))
	}
	resource["TagKeys"] = encode(keys)
	f.forward(as(req, "RemoveTagsFromResource", resource))
	return f.forward(req)
}

// putParameter enforces sizes and tiers, and keeps what an overwrite omits.
func (f *Front) putParameter(req request) reply {
	input := decode[object](req.body)
	value, overwrite := input.text("Value"), decode[bool](input["Overwrite"])
	prior := object{}
	if overwrite {
		filter := []object{{"Key": encode("Name"), "Option": encode("Equals"), "Values": encode([]string{input.text("Name")})}}
		described := f.forward(as(req, "DescribeParameters", map[string][]object{"ParameterFilters": filter}))
		for _, parameter := range decode[struct{ Parameters []object }](described.body).Parameters {
			prior = parameter
		}
	}
	for _, kept := range []string{"KeyId", "Description", "AllowedPattern"} {
		if input[kept] == nil && prior[kept] != nil && (kept != "KeyId" || input.text("Type") == "SecureString") {
			input[kept] = prior[kept]
		}
	}
	tier, length := cmp.Or(input.text("Tier"), f.defaultTier()), utf8.RuneCountInString(value)
	dataType, priorType := cmp.Or(input.text("DataType"), "text"), prior.text("DataType")
	advancedOnly := slices.Contains([]string{"url", "json", "jsonc"}, dataType)
	if input["Tier"] == nil && prior.text("Tier") == "Advanced" {
		tier = "Advanced"
	}
	if tier == "Intelligent-Tiering" {
		if tier = cmp.Or(prior.text("Tier"), "Standard"); length > 4096 || advancedOnly {
			tier = "Advanced"
		}
	}

	switch {
	case value == "", length > 8192, length > 4096 && tier == "Standard":
		return invalid(req, "The value is empty, or too long for the tier.")
	case strings.Contains(value, "{{") && strings.Contains(value, "}}"):
		return invalid(req, "Parameter value can't nest another parameter: "+value)
	case overwrite && input["Tags"] != nil:
		return invalid(req, "Tags and overwrite can't be used together.")
	case prior.text("Tier") == "Advanced" && tier == "Standard":
		return invalid(req, "An advanced parameter can't be downgraded.")
	case advancedOnly && tier == "Standard":
		return invalid(req, "This data type needs the advanced tier.")
	case priorType != "" && priorType != dataType && strings.Contains(priorType+dataType, "aws:"):
		return invalid(req, "The data type cannot change to or from this one.")
	case input["KeyId"] != nil && input.text("Type") != "SecureString":
		return invalid(req, "KeyId is for SecureString parameters only.")
	case input.text("DataType") == "aws:ec2:image" && !strings.HasPrefix(value, "ami-"):
		// SSM answers before it checks the image, and then stores nothing.
		return jsonReply(http.StatusOK, object{"Version": encode(decode[int](prior["Version"]) + 1), "Tier": encode(tier)})
	}
	input["Tier"] = encode(tier)
	motoKnows := dataType == "text" || dataType == "aws:ec2:image"
	if !motoKnows {
		input["DataType"] = encode("text")
	}
	answer := f.forward(as(req, "PutParameter", input))
	if answer.ok() {
		if f.parameters.dataTypes.Delete(input.text("Name")); !motoKnows {
			f.parameters.dataTypes.Store(input.text("Name"), dataType)
		}
		answer.body = encode(object{"Version": decode[object](answer.body)["Version"], "Tier": input["Tier"]})
	}
	return answer
}
