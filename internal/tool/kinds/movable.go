package kinds

// Move says how migrate takes a row's secrets out of the state.
type Move struct{}

// movable returns the rows that migrate acts on.
func movable() []Row {
	return []Row{
		// hashicorp/random.
		{Kinds: "random_password", Secret: "result bcrypt_hash", Trait: Source, Fix: fixPassword},
		{Kinds: "random_bytes", Secret: "base64 hex", Trait: Source, Fix: fixBytes},
		{Kinds: "random_string random_id random_uuid", Carries: "id result hex dec b64_*", Trait: Seed, Fix: fixBytes},

		// hashicorp/kubernetes.
		{Kinds: "kubernetes_secret* data.kubernetes_secret*", Public: "*data.tls.crt *data.ca.crt"},
		{Kinds: "kubernetes_secret kubernetes_secret_v1", Secret: "data binary_data", Fix: "move to mayfly_kubernetes_secret"},
		{Kinds: "kubernetes_secret_v1_data", Secret: "data", Fix: "use mayfly_kubernetes_secret_data"},
		{Kinds: "data.kubernetes_secret data.kubernetes_secret_v1", Secret: "data binary_data", Fix: "use ephemeral mayfly_kubernetes_secret"},

		// hashicorp/aws: what Mayfly replaces.
		{Kinds: "aws_secretsmanager_secret_version", Secret: "secret_string secret_binary", Fix: "move to mayfly_secretsmanager_secret_version"},
		{Kinds: "data.aws_secretsmanager_secret_version", Secret: "secret_string secret_binary", Fix: "use ephemeral mayfly_secretsmanager_secret_version"},
		{Kinds: "data.aws_secretsmanager_random_password", Secret: "random_password", Trait: Source, Fix: "use ephemeral mayfly_secretsmanager_random_password"},
		{Kinds: "aws_ssm_parameter", When: "type=String*", Secret: "value", Trait: Doubtful, Fix: "move to mayfly_ssm_parameter, or use insecure_value if it is no secret"},
		{Kinds: "aws_ssm_parameter", Secret: "value", Carries: "insecure_value", Fix: "move to mayfly_ssm_parameter"},
		{Kinds: "data.aws_ssm_parameter", When: "name=/aws/service/*", Public: "value"},
		{Kinds: "data.aws_ssm_parameter", When: "type=String*", Secret: "value", Trait: Doubtful, Fix: "use ephemeral mayfly_ssm_parameter, or allow it if it is no secret"},
		{Kinds: "data.aws_ssm_parameter", Secret: "value", Carries: "insecure_value", Fix: "use ephemeral mayfly_ssm_parameter"},
		{Kinds: "data.aws_ssm_parameters_by_path", When: "path=/aws/service/*", Public: "values"},
		{Kinds: "data.aws_ssm_parameters_by_path", Secret: "values", Fix: "use ephemeral mayfly_ssm_parameters"},
		{Kinds: "data.aws_kms_secrets", Secret: "plaintext", Fix: "use ephemeral mayfly_kms_secrets"},
		{Kinds: "aws_cognito_user_pool_client", Secret: "client_secret", Trait: Source, Fix: "move to mayfly_cognito_user_pool_client"},
		{Kinds: "data.aws_cognito_user_pool_client", Secret: "client_secret", Fix: "use ephemeral mayfly_cognito_user_pool_client"},
		{Kinds: "aws_iam_access_key", Secret: "secret ses_smtp_password*", Trait: Source, Fix: "move to mayfly_iam_access_key"},
		{Kinds: "data.aws_eks_cluster_auth", Secret: "token", Fix: "use ephemeral mayfly_eks_cluster_auth"},
		{Kinds: "data.aws_ecr_authorization_token", Secret: "authorization_token password", Fix: "use ephemeral mayfly_ecr_authorization_token"},
		{Kinds: "data.aws_ecrpublic_authorization_token", Secret: "authorization_token password", Fix: "use ephemeral mayfly_ecrpublic_authorization_token"},
		{Kinds: "aws_lambda_invocation data.aws_lambda_invocation", Carries: "input result", Fix: "use ephemeral mayfly_lambda_invocation"},
		{Kinds: "aws_cognito_identity_provider", Secret: "provider_details.client_secret provider_details.private_key", Fix: "move to mayfly_cognito_identity_provider"},

		// The peers' own write-only arguments.
		{Kinds: "aws_db_instance", Secret: "password", Fix: "use password_wo"},
		{Kinds: "aws_rds_cluster aws_docdb_cluster aws_redshift_cluster", Secret: "master_password", Fix: "use master_password_wo"},
		{Kinds: "aws_redshiftserverless_namespace", Secret: "admin_user_password", Public: "admin_username", Fix: "use admin_user_password_wo"},
		{Kinds: "aws_elasticache_user", Secret: "passwords", Fix: "use passwords_wo"},
		{Kinds: "aws_fsx_windows_file_system", Secret: "password", Fix: "use password_wo"},
		{Kinds: "aws_kms_ciphertext", Secret: "plaintext", Fix: "use plaintext_wo"},
		{Kinds: "aws_transfer_host_key", Secret: "host_key_body", Fix: "use host_key_body_wo"},
		{Kinds: "aws_bedrockagentcore_api_key_credential_provider", Secret: "api_key", Fix: "use api_key_wo"},
		{Kinds: "aws_bedrockagentcore_oauth2_credential_provider", Secret: "client_secret", Public: "client_id", Fix: "use client_secret_wo"},
		{Kinds: "postgresql_role", Secret: "password", Fix: "use password_wo"},
	}
}
