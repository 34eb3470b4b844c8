# Base images made of this machine's own programs, for an engine that can pull none.

# add_programs ROOT PROGRAM...: with the libraries that they load.
add_programs() {
  local root=$1 name program
  for name in "${@:2}"; do
    program=$(type -P "$name")
    cp --dereference "$program" "$root/usr/bin/$name"
    { ldd "$program" 2>/dev/null || true; } | { grep -o '/[^ ]*' || true; } |
      xargs --no-run-if-empty cp --dereference --parents --target-directory "$root"
  done
}

# What debian:12-slim is needed for.
make_runtime_root() {
  local root=$1 libraries
  mkdir -p "$root"/{etc,root,tmp,usr/bin}
  chmod 1777 "$root/tmp"
  ln -s usr/bin "$root/bin"
  echo 'root:x:0:0::/root:/bin/bash' >"$root/etc/passwd"
  echo 'root:x:0:' >"$root/etc/group"
  add_programs "$root" bash sh env cat chattr install mv rm sync test timeout
  libraries=$(dirname "$(ldd "$(type -P bash)" | grep -o '/[^ ]*/libc\.so\.6')")
  cp --dereference --parents "$libraries"/lib{m,dl,rt,pthread,resolv,util}.so.? "$root"
}

# What a conda image is needed for, and the compiler's cache if there is one.
make_compiling_root() {
  local root=$1 cache=${CCACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ccache}
  make_runtime_root "$root"
  add_programs "$root" basename chmod cmp cp cut dirname flock grep head ldd ln ls micromamba \
    mkdir mktemp nproc readlink realpath sed sort touch tr uname xargs
  install -D --mode=644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
  mkdir -p "$root/root/.cache"
  if [[ -d $cache ]]; then cp --recursive "$cache" "$root/root/.cache/ccache"; fi
}

# import_root ROOT IMAGE
import_root() {
  tar --create --owner=0 --group=0 --directory "$1" . |
    docker import --change "LABEL sidekey-test=${2%:*}" \
      --change 'ENV PATH=/usr/bin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt' - "$2" >/dev/null
  rm -rf "$1"
}
