FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
# GitPython 3.3 needs a newer git than Debian has.
RUN pip install --no-cache-dir mcp-server-git==2026.10.19 mcp==2.4.1 gitpython==3.2.1
