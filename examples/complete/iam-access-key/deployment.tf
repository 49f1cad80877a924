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
        annotations = { aws = mayfly_kubernetes_secret.aws.revision }
      }
      spec {
        container {
          name  = "shop"
          image = "shop:1.0"
          env_from {
            secret_ref {
              name = mayfly_kubernetes_secret.aws.metadata[0].name
            }
          }
        }
      }
    }
  }
}
