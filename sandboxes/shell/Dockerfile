# For tools that run commands: bash, coreutils, git and Python.
# Where no registry answers, BASE is replaced by an image made from the host's programs.
ARG BASE=python:3.12-slim
FROM ${BASE}
RUN command -v git || (apt-get update \
    && apt-get install -y --no-install-recommends git patch procps \
    && rm -rf /var/lib/apt/lists/*)
# Episodes that have a container to themselves run under this user id.
RUN echo 'agent:x:61000:61000::/tmp:/bin/bash' >> /etc/passwd && echo 'agent:x:61000:' >> /etc/group
# Programs start sooner when their locale is one file and not twelve. Not every base has it.
RUN localedef --add-to-archive /usr/lib/locale/C.utf8 || true
