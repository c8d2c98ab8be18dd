FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends postgresql && rm -rf /var/lib/apt/lists/*
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data
USER postgres
RUN initdb --auth=trust --encoding=UTF8 --no-sync --wal-segsize=1
COPY seed.sql /
CMD ["postgres", "-c", "fsync=off", "-c", "shared_buffers=16MB"]
