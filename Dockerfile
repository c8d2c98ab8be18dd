# agentsynth itself, for compose.yaml. The images that tools run in are under sandboxes/.
ARG BASE=python:3.12-slim
FROM ${BASE}
COPY . /source
RUN python3 -m venv /opt/agentsynth && /opt/agentsynth/bin/pip install --no-cache-dir /source
WORKDIR /project
ENTRYPOINT ["/opt/agentsynth/bin/agentsynth"]
