package kinds

import "terraform-provider-mayfly/internal/tool/statefile"

// The ways out that several rows share.
const (
	// A generated value may exist nowhere but in the state. The move carries it into the secret.
	fixGenerator = "move to mayfly_secretsmanager_secret_data, fed by ephemeral "
	fixConstant  = "replace the constant with an ephemeral variable or resource"
	fixBoot      = "store it in a sink, and have the script fetch it when the machine starts"
	fixFile      = "store it in a sink, and have whatever needs the file fetch it from there"
	fixRefer     = "put it in a mayfly_kubernetes_secret, and refer to that"
	fixElsewhere = "pass it in as an ephemeral variable, or use the provider's ephemeral resource if it has one"

	replaces   = " (this replaces the object)"
	mayReplace = " (this may replace the object)"
	newerTLS   = " (needs a hashicorp/tls newer than 4.3)"
	newerAWS   = " (needs a hashicorp/aws newer than 6.46)"
)

// general returns the rows for Terraform itself, for Mayfly, and for every provider.
func general() []Row {
	return []Row{
		{Kinds: statefile.KindOutput, MayHold: "value", Fix: "remove the output, or output the secret's name or ARN"},
		{Kinds: statefile.KindVariable, MayHold: "value", Fix: "set ephemeral = true on the variable, and give it no default"},
		{Kinds: statefile.KindChecks, MayHold: "value", Fix: "keep the secret out of the condition's error_message"},
		{Kinds: statefile.KindProvider, Fix: fixConstant, Secret: `*password *secret secret_key token access_token client_key private_key
			config_raw kubernetes.token kubernetes.client_key`},
		{Kinds: "ephemeral.*", Secret: "client_secret password", Fix: fixConstant},
		{Kinds: "*", Secret: "*_wo set_wo.value", Public: "*_wo_version *_wo_revision has_*_wo set_wo.name set_wo.type",
			Trait: WriteOnly, Fix: fixConstant},
		// These hold the names of keys, and Mayfly's own random marks.
		{Kinds: "mayfly_* data.mayfly_*", Public: "(private) keys plain_keys moved_values owner receipt revision"},
		{Kinds: "terraform_data", Secret: "store.input store.output store.sensitive_output",
			Fix: "keep the value in a sink, and read it with an ephemeral resource"},
		{Kinds: "action.*", MayHold: "*", Fix: "give the action the secret's name or ARN, not its value"},
		{Kinds: "terraform_data", MayHold: "input output", Fix: "pass a sink's revision, or data mayfly_revision, not the value"},
		{Kinds: "terraform_data null_resource", MayHold: "triggers triggers_replace",
			Fix: "pass a sink's revision, or data mayfly_revision, not the value", Caveat: replaces},
		{Kinds: "data.terraform_remote_state", MayHold: "outputs",
			Fix: "remove that state's output, and read the secret as an ephemeral resource"},
		{Kinds: "data.http", Public: "response_headers"},
		{Kinds: "data.local_sensitive_file", Secret: "content content_base64", Fix: "use ephemeral mayfly_file"},
		{Kinds: "data.local_file", MayHold: "content content_base64", Fix: "use ephemeral mayfly_file"},
		{Kinds: "local_sensitive_file", Secret: "content content_base64", Fix: fixFile},
		{Kinds: "local_file", Secret: "sensitive_content", MayHold: "content content_base64", Fix: fixFile},
		{Kinds: "*cloudinit_config data.template_file", MayHold: "part rendered template vars", Fix: fixBoot},
	}
}

// peers returns the rows for the random, tls, kubernetes and helm providers.
func peers() []Row {
	return []Row{
		{Kinds: "random_password", Secret: "result bcrypt_hash", Trait: Source, Fix: fixGenerator + "random_password"},
		{Kinds: "random_bytes", Secret: "base64 hex", Trait: Source, Fix: fixGenerator + "random_bytes"},
		{Kinds: "random_string", MayHold: "id result", Trait: MayBeAName, Fix: fixGenerator + "random_password"},
		{Kinds: "random_id", MayHold: "id hex dec b64_*", Trait: MayBeAName, Fix: fixGenerator + "random_bytes"},
		{Kinds: "random_uuid*", MayHold: "id result", Trait: MayBeAName,
			Fix: "store it first, in a sink; then pin that with keep_existing, and remove the generator"},

		{Kinds: "tls_private_key", Secret: "private_key_*", Trait: Source, Fix: fixGenerator + "tls_private_key",
			Caveat: ", if no tls resource signs with it"},
		{Kinds: "data.tls_public_key", Secret: "private_key_*", Fix: "use ephemeral tls_public_key"},
		{Kinds: "tls_cert_request tls_self_signed_cert", Secret: "private_key_pem",
			Fix: "use private_key_pem_wo" + newerTLS, Caveat: mayReplace},
		{Kinds: "tls_locally_signed_cert", Secret: "ca_private_key_pem", Fix: "use ca_private_key_pem_wo" + newerTLS, Caveat: mayReplace},
		{Kinds: "tls_* data.tls_*", Public: "public_key_* cert_pem ca_cert_pem cert_request_pem"},

		{Kinds: "kubernetes_secret* data.kubernetes_secret*", Public: "*data.tls.crt *data.ca.crt"},
		{Kinds: "kubernetes_secret kubernetes_secret_v1", Secret: "data binary_data", Fix: "move to mayfly_kubernetes_secret"},
		{Kinds: "kubernetes_secret kubernetes_secret_v1", When: Value{"data_wo_revision", "*"}, Empty: "data"},
		{Kinds: "kubernetes_secret kubernetes_secret_v1", Unless: Value{"type", "*/service-account-token"}, EmptyUnlessSet: "data"},
		{Kinds: "kubernetes_secret_v1_data", Secret: "data", Fix: "use mayfly_kubernetes_secret_data"},
		{Kinds: "data.kubernetes_secret data.kubernetes_secret_v1", Secret: "data binary_data",
			Fix: "use ephemeral mayfly_kubernetes_secret"},
		{Kinds: "kubernetes_manifest", When: Value{"manifest.kind", "Secret"},
			Secret: "manifest.data manifest.stringData object.data object.stringData", Fix: "use mayfly_kubernetes_secret"},
		{Kinds: "data.kubernetes_resource", When: Value{"kind", "Secret"}, Secret: "object.data",
			Fix: "use ephemeral mayfly_kubernetes_secret"},
		{Kinds: "kubernetes_token_request_v1", Secret: "token", Trait: Source, Fix: "use ephemeral mayfly_kubernetes_token_request"},
		{Kinds: "kubectl_manifest", MayHold: "yaml_body*", Fix: fixRefer},
		{Kinds: "kubernetes_*", MayHold: "data binary_data env args command manifest object", Fix: fixRefer},

		{Kinds: "helm_release", Secret: "set_sensitive.value", Public: "set_sensitive.name set_sensitive.type",
			MayHold: "set set_list values metadata manifest", Fix: "have the chart read a mayfly_kubernetes_secret, or use set_wo"},
		{Kinds: "helm_release data.helm_template", Secret: "repository_password",
			Fix: "for an OCI registry, log in with the provider's registries"},
		{Kinds: "data.helm_template", Secret: "set_sensitive.value", Fix: "have the chart read a mayfly_kubernetes_secret"},
	}
}
