# What the compose test adds: a second S3 server, with keys of its own.
services:
  secrets:
    build:
      # Only the compiling stage goes out, for conda-forge's packages.
      network: host
  lake:
    image: ${SIDEKEY_IMAGE}
    pull_policy: never
    init: true
    stop_signal: SIGKILL
    command: [bash, -c, make-secrets && exec start-seaweedfs]
    volumes: ["lake:/data"]
    depends_on:
      secrets: {condition: service_completed_successfully}

volumes:
  lake:
