# The tools that check deploy/ and packaging/. `make` creates it in .env-deploy/ when it is needed.
# prometheus and promtool come from the system, since conda-forge has no promtool.
name: tabgen-deploy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kubernetes-helm=4.2
  - kubernetes-server=1.34
  - kubernetes-client=1.34
  - etcd=3.4
  - docker-compose=5.5
  - rattler-build=0.63
  - shellcheck=0.11
