package kinds

import "strings"

const (
	// OrRevision ends the way out for a data source that may be used only to learn an ARN or a name.
	OrRevision = ", or data mayfly_revision if only its ARN or name is used"
	// sendsPassword matters since AWS never returns a password: sending it would undo a change that was made by hand.
	sendsPassword = " (this sends the password again)"
)

// aws returns the rows for hashicorp/aws.
func aws() []Row {
	isPlain := Value{"type", "String*"}
	return []Row{
		// What Mayfly replaces.
		{Kinds: "aws_secretsmanager_secret_version", Secret: "secret_string secret_binary",
			Fix: "move to mayfly_secretsmanager_secret_version"},
		{Kinds: "data.aws_secretsmanager_secret_version", Secret: "secret_string secret_binary", Empty: "secret_binary",
			Fix: "use ephemeral mayfly_secretsmanager_secret_version" + OrRevision},
		{Kinds: "data.aws_secretsmanager_random_password", Secret: "random_password", Trait: Source,
			Fix: "use ephemeral mayfly_secretsmanager_random_password"},
		{Kinds: "aws_ssm_parameter", When: isPlain, Secret: "value", Trait: MayBePlain,
			Fix: "move to mayfly_ssm_parameter, or use insecure_value if it is no secret"},
		{Kinds: "aws_ssm_parameter", Secret: "value", MayHold: "insecure_value", EmptyUnlessSet: "value",
			Fix: "move to mayfly_ssm_parameter"},
		{Kinds: "aws_ssm_parameter", When: Value{"value_wo_version", "*"}, Empty: "value"},
		{Kinds: "aws_ssm_parameter", When: Value{"insecure_value", "*"}, Empty: "value"},
		{Kinds: "data.aws_ssm_parameter", When: Value{"name", "/aws/service/*"}, Public: "value"},
		{Kinds: "data.aws_ssm_parameter", When: isPlain, Secret: "value", Trait: MayBePlain,
			Fix: "allow it if it is no secret; or use ephemeral mayfly_ssm_parameter" + OrRevision},
		{Kinds: "data.aws_ssm_parameter", Secret: "value", MayHold: "insecure_value",
			Fix: "use ephemeral mayfly_ssm_parameter" + OrRevision},
		{Kinds: "data.aws_ssm_parameters_by_path", When: Value{"path", "/aws/service/*"}, Public: "values"},
		{Kinds: "data.aws_ssm_parameters_by_path", Secret: "values", Fix: "use ephemeral mayfly_ssm_parameters"},
		{Kinds: "data.aws_kms_secrets", Secret: "plaintext", Fix: "use ephemeral mayfly_kms_secrets"},
		{Kinds: "aws_cognito_user_pool_client", Secret: "client_secret", Trait: Source, Fix: "move to mayfly_cognito_user_pool_client"},
		{Kinds: "aws_cognito_user_pool_client", Unless: Value{"generate_secret", "true"}, Empty: "client_secret"},
		{Kinds: "data.aws_cognito_user_pool_client", Secret: "client_secret", Fix: "use ephemeral mayfly_cognito_user_pool_client"},
		{Kinds: "aws_cognito_identity_provider", Secret: "provider_details.client_secret provider_details.private_key",
			Fix: "move to mayfly_cognito_identity_provider"},
		{Kinds: "aws_iam_access_key", Secret: "secret ses_smtp_password*", Trait: Source, Fix: "move to mayfly_iam_access_key"},
		{Kinds: "data.aws_eks_cluster_auth", Secret: "token", Fix: "use ephemeral mayfly_eks_cluster_auth"},
		{Kinds: "data.aws_ecr_authorization_token", Secret: "authorization_token password",
			Fix: "use ephemeral mayfly_ecr_authorization_token"},
		{Kinds: "data.aws_ecrpublic_authorization_token", Secret: "authorization_token password",
			Fix: "use ephemeral mayfly_ecrpublic_authorization_token"},
		{Kinds: "aws_lambda_invocation data.aws_lambda_invocation", MayHold: "input result", Fix: "use ephemeral mayfly_lambda_invocation"},

		// The provider's own write-only arguments.
		{Kinds: "aws_db_instance", When: Value{"blue_green_update.enabled", "true"}, Secret: "password",
			Fix: "use password_wo with a version of 0", Caveat: " (any other version starts a blue/green deployment)"},
		{Kinds: "aws_db_instance", Secret: "password", Fix: "use password_wo with a version of 0"},
		{Kinds: "aws_rds_cluster", Secret: "master_password", Fix: "use master_password_wo with a version of 0"},
		{Kinds: "aws_docdb_cluster aws_redshift_cluster", Secret: "master_password", Fix: "use master_password_wo", Caveat: sendsPassword},
		{Kinds: "aws_redshiftserverless_namespace", Secret: "admin_user_password", Public: "admin_username",
			Fix: "use admin_user_password_wo"},
		{Kinds: "aws_elasticache_user", Secret: "authentication_mode.passwords", Fix: "use passwords_wo, for one password",
			Caveat: " (the old value stays in state until the user is replaced)"},
		{Kinds: "aws_elasticache_user", Secret: "passwords", Fix: "use passwords_wo, for one password", Caveat: sendsPassword},
		{Kinds: "aws_fsx_windows_file_system", Secret: "password", Fix: "use password_wo"},
		{Kinds: "aws_kms_ciphertext", Secret: "plaintext", Fix: "use plaintext_wo", Caveat: replaces},
		{Kinds: "aws_transfer_host_key", Secret: "host_key_body", Fix: "use host_key_body_wo", Caveat: replaces},
		{Kinds: "aws_bedrockagentcore_api_key_credential_provider", Secret: "api_key", Fix: "use api_key_wo"},
		{Kinds: "aws_bedrockagentcore_oauth2_credential_provider", Secret: "client_secret", Public: "client_id",
			Fix: "use client_secret_wo"},
		{Kinds: "aws_elasticache_replication_group", Secret: "auth_token", Fix: "use auth_token_wo" + newerAWS},
		{Kinds: "aws_acm_certificate", Secret: "private_key", Fix: "use private_key_wo" + newerAWS},

		// Ways out that need no write-only argument.
		{Kinds: "aws_ecs_task_definition aws_batch_job_definition", MayHold: "container_* ecs_properties",
			Fix: "store it in a sink, and give its ARN in the container's secrets", Caveat: " (a new revision replaces this one)"},
		{Kinds: "aws_lambda_function", MayHold: "environment", Fix: "store it in a sink, pass its ARN, and have the function read it"},
		{Kinds: "aws_launch_template", MayHold: "user_data*", Fix: fixBoot},
		{Kinds: "aws_instance aws_launch_configuration aws_spot_instance_request", MayHold: "user_data*", Fix: fixBoot,
			Caveat: " (this restarts or replaces the object)"},
		{Kinds: "aws_codebuild_project", MayHold: "environment_variable",
			Fix: "store it in a sink, and give its name with the type SECRETS_MANAGER or PARAMETER_STORE"},
		{Kinds: "aws_apprunner_service", MayHold: "runtime_environment_variables",
			Fix: "store it in a sink, and give its ARN in runtime_environment_secrets"},
		{Kinds: "aws_elastic_beanstalk_environment", MayHold: "setting all_settings",
			Fix: "store it in a sink, and give its ARN in the namespace aws:elasticbeanstalk:application:environmentsecrets"},
		{Kinds: "aws_cloudformation_stack*", MayHold: "parameters template_body",
			Fix: "store it in a sink, and use a dynamic reference to it in the template"},
		{Kinds: "aws_glue_job", MayHold: "*_arguments", Fix: "store it in a sink, pass its name, and have the job read it"},
		{Kinds: "aws_vpn_connection", Secret: "*_preshared_key customer_gateway_configuration",
			Fix:    `set preshared_key_storage = "SecretsManager" (in hashicorp/aws 6)`,
			Caveat: " (a key stays in state while AWS returns it)"},
		{Kinds: "aws_dms_endpoint", Secret: "password", EmptyUnlessSet: "asm_password security_db_encryption",
			Fix: "store the login in a sink, and use secrets_manager_arn"},
		{Kinds: "aws_kinesis_firehose_delivery_stream", Secret: "access_key hec_token key_passphrase password private_key",
			Fix: "store it in a sink, and use secrets_manager_configuration", Caveat: replaces},
		{Kinds: "aws_glue_connection", Secret: "connection_properties.PASSWORD",
			Fix: "store the login in a sink, and give its name as SECRET_ID"},
		{Kinds: "aws_iam_user_login_profile", Secret: "password", Trait: Source, Fix: "set pgp_key, so that only ciphertext is kept",
			Caveat: " (this replaces the object, and so the password)"},

		// Credentials that AWS issues only at times.
		{Kinds: "aws_iam_access_key aws_iam_user_login_profile aws_lightsail_key_pair", When: Value{"pgp_key", "*"},
			Empty: "secret ses_smtp_password* password private_key"},
		{Kinds: "aws_lightsail_key_pair", When: Value{"public_key", "*"}, Empty: "private_key"},
		{Kinds: "aws_iot_certificate", When: Value{"csr", "*"}, Empty: "private_key"},
		{Kinds: "aws_iot_certificate", When: Value{"certificate_pem", "*"}, Empty: "private_key"},
		{Kinds: "aws_iam_service_specific_credential", When: Value{"service_name", "bedrock*"}, Empty: "service_password"},
		{Kinds: "aws_iam_service_specific_credential", Unless: Value{"service_name", "bedrock*"}, Empty: "service_credential_secret"},
		{Kinds: "aws_codebuild_webhook", Unless: Value{"manual_creation", "true"}, Empty: "secret"},
		{Kinds: "aws_vpn_connection", When: Value{"preshared_key_storage", "SecretsManager"},
			EmptyUnlessSet: "*_preshared_key customer_gateway_configuration"},

		// What has no way out yet.
		{Kinds: "aws_ses_domain_* aws_sesv2_email_identity data.aws_ses*", Public: "*tokens"},        // published in DNS
		{Kinds: "aws_instance aws_spot_instance_request data.aws_instance", Public: "password_data"}, // encrypted
		{Kinds: "aws_iam_virtual_mfa_device", Secret: "base_32_string_seed qr_code_png", Trait: Source},
		{Kinds: "data.aws_codeartifact_authorization_token", Secret: "authorization_token"},
		{Kinds: "aws_api_gateway_api_key data.aws_api_gateway_api_key", Secret: "value", Trait: Source},
		{Kinds: "aws_appsync_api_key aws_grafana_workspace_api_key aws_grafana_workspace_service_account_token", Secret: "key",
			Trait: Source},
		{Kinds: "aws_amplify_*", Secret: "oauth_token basic_auth_credentials"},
		{Kinds: "aws_appflow_connector_profile", Secret: "credentials_map"},
		{Kinds: "aws_appmesh_* data.aws_appmesh_*", Public: "private_key"}, // a file's path
		{Kinds: "aws_cloudwatch_event_connection", Secret: "api_key.value body.value header.value query_string.value"},
		{Kinds: "aws_codebuild_source_credential aws_codebuild_webhook aws_codepipeline_webhook", Secret: "token secret secret_token"},
		{Kinds: "aws_dms_* data.aws_dms_*", Secret: "certificate_wallet security_db_encryption", Public: "certificate_pem"},
		{Kinds: "aws_glue_connection data.aws_glue_connection",
			Secret: "connection_properties.*PASSWORD custom_authentication_credentials authorization_code jwt_token"},
		{Kinds: "aws_iot_*", Public: "*certificate_pem ca_pem public_key token_signing_public_keys"},
		{Kinds: "aws_kms_* data.aws_kms_ciphertext", Secret: "key_material_base64 grant_token plaintext"},
		{Kinds: "aws_pinpoint_*", Secret: "token_key service_json", Public: "client_id bundle_id team_id token_key_id certificate"},
		{Kinds: "aws_s3_object_copy", Secret: "*customer_key", Public: "kms_key_id kms_encryption_context"},
		{Kinds: "aws_s3_bucket_object_lock_configuration aws_s3_bucket_replication_configuration", Secret: "token"},
		{Kinds: "aws_ssm_activation", Secret: "activation_code", Trait: Source},
		{Kinds: "aws_sns_platform_application", Secret: "platform_credential", Public: "platform_principal"},
		{Kinds: "aws_transfer_*", Secret: "host_key", Public: "certificate certificate_chain *_login_banner"},
		{Kinds: "aws_cloudcontrolapi_resource", Public: "schema"},
		{Kinds: "aws_quicksight_data_source aws_*search_domain_saml_options", Public: "username master_user_name"},
		{Kinds: "aws_* data.aws_*", Public: "encrypted_* token_validity_units.*",
			Secret: `*password passwords *private_key *client_secret shared_secret service_credential_secret *secret_key
			secret_access_key api_key *api_key_value access_token auth_token refresh_token`},
	}
}

// FixInModule returns the way out for a kind of object inside one of terraform-aws-modules, whose user cannot edit it, or else "".
func FixInModule(source, kind string) string {
	const unmanaged = " with a version of 0, and manage_master_user_password = false"
	if !strings.Contains(source, "terraform-aws-modules/") {
		return ""
	}
	switch is := func(module string) bool { return strings.Contains(source, module) }; {
	case kind == "aws_db_instance" && is("rds"):
		return "from release 7.0 of the module, use its password_wo" + unmanaged
	case kind == "aws_rds_cluster" && is("rds-aurora"):
		return "from release 10.1 of the module, use its master_password_wo" + unmanaged
	case kind == "aws_secretsmanager_secret_version" && is("secrets-manager"):
		return "from release 2.0 of the module, use its secret_string_wo" + mayReplace
	case kind == "aws_redshift_cluster" && is("redshift"):
		return "even release 7 of the module refuses an ephemeral value: move the cluster out of it, and use master_password_wo"
	case kind == "aws_ssm_parameter" && is("ssm-parameter"):
		return "even release 2 of the module refuses an ephemeral value: move the parameter out of it, to mayfly_ssm_parameter"
	}
	return ""
}
