# Every tool that the tests, the demo and the checks run. `make tools` installs them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - terraform=1.15.5
  - opentofu=1.11.5
  - python=3.14
  - moto=5.1.22
  - flask=3.1.3
  - flask-cors=6.0.2
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
  - terraform-provider-kubernetes=3.1.0
  - terraform-provider-helm=3.1.2
  # Only to validate the guides' examples.
  - terraform-provider-datadog=2.12.0
  - terraform-provider-postgresql=1.26.0
  - golangci-lint=2.12.2
  - goreleaser=2.11.2
  - actionlint=1.7.12
