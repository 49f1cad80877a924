package kinds

import "terraform-provider-mayfly/internal/tool/statefile"

// general returns the rows for Terraform itself, and for every provider.
func general() []Row {
	return []Row{
		{Kinds: statefile.KindOutput, Carries: "value", Fix: "remove the output, or output the secret's name or ARN"},
		{Kinds: statefile.KindVariable, Carries: "value", Fix: "set ephemeral = true on the variable, and give it no default"},
		{Kinds: statefile.KindChecks, Carries: "value", Fix: "keep the secret out of the condition's error_message"},
		{Kinds: statefile.KindProvider,
			Secret: "*password *secret secret_key token access_token client_key private_key config_raw kubernetes.token kubernetes.client_key",
			Fix:    fixConstant},
		{Kinds: "ephemeral.*", Secret: "client_secret password", Fix: fixConstant},
		{Kinds: "*", Secret: "*_wo set_wo.value", Public: "*_wo_version *_wo_revision has_*_wo set_wo.name set_wo.type",
			Trait: WriteOnly, Fix: fixConstant},
		{Kinds: "mayfly_*", Public: "(private) keys"}, // These hold the names of keys.
		{Kinds: "terraform_data", Secret: "store.input store.output store.sensitive_output",
			Fix: "keep the value in a sink, and read it with an ephemeral resource"},
		{Kinds: "action.*", Carries: "*", Fix: "give the action the secret's name or ARN, not its value"},
		{Kinds: "terraform_data null_resource", Carries: "input output triggers triggers_replace",
			Fix: "pass a sink's revision, or data mayfly_revision, not the value"},
		{Kinds: "data.terraform_remote_state", Carries: "outputs",
			Fix: "remove that state's output, and read the secret as an ephemeral resource"},
		{Kinds: "data.local_sensitive_file", Secret: "content content_base64", Fix: "use ephemeral mayfly_file"},
		{Kinds: "data.local_file", Carries: "content content_base64", Fix: "use ephemeral mayfly_file"},
		{Kinds: "local_sensitive_file", Secret: "content content_base64", Fix: fixFile},
		{Kinds: "local_file", Secret: "sensitive_content", Carries: "content content_base64", Fix: fixFile},
		{Kinds: "*cloudinit_config data.template_file", Carries: "part rendered template vars", Fix: fixBoot},
	}
}

func others() []Row {
	return []Row{
		// hashicorp/tls.
		{Kinds: "tls_private_key", Secret: "private_key_*", Trait: Source, Fix: storeFirst + "tls_private_key"},
		{Kinds: "data.tls_public_key", Secret: "private_key_*", Fix: "use ephemeral tls_public_key"},
		{Kinds: "tls_cert_request tls_self_signed_cert", Secret: "private_key_pem", Fix: "use private_key_pem_wo" + newerTLS},
		{Kinds: "tls_locally_signed_cert", Secret: "ca_private_key_pem", Fix: "use ca_private_key_pem_wo" + newerTLS},
		{Kinds: "tls_* data.tls_*", Public: "public_key_* cert_pem ca_cert_pem cert_request_pem"},

		// hashicorp/kubernetes and hashicorp/helm.
		{Kinds: "kubernetes_manifest", When: "manifest.kind=Secret",
			Secret: "manifest.data manifest.stringData object.data object.stringData", Fix: "use mayfly_kubernetes_secret"},
		{Kinds: "data.kubernetes_resource", When: "kind=Secret", Secret: "object.data", Fix: "use ephemeral mayfly_kubernetes_secret"},
		{Kinds: "kubernetes_token_request_v1", Secret: "token", Trait: Source, Fix: "use ephemeral mayfly_kubernetes_token_request"},
		{Kinds: "kubectl_manifest", Carries: "yaml_body*", Fix: "put it in a mayfly_kubernetes_secret, and refer to that"},
		{Kinds: "kubernetes_*", Carries: "data binary_data env args command manifest object",
			Fix: "put it in a mayfly_kubernetes_secret, and refer to that"},
		{Kinds: "helm_release", Secret: "set_sensitive.value", Public: "set_sensitive.name set_sensitive.type",
			Carries: "set set_list values metadata manifest", Fix: "have the chart read a mayfly_kubernetes_secret, or use set_wo"},
		{Kinds: "helm_release data.helm_template", Secret: "repository_password",
			Fix: "for an OCI registry, log in with the provider's registries"},
		{Kinds: "data.helm_template", Secret: "set_sensitive.value", Fix: "have the chart read a mayfly_kubernetes_secret"},

		// hashicorp/aws: ways out that migrate does not take.
		{Kinds: "aws_ecs_task_definition aws_batch_job_definition", Carries: "container_* ecs_properties",
			Fix: "store it in a sink, and give its ARN in the container's secrets"},
		{Kinds: "aws_lambda_function", Carries: "environment", Fix: "store it in a sink, pass its ARN, and have the function read it"},
		{Kinds: "aws_instance aws_launch_template aws_launch_configuration aws_spot_instance_request", Carries: "user_data*",
			Fix: fixBoot},
		{Kinds: "aws_codebuild_project", Carries: "environment_variable",
			Fix: "store it in a sink, and give its name with the type SECRETS_MANAGER or PARAMETER_STORE"},
		{Kinds: "aws_apprunner_service", Carries: "runtime_environment_variables",
			Fix: "store it in a sink, and give its ARN in runtime_environment_secrets"},
		{Kinds: "aws_elastic_beanstalk_environment", Carries: "setting all_settings",
			Fix: "store it in a sink, and give its ARN in the namespace aws:elasticbeanstalk:application:environmentsecrets"},
		{Kinds: "aws_cloudformation_stack*", Carries: "parameters template_body",
			Fix: "store it in a sink, and use a dynamic reference to it in the template"},
		{Kinds: "aws_glue_job", Carries: "*_arguments", Fix: "store it in a sink, pass its name, and have the job read it"},
		{Kinds: "aws_elasticache_replication_group", Secret: "auth_token", Fix: "use auth_token_wo" + newerAWS},
		{Kinds: "aws_acm_certificate", Secret: "private_key", Fix: "use private_key_wo" + newerAWS},
		{Kinds: "aws_vpn_connection", Secret: "*_preshared_key customer_gateway_configuration",
			Fix: `set preshared_key_storage = "SecretsManager" (in hashicorp/aws 6)`},
		{Kinds: "aws_dms_endpoint", Secret: "password", Fix: "store the login in a sink, and use secrets_manager_arn"},
		{Kinds: "aws_kinesis_firehose_delivery_stream", Secret: "access_key hec_token key_passphrase password private_key",
			Fix: "store it in a sink, and use secrets_manager_configuration"},
		{Kinds: "aws_glue_connection", Secret: "connection_properties.PASSWORD",
			Fix: "store the login in a sink, and give its name as SECRET_ID"},
		{Kinds: "aws_iam_user_login_profile", Secret: "password", Trait: Source, Fix: "set pgp_key, so that only ciphertext is kept"},

		// hashicorp/aws: the rest.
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

		// hashicorp/vault.
		{Kinds: "vault_kv_secret_v2", Secret: "data data_json", Public: "custom_metadata.data", Fix: "use data_json_wo"},
		{Kinds: "data.vault_kv_secret_v2", Secret: "data data_json", Fix: "use ephemeral vault_kv_secret_v2"},
		{Kinds: "data.vault_generic_secret", Secret: "data data_json", Fix: "use ephemeral vault_generic_secret"},
		{Kinds: "vault_generic_secret vault_generic_endpoint vault_kv_secret data.vault_kv_secret", Secret: "data data_json"},
		{Kinds: "data.vault_aws_access_credentials", Secret: "secret_key security_token",
			Fix: "use ephemeral vault_aws_access_credentials"},
		{Kinds: "vault_approle_auth_backend_role_secret_id", Secret: "secret_id", Trait: Source,
			Fix: "use ephemeral vault_approle_auth_backend_role_secret_id"},
		{Kinds: "vault_approle_auth_backend_login", Secret: "secret_id", Fix: "use secret_id_wo"},
		{Kinds: "vault_aws_secret_backend vault_aws_auth_backend_client", Secret: "secret_key", Fix: "use secret_key_wo"},
		{Kinds: "vault_azure_secret_backend vault_azure_auth_backend_config", Secret: "client_secret", Fix: "use client_secret_wo"},
		{Kinds: "vault_gcp_secret_backend vault_gcp_auth_backend", Secret: "credentials", Fix: "use credentials_wo"},
		{Kinds: "vault_ldap_secret_backend vault_ldap_auth_backend", Secret: "bindpass", Fix: "use bindpass_wo"},
		{Kinds: "vault_database_secret* vault_rabbitmq_secret_backend", Secret: "password", Fix: "use password_wo"},
		{Kinds: "vault_database_secret* vault_mongodbatlas_secret_backend", Secret: "private_key", Fix: "use private_key_wo"},
		{Kinds: "vault_consul_secret_backend vault_nomad_secret_backend vault_terraform_cloud_secret_backend", Secret: "token",
			Fix: "use token_wo"},
		{Kinds: "vault_consul_secret_backend vault_nomad_secret_backend", Secret: "client_key", Fix: "use client_key_wo"},
		{Kinds: "vault_jwt_auth_backend", Secret: "oidc_client_secret", Fix: "use oidc_client_secret_wo"},
		{Kinds: "vault_okta_auth_backend", Secret: "api_token", Fix: "use api_token_wo"},
		{Kinds: "vault_kubernetes_auth_backend_config", Secret: "token_reviewer_jwt", Fix: "use token_reviewer_jwt_wo"},
		{Kinds: "vault_kubernetes_secret_backend", Secret: "service_account_jwt", Fix: "use service_account_jwt_wo"},
		{Kinds: "vault_pki_secret_backend_acme_eab data.vault_nomad_access_token", Secret: "key secret_id"},
		{Kinds: "data.vault_kv_secrets_list* data.vault_kv_secret_subkeys_v2", Public: "names data"},
		{Kinds: "vault_* data.vault_*",
			Public: "access_key client_id tenant_id subscription_id home_tenancy_id username client_cert client_tls_cert base64_pem",
			Secret: `*password bindpass *client_secret secret_key secret_access_key integration_key private_key client_tls_key
			tls_certificate_key pem_bundle pem_json plaintext credentials token access_token api_token client_token
			security_token wrapped_token wrapping_token service_account_json service_account_token`},

		// hashicorp/google.
		{Kinds: "google_secret_manager_secret_version", Secret: "secret_data", Fix: "use secret_data_wo"},
		{Kinds: "data.google_secret_manager_secret_version*", Secret: "secret_data",
			Fix: "use ephemeral google_secret_manager_secret_version"},
		{Kinds: "data.google_client_config", Secret: "access_token", Fix: "use ephemeral google_client_config"},
		{Kinds: "data.google_service_account_access_token", Secret: "access_token",
			Fix: "use ephemeral google_service_account_access_token"},
		{Kinds: "data.google_service_account_id_token data.google_service_account_jwt", Secret: "id_token jwt",
			Fix: "use the ephemeral resource of the same name"},
		{Kinds: "google_service_account_key google_storage_hmac_key google_iap_client", Secret: "private_key secret", Trait: Source},
		{Kinds: "google_sql_user google_alloydb_user google_alloydb_cluster", Secret: "password", Fix: "use password_wo"},
		{Kinds: "google_sql_database_instance", Secret: "root_password", Fix: "use root_password_wo"},
		{Kinds: "google_compute_ssl_certificate google_compute_region_ssl_certificate", Secret: "private_key",
			Fix: "use private_key_wo"},
		{Kinds: "google_compute_vpn_tunnel", Secret: "shared_secret", Fix: "use shared_secret_wo"},
		{Kinds: "google_monitoring_*", Secret: "password auth_token service_key",
			Fix: "use the argument of the same name that ends in _wo"},
		{Kinds: "google_bigquery_data_transfer_config", Secret: "secret_access_key", Fix: "use secret_access_key_wo"},
		{Kinds: "google_composer_user_workloads_secret data.google_storage_object_signed_url", Secret: "data credentials"},
		{Kinds: "google_dataproc_*", Public: "*_password"}, // where an encrypted password is kept
		{Kinds: "google_* data.google_*",
			Public: `*certificate certificate_pem cert server_ca_cert access_key_id client_id tenant_id secret_manager_stored_*
			secret_version_for_* *encrypted_*key`,
			Secret: `*password *client_secret secret_data secret_access_key site_secret trust_handshake_secret *private_key
			private_key_pem client_key raw_key disk_encryption_key_raw customer_encryption.encryption_key
			md5_authentication_key.key unwrapped.key key_string key_value *mac_key service_key api_key_config.api_key
			aws_v4_authentication.access_key auth_string auth_token access_token sas_token bearer_token_config.token
			plaintext plain_text sensitive_query_string`},

		// hashicorp/azurerm.
		{Kinds: "azurerm_key_vault_secret", Secret: "value", Fix: "use value_wo"},
		{Kinds: "data.azurerm_key_vault_secret", Secret: "value", Fix: "use ephemeral azurerm_key_vault_secret"},
		{Kinds: "data.azurerm_key_vault_certificate_data", Secret: "key", Fix: "use ephemeral azurerm_key_vault_certificate"},
		{Kinds: "azurerm_mssql_server azurerm_postgresql_server", Secret: "administrator_login_password",
			Fix: "use administrator_login_password_wo"},
		{Kinds: "azurerm_mysql_flexible_server azurerm_postgresql_flexible_server", Secret: "administrator_password",
			Fix: "use administrator_password_wo"},
		{Kinds: "azurerm_mssql_job_credential", Secret: "password", Fix: "use password_wo"},
		{Kinds: "azurerm_* data.azurerm_*",
			Public: `custom_domain_verification_id *client_id object_id *subscription_id *username site_credential.name
			secret.name kube_*config.host kube_*config.*certificate trusted_ca server_root_ca_certificate`,
			Secret: `*password password*.value *passphrase secret *client_secret app_secret *_server_secret
			service_principal_secret consumer_secret token_secret signing_secret pull_secret secret_text secret_values
			secret.value secure_value secure_environment_variables sensitive_environment_variables protected_settings
			protected_parameter.value *primary_key *secondary_key primary_*_key secondary_*_key *access_key *account_key
			shared_key shared_access_policy_key *api_key *authorization_key *secret_key instrumentation_key
			application_insights_key workspace_key license_key storage_key service_principal_key default_function_key
			*_extension_key send_key_value *private_key *private_key*_base64 client_key pfx_* certificate.contents
			ssl_certificate.data *plain_text_value kube_*config_raw *connection_string *_connection_string_alias
			*_connection_string_0 *_connection_string_1 connection_string*.value sas *sas_key sas_token sas_ur*
			shared_access_signature token *access_token api_token refresh_token repository_token`},

		// Data sources that read secrets. OpenTofu's stored state has no marks for them.
		{Kinds: "data.sops_file data.sops_external", Secret: "data raw", Fix: "use the ephemeral resource of the same name"},
		{Kinds: "data.onepassword_item",
			Secret: "password credential private_key* note_value field.value file.content file.content_base64",
			Fix:    "use ephemeral onepassword_item"},
		{Kinds: "onepassword_item", Secret: "password note_value field.value"},
		{Kinds: "data.doppler_secrets", Secret: "map", Public: "map.DOPPLER_*", Fix: fixElsewhere},
		{Kinds: "doppler_secret doppler_service_token", Secret: "value computed key"},
		{Kinds: "data.github_*_token", Secret: "token"},
		{Kinds: "github_*_secret", Secret: "plaintext_value value", Fix: "use encrypted_value, sealed outside Terraform"},
		{Kinds: "data.infisical_secrets data.bitwarden_* data.akeyless_*secret data.conjur_secret data.keeper_*",
			Secret: "value password",
			Fix:    fixElsewhere},
		{Kinds: "data.hcp_vault_secrets_app data.hcp_vault_secrets_secret", Secret: "secrets secret_value", Fix: fixElsewhere},
		{Kinds: "data.tfe_outputs", Secret: "values", Fix: "use ephemeral tfe_outputs"},

		// Databases.
		{Kinds: "postgresql_subscription postgresql_user_mapping", Secret: "conninfo options.password"},
		{Kinds: "mysql_user", Secret: "password plaintext_password", Fix: "use password_wo (in petoju/mysql, since December 2025)"},
		{Kinds: "mysql_user*", Secret: "password plaintext_password auth_string_hashed auth_string_hex"},
		{Kinds: "mssql_* mongodb_* mongodbatlas_* snowflake_* redshift_* cockroach_* clickhouse_* rabbitmq_* elasticstack_*",
			Secret: "password client_secret private_key"},
	}
}
