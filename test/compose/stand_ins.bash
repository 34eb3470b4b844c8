# Base images made of a real Debian 12 root, for an engine that can pull none.

debian_root=$checkout/.env/debian-12.tar

# Leaves in $debian_root the packages that debian:12-slim is made of, and keeps it for later runs.
bootstrap_debian() {
  local scratch=$1 mirror
  [[ -f $debian_root ]] && return
  hash debootstrap 2>/dev/null && ((EUID == 0)) ||
    die "the first run needs root and debootstrap, to make $debian_root"
  # Where apt knows of no Debian mirror, debootstrap takes its own.
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p) || true
  debootstrap --variant=minbase bookworm "$scratch" ${mirror:+"$mirror"} >"$scratch.log" 2>&1 ||
    die "debootstrap failed: $(tail "$scratch.log")"
  mkdir -p "${debian_root%/*}"
  tar --create --file "$debian_root.part" --directory "$scratch" --exclude='./var/cache/apt/*' \
    --exclude='./var/lib/apt/lists/*' --exclude='./usr/share/'{doc,locale,man} .
  mv "$debian_root.part" "$debian_root"
  rm -rf "$scratch"
}

# import_debian IMAGE
import_debian() {
  docker import --change "LABEL sidekey-test=${1%:*}" \
    --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' "$debian_root" "$1" >/dev/null
}

# add_installer FOLDER: what a conda image is needed for, and the compiler's cache if there is one.
add_installer() {
  local cache=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ccache}
  install -D "$(type -P micromamba)" "$1/usr/local/bin/micromamba"
  install -D --mode=644 {,"$1"}/etc/ssl/certs/ca-certificates.crt
  mkdir -p "$1/root/.cache"
  if [[ -d $cache ]]; then cp --recursive "$cache" "$1/root/.cache/ccache"; fi
}

# extend_image BASE FOLDER IMAGE: lays the folder's files over the base, and removes the folder.
extend_image() {
  printf '%s\n' "FROM $1" 'COPY . /' 'ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt' >"$2/Dockerfile"
  docker build --quiet --tag "$3" "$2" >/dev/null
  rm -rf "$2"
}
