package kinds

// others returns the rows for Vault, the other clouds, the secret stores and the databases.
func others() []Row {
	return []Row{
		// hashicorp/vault.
		{Kinds: "vault_kv_secret_v2", Secret: "data data_json", Public: "custom_metadata.data", Fix: "use data_json_wo"},
		{Kinds: "data.vault_kv_secret_v2", Secret: "data data_json", Fix: "use ephemeral vault_kv_secret_v2"},
		{Kinds: "data.vault_generic_secret", Secret: "data data_json", Fix: "use ephemeral vault_generic_secret"},
		{Kinds: "vault_generic_secret vault_generic_endpoint vault_kv_secret data.vault_kv_secret", Secret: "data data_json"},
		{Kinds: "data.vault_aws_access_credentials", Secret: "secret_key security_token",
			Fix: "use ephemeral vault_aws_access_credentials"},
		{Kinds: "vault_approle_auth_backend_role_secret_id", Secret: "secret_id", Trait: Source,
			Fix: "use ephemeral vault_approle_auth_backend_role_secret_id"},
		{Kinds: "vault_approle_auth_backend_login", Secret: "secret_id", Fix: "use secret_id_wo", Caveat: mayReplace},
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
		{Kinds: "google_secret_manager_secret_version", Secret: "secret_data", Fix: "use secret_data_wo", Caveat: mayReplace},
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
			Fix: "use private_key_wo", Caveat: mayReplace},
		{Kinds: "google_compute_vpn_tunnel", Secret: "shared_secret", Fix: "use shared_secret_wo", Caveat: mayReplace},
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
		{Kinds: "github_*_secret", Secret: "plaintext_value value", Public: "encrypted_value value_encrypted",
			Fix: "use encrypted_value, sealed outside Terraform", Caveat: mayReplace},
		{Kinds: "data.infisical_secrets data.bitwarden_* data.akeyless_*secret data.conjur_secret data.keeper_*",
			Secret: "value password", Fix: fixElsewhere},
		{Kinds: "data.hcp_vault_secrets_app data.hcp_vault_secrets_secret", Secret: "secrets secret_value", Fix: fixElsewhere},
		{Kinds: "data.tfe_outputs", Secret: "values", Fix: "use ephemeral tfe_outputs"},

		// Databases.
		{Kinds: "postgresql_role", Secret: "password", Fix: "use password_wo"},
		{Kinds: "postgresql_subscription postgresql_user_mapping", Secret: "conninfo options.password"},
		{Kinds: "mysql_user", Secret: "password plaintext_password", Fix: "use password_wo (in petoju/mysql, since December 2025)"},
		{Kinds: "mysql_user*", Secret: "password plaintext_password auth_string_hashed auth_string_hex"},
		{Kinds: "mssql_* mongodb_* mongodbatlas_* snowflake_* redshift_* cockroach_* clickhouse_* rabbitmq_* elasticstack_*",
			Secret: "password client_secret private_key"},
	}
}
