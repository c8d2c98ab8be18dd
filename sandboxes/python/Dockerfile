# For toolkits made of Python functions. Add the packages that yours import:
#   RUN pip install --no-cache-dir pandas
# Where no registry answers, BASE is replaced by an image made from the host's programs.
ARG BASE=python:3.12-slim
FROM ${BASE}
