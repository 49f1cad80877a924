resource "kubernetes_deployment_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  wait_for_rollout = false

  spec {
    selector {
      match_labels = { app = "shop" }
    }
    template {
      metadata {
        labels = { app = "shop" }
        # A new revision changes the pod template, which rolls the pods.
        annotations = {
          credentials = mayfly_kubernetes_secret.credentials.revision
          tls         = mayfly_kubernetes_secret.tls.revision
        }
      }
      spec {
        container {
          name  = "shop"
          image = "shop:1.0"
          env_from {
            secret_ref {
              name = mayfly_kubernetes_secret.credentials.metadata[0].name
            }
          }
          volume_mount {
            name       = "tls"
            mount_path = "/etc/tls"
          }
        }
        volume {
          name = "tls"
          secret {
            secret_name = mayfly_kubernetes_secret.tls.metadata[0].name
          }
        }
      }
    }
  }
}
