# One image with sidekey, etcd and SeaweedFS. docs/deployment.md describes its use.

# Needs bash, and mamba, micromamba or conda. The compiler and libraries come from environment.yml.
ARG BUILD_BASE=condaforge/miniforge3:26.7.2-0
# Needs bash, coreutils, chattr and glibc 2.28 or later.
ARG RUNTIME_BASE=debian:12.15-slim

FROM ${BUILD_BASE} AS build
COPY . /src
# A base that has the programs already, from `./run image-files`, is spared compiling them.
RUN test -d /opt/sidekey || /src/run image-files /opt/sidekey

FROM ${RUNTIME_BASE} AS runtime
# A new volume takes its owner from the folder that it is mounted on.
RUN echo 'sidekey:x:10001:10001::/home/sidekey:/bin/bash' >>/etc/passwd \
    && echo 'sidekey:x:10001:' >>/etc/group \
    && install --directory --owner=10001 --group=10001 --mode=700 /home/sidekey /data \
        /secrets/sidekey /secrets/etcd /secrets/store /secrets/aws /secrets/own
COPY --from=build /opt/sidekey /opt/sidekey
# XDG_CONFIG_HOME makes /secrets/sidekey/token the token of every command in a container.
ENV PATH=/opt/sidekey/bin:/opt/sidekey/libexec:/usr/local/bin:/usr/bin:/bin \
    HOME=/home/sidekey \
    XDG_CONFIG_HOME=/secrets
USER 10001:10001
WORKDIR /home/sidekey
# An image whose programs cannot start fails here, and not in a restart loop later.
RUN sidekey --version && etcd --version && weed version && openssl version
CMD ["sidekey", "--help"]
