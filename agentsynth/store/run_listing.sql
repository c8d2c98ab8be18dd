-- Lists and tallies read these alone, and never the wide rows that hold the conversations.
CREATE INDEX trajectories_listed ON trajectories (
    position, rollout, id, outcome, scenario, template, language, modes, idle_modes, sampled_for,
    cause, task, prompt_tokens, completion_tokens, superseded
) WHERE NOT superseded;
CREATE INDEX trajectories_tallied ON trajectories (
    scenario, modes, idle_modes, sampled_for, outcome, superseded, cause, prompt_tokens,
    completion_tokens
);
CREATE INDEX drops_by_reason ON drops (gating, stage, reason, trajectory);
