package kinds

// Move says how migrate takes a row's secrets out of the state. Its lists are separated by spaces.
type Move struct {
	Way Way
	// To is the type that takes the block's place.
	To string
	// Arguments are those that To takes under the same name, apart from the row's
	// secrets. One in a nested block is written block.name.
	Arguments string
	// Attributes are those that To gives with the same name and value.
	Attributes string
	// Pin is what follows a secret argument's name to make the name of its pin.
	Pin string
	// Members says, as attribute=member, under which name each attribute is stored in Secrets Manager.
	Members string
	// Revision says, as ours=theirs, which argument tells mayfly_revision what the block reads.
	Revision string
	// Since names a peer and the release of it from which the move is known to work.
	Since string
}

// Way is a method of taking a secret out of the state.
type Way int

const (
	// Copy moves the resource to a sink. Each secret argument gains the suffix _wo.
	Copy Way = iota + 1
	// Split does the same for some keys of a map, and leaves the others in it.
	Split
	// Read turns a data source into an ephemeral resource.
	Read
	// Generate stores a generated value, and then makes its generator ephemeral.
	Generate
	// Client moves the resource, and reads its secret with the ephemeral resource of the same type.
	Client
	// Key stores an issued key, and then moves the resource.
	Key
	// Switch uses the peer's own write-only argument. Only a switch that is tested to work in place has it.
	Switch
)

// The names under which mayfly_iam_access_key stores a key, unless its `keys` give others.
const (
	AccessKeyIDMember     = "AWS_ACCESS_KEY_ID"
	AccessKeySecretMember = "AWS_SECRET_ACCESS_KEY"
)

const clientArguments = `name user_pool_id region generate_secret access_token_validity id_token_validity refresh_token_validity
	auth_session_validity allowed_oauth_flows allowed_oauth_flows_user_pool_client allowed_oauth_scopes callback_urls logout_urls
	default_redirect_uri enable_propagate_additional_user_context_data enable_token_revocation explicit_auth_flows
	prevent_user_existence_errors read_attributes write_attributes supported_identity_providers
	analytics_configuration.application_arn analytics_configuration.application_id analytics_configuration.external_id
	analytics_configuration.role_arn analytics_configuration.user_data_shared
	refresh_token_rotation.feature refresh_token_rotation.retry_grace_period_seconds
	token_validity_units.access_token token_validity_units.id_token token_validity_units.refresh_token`

// movable returns the rows that migrate acts on.
func movable() []Row {
	return []Row{
		// hashicorp/random.
		{Kinds: "random_password", Secret: "result bcrypt_hash", Trait: Source, Fix: fixPassword, Move: &Move{
			Way: Generate, To: "random_password", Members: "result=password", Since: "hashicorp/random 3.7.0",
			Arguments: "length lower upper numeric special override_special min_lower min_upper min_numeric min_special",
		}},
		{Kinds: "random_bytes", Secret: "base64 hex", Trait: Source, Fix: fixBytes, Move: &Move{
			Way: Generate, To: "random_bytes", Members: "base64=base64 hex=hex", Arguments: "length", Since: "hashicorp/random 3.9.0",
		}},
		{Kinds: "random_string random_id random_uuid", Carries: "id result hex dec b64_*", Trait: Seed, Fix: fixBytes},

		// hashicorp/kubernetes.
		{Kinds: "kubernetes_secret* data.kubernetes_secret*", Public: "*data.tls.crt *data.ca.crt"},
		{Kinds: "kubernetes_secret kubernetes_secret_v1", Secret: "data binary_data", Fix: "move to mayfly_kubernetes_secret", Move: &Move{
			Way: Copy, To: "mayfly_kubernetes_secret", Pin: "_wo_revision",
			Arguments: `type immutable wait_for_service_account_token
				metadata.name metadata.generate_name metadata.namespace metadata.labels metadata.annotations`,
			Attributes: "id type metadata.name metadata.namespace metadata.uid",
		}},
		{Kinds: "kubernetes_secret_v1_data", Secret: "data", Fix: "use mayfly_kubernetes_secret_data"},
		{Kinds: "data.kubernetes_secret data.kubernetes_secret_v1", Secret: "data binary_data", Fix: "use ephemeral mayfly_kubernetes_secret", Move: &Move{
			Way: Read, To: "mayfly_kubernetes_secret", Arguments: "metadata.name metadata.namespace", Attributes: "data type",
		}},

		// hashicorp/aws: what Mayfly replaces.
		{Kinds: "aws_secretsmanager_secret_version", Secret: "secret_string secret_binary", Fix: "move to mayfly_secretsmanager_secret_version", Move: &Move{
			Way: Copy, To: "mayfly_secretsmanager_secret_version", Pin: "_wo_version",
			Arguments: "secret_id region", Attributes: "id arn secret_id version_id region",
		}},
		{Kinds: "data.aws_secretsmanager_secret_version", Secret: "secret_string secret_binary", Fix: "use ephemeral mayfly_secretsmanager_secret_version", Move: &Move{
			Way: Read, To: "mayfly_secretsmanager_secret_version", Revision: "secret_id=secret_id",
			Arguments: "secret_id version_id version_stage region", Attributes: "secret_string arn secret_id version_id version_stages region",
		}},
		{Kinds: "data.aws_secretsmanager_random_password", Secret: "random_password", Trait: Source, Fix: "use ephemeral mayfly_secretsmanager_random_password"},
		{Kinds: "aws_ssm_parameter", When: "type=String*", Secret: "value", Trait: Doubtful, Fix: "move to mayfly_ssm_parameter, or use insecure_value if it is no secret"},
		{Kinds: "aws_ssm_parameter", Secret: "value", Carries: "insecure_value", Fix: "move to mayfly_ssm_parameter", Move: &Move{
			Way: Copy, To: "mayfly_ssm_parameter", Pin: "_wo_version",
			Arguments:  "name type description key_id tier data_type allowed_pattern tags overwrite region",
			Attributes: "id arn name type version region",
		}},
		{Kinds: "data.aws_ssm_parameter", When: "name=/aws/service/*", Public: "value"},
		{Kinds: "data.aws_ssm_parameter", When: "type=String*", Secret: "value", Trait: Doubtful, Fix: "use ephemeral mayfly_ssm_parameter, or allow it if it is no secret"},
		{Kinds: "data.aws_ssm_parameter", Secret: "value", Carries: "insecure_value", Fix: "use ephemeral mayfly_ssm_parameter", Move: &Move{
			Way: Read, To: "mayfly_ssm_parameter", Revision: "parameter_name=name",
			Arguments: "name with_decryption region", Attributes: "value arn name type version region",
		}},
		{Kinds: "data.aws_ssm_parameters_by_path", When: "path=/aws/service/*", Public: "values"},
		{Kinds: "data.aws_ssm_parameters_by_path", Secret: "values", Fix: "use ephemeral mayfly_ssm_parameters"},
		{Kinds: "data.aws_kms_secrets", Secret: "plaintext", Fix: "use ephemeral mayfly_kms_secrets", Move: &Move{
			Way: Read, To: "mayfly_kms_secrets", Attributes: "plaintext region",
			Arguments: "region secret.name secret.payload secret.context secret.encryption_algorithm secret.grant_tokens secret.key_id",
		}},
		{Kinds: "aws_cognito_user_pool_client", Secret: "client_secret", Trait: Source, Fix: "move to mayfly_cognito_user_pool_client", Move: &Move{
			Way: Client, To: "mayfly_cognito_user_pool_client", Arguments: clientArguments, Attributes: "id name user_pool_id region",
		}},
		{Kinds: "data.aws_cognito_user_pool_client", Secret: "client_secret", Fix: "use ephemeral mayfly_cognito_user_pool_client", Move: &Move{
			Way: Read, To: "mayfly_cognito_user_pool_client",
			Arguments: "user_pool_id client_id region", Attributes: "client_secret name user_pool_id client_id region",
		}},
		{Kinds: "aws_iam_access_key", Secret: "secret ses_smtp_password*", Trait: Source, Fix: "move to mayfly_iam_access_key", Move: &Move{
			Way: Key, To: "mayfly_iam_access_key", Arguments: "user status", Attributes: "id user status",
			Members: "id=" + AccessKeyIDMember + " secret=" + AccessKeySecretMember + " ses_smtp_password_v4=SES_SMTP_PASSWORD",
		}},
		{Kinds: "data.aws_eks_cluster_auth", Secret: "token", Fix: "use ephemeral mayfly_eks_cluster_auth", Move: &Move{
			Way: Read, To: "mayfly_eks_cluster_auth", Arguments: "name region", Attributes: "token name region",
		}},
		{Kinds: "data.aws_ecr_authorization_token", Secret: "authorization_token password", Fix: "use ephemeral mayfly_ecr_authorization_token", Move: &Move{
			Way: Read, To: "mayfly_ecr_authorization_token",
			Arguments: "region", Attributes: "authorization_token password user_name proxy_endpoint region",
		}},
		{Kinds: "data.aws_ecrpublic_authorization_token", Secret: "authorization_token password", Fix: "use ephemeral mayfly_ecrpublic_authorization_token", Move: &Move{
			Way: Read, To: "mayfly_ecrpublic_authorization_token", Arguments: "region", Attributes: "authorization_token password user_name",
		}},
		{Kinds: "aws_lambda_invocation data.aws_lambda_invocation", Carries: "input result", Fix: "use ephemeral mayfly_lambda_invocation"},
		{Kinds: "aws_cognito_identity_provider", Secret: "provider_details.client_secret provider_details.private_key", Fix: "move to mayfly_cognito_identity_provider", Move: &Move{
			Way: Split, To: "mayfly_cognito_identity_provider", Pin: "_wo_version",
			Arguments:  "user_pool_id provider_name provider_type provider_details attribute_mapping idp_identifiers region",
			Attributes: "user_pool_id provider_name provider_type region",
		}},

		// The peers' own write-only arguments.
		{Kinds: "aws_db_instance", Secret: "password", Fix: "use password_wo", Move: &Move{
			Way: Switch, Pin: "_wo_version", Since: "hashicorp/aws 6.0.0",
		}},
		{Kinds: "aws_rds_cluster", Secret: "master_password", Fix: "use master_password_wo", Move: &Move{
			Way: Switch, Pin: "_wo_version", Since: "hashicorp/aws 6.0.0",
		}},
		{Kinds: "aws_docdb_cluster aws_redshift_cluster", Secret: "master_password", Fix: "use master_password_wo"},
		{Kinds: "aws_redshiftserverless_namespace", Secret: "admin_user_password", Public: "admin_username", Fix: "use admin_user_password_wo"},
		{Kinds: "aws_elasticache_user", Secret: "passwords", Fix: "use passwords_wo"},
		{Kinds: "aws_fsx_windows_file_system", Secret: "password", Fix: "use password_wo"},
		{Kinds: "aws_kms_ciphertext", Secret: "plaintext", Fix: "use plaintext_wo"},
		{Kinds: "aws_transfer_host_key", Secret: "host_key_body", Fix: "use host_key_body_wo"},
		{Kinds: "aws_bedrockagentcore_api_key_credential_provider", Secret: "api_key", Fix: "use api_key_wo"},
		{Kinds: "aws_bedrockagentcore_oauth2_credential_provider", Secret: "client_secret", Public: "client_id", Fix: "use client_secret_wo"},
		{Kinds: "postgresql_role", Secret: "password", Fix: "use password_wo", Move: &Move{
			Way: Switch, Pin: "_wo_version", Since: "cyrilgdn/postgresql 1.26.0",
		}},
	}
}
