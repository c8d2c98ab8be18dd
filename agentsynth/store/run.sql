CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE tasks (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL);

-- System text and tool list, which most trajectories of a run share.
CREATE TABLE contexts (id TEXT PRIMARY KEY, system TEXT NOT NULL, tools TEXT NOT NULL);

-- Rows are never changed, except that a later attempt marks the earlier one as superseded.
CREATE TABLE trajectories (
    id TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    superseded INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL,
    rollout INTEGER NOT NULL,
    sampled_for TEXT NOT NULL,
    task TEXT NOT NULL,
    scenario TEXT NOT NULL,
    template TEXT NOT NULL,
    language TEXT NOT NULL,
    persona TEXT NOT NULL,
    modes TEXT NOT NULL,
    idle_modes TEXT NOT NULL,
    outcome TEXT NOT NULL,
    stop_reason TEXT NOT NULL,
    cause TEXT NOT NULL,
    unclassified_turns INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    context TEXT NOT NULL REFERENCES contexts,
    data TEXT NOT NULL,
    PRIMARY KEY (id, attempt)
);
CREATE INDEX trajectories_in_order ON trajectories (position, rollout, id) WHERE NOT superseded;
