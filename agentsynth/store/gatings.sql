-- One row for each time the gate ran. `result` stays NULL if it was interrupted.
CREATE TABLE gatings (
    id INTEGER PRIMARY KEY,
    settings TEXT NOT NULL,
    contents TEXT NOT NULL, -- a digest of what the run held at the time
    result TEXT
);

-- The trajectories that a gating cut. Their assistant turns were kept unless listed in `drops`.
CREATE TABLE gated (
    gating INTEGER NOT NULL REFERENCES gatings,
    trajectory TEXT NOT NULL,
    samples INTEGER NOT NULL,
    PRIMARY KEY (gating, trajectory)
) WITHOUT ROWID;

CREATE TABLE drops (
    gating INTEGER NOT NULL REFERENCES gatings,
    trajectory TEXT NOT NULL,
    turn INTEGER NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL,
    UNIQUE (gating, trajectory, turn)
);
