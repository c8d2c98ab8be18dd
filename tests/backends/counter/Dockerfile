ARG BASE=python:3.12-slim
FROM ${BASE}
COPY server.py /
CMD ["python3", "/server.py"]
