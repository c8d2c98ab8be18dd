-- The log files that a run holds. A file's trajectories take the positions from `number << 32` on.
CREATE TABLE imported_files (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL UNIQUE,
    sha256 TEXT NOT NULL,
    options TEXT NOT NULL,
    conversations INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE import_rejections (
    file INTEGER NOT NULL REFERENCES imported_files,
    place TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX import_rejections_by_file ON import_rejections (file);
