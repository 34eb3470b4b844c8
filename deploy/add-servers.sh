#!/usr/bin/env bash
# Usage: add-servers.sh ENVIRONMENT TREE
# Adds to a package's tree, which has sidekey and etcd, what else the image runs.
set -euo pipefail
cp --dereference "$1"/bin/{etcdctl,weed,openssl} "$(dirname "${BASH_SOURCE[0]}")"/image/* "$2/libexec"
chmod 755 "$2"/libexec/*
