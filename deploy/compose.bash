# For scripts that act on the cluster of docker-compose.yml. COMPOSE_PROJECT_NAME and COMPOSE_FILE
# work as they do for compose itself.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
etcd_members=(etcd-1 etcd-2 etcd-3)

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

if docker compose version &>/dev/null; then
  compose() { (cd "$checkout" && docker compose "$@"); }
elif command -v docker-compose >/dev/null; then
  compose() { (cd "$checkout" && docker-compose "$@"); }
else
  die "this needs \`docker compose\`"
fi

# Prints the ids of the service's running containers.
running() {
  local id
  for id in $(compose ps -q "$1"); do docker ps --quiet --filter "id=$id" --filter status=running; done
}

# in_new_container SERVICE COMMAND...: with the service's volumes, whether or not it runs.
in_new_container() { compose run --rm --no-deps -T "$@" </dev/null; }

quietly() { "$@" &>/dev/null; }

# field NAME JSON: the first member of that name, if it is a number or a plain string.
field() { [[ $2 =~ \"$1\":\"?([^,\"\}]*) ]] && echo "${BASH_REMATCH[1]}"; }

# wait_for WHAT COMMAND...
wait_for() {
  local deadline=$((SECONDS + 240))
  until "${@:2}"; do
    ((SECONDS < deadline)) || die "gave up waiting for $1"
    sleep 0.3
  done
}
