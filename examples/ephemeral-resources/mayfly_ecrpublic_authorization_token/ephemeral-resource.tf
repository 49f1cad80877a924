ephemeral "mayfly_ecrpublic_authorization_token" "gallery" {}
