//go:build acceptance && peer

package e2e

import "testing"

func TestPeerAuditTableAgreesWithTheSchema(t *testing.T) {
	alone(t).checkAuditTable([]string{"aws"},
		// The provider marks these documents and settings, which are secret only at times. The table leaves them to the mark.
		"aws_appconfig_* *content", "aws_bedrockagentcore_harness *", "aws_directory_service_shared_directory notes",
		"aws_mwaa_environment airflow_configuration_options", "aws_ssm_maintenance_window_task *",
		"*aws_glue_connection *_properties", "aws_glue_connection *.token_url_parameters_map",
		// It leaves these secrets unmarked.
		"aws_appflow_connector_profile *", "aws_directory_service_trust trust_password", "aws_kms_custom_key_store key_store_password",
		"aws_lightsail_bucket_access_key secret_access_key", "aws_lightsail_key_pair private_key", "aws_ssm_activation activation_code",
		"data.aws_*lb_listener *.client_secret", "data.aws_dms_endpoint *password", "data.aws_secretsmanager_random_password random_password",
		"aws_kinesis_firehose_delivery_stream *.hec_token", "aws_iam_virtual_mfa_device *",
		"data.aws_codeartifact_authorization_token authorization_token")
}
