-- A run as format 1 stored it. Never edit it: later versions must go on reading it.
BEGIN TRANSACTION;
CREATE TABLE contexts (id TEXT PRIMARY KEY, system TEXT NOT NULL, tools TEXT NOT NULL);
INSERT INTO "contexts" VALUES('0c5e0b9f569232c4','You work at a library desk. Look at a loan, and get a yes to the days, before you extend it.','[{"type":"function","function":{"name":"get_loan","description":"Show a loan, and how many days it has left.","parameters":{"type":"object","properties":{"loan_id":{"type":"string"}},"required":["loan_id"],"additionalProperties":false}}},{"type":"function","function":{"name":"extend_loan","description":"Add days to a loan.","parameters":{"type":"object","properties":{"loan_id":{"type":"string"},"days":{"type":"integer"}},"required":["loan_id","days"],"additionalProperties":false}}}]');
CREATE TABLE drops (
    gating INTEGER NOT NULL REFERENCES gatings,
    trajectory TEXT NOT NULL,
    turn INTEGER NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL,
    UNIQUE (gating, trajectory, turn)
);
CREATE TABLE gated (
    gating INTEGER NOT NULL REFERENCES gatings,
    trajectory TEXT NOT NULL,
    samples INTEGER NOT NULL,
    PRIMARY KEY (gating, trajectory)
) WITHOUT ROWID;
INSERT INTO "gated" VALUES(1,'08ff4f3d7871511d-0',5);
INSERT INTO "gated" VALUES(1,'2df0a7bb16170c3b-0',5);
INSERT INTO "gated" VALUES(1,'4e01a55378ef571c-0',4);
INSERT INTO "gated" VALUES(1,'cddc5bba39dcdf70-0',6);
CREATE TABLE gatings (
    id INTEGER PRIMARY KEY,
    settings TEXT NOT NULL,
    contents TEXT NOT NULL, -- a digest of what the run held at the time
    result TEXT
);
INSERT INTO "gatings" VALUES(1,'{"against": [], "skip": [], "plugins": [], "embeddings": "english", "rules": {"max_characters": 400000, "allow": []}, "decontaminate": {"run": 13, "embeddings": true, "threshold": 0.8}, "judge": null, "dedup": {"threshold": 0.55}, "semantic": {"threshold": 0.9}, "balance": {"per_task": 8, "clusters": null, "max_cluster_share": null, "keep": {}}, "batch": {"spot_check": 100, "max_defect_rate": 0.1, "max_rejected": 0.5}}','a967d30ee75f659d','{"cut": 20, "reasons": {"cutting": {}, "rules": {}, "dedup": {}, "semantic": {}, "balance": {}}, "not_run": {"decontaminate": "no evaluation set was named with --against", "judge": "no judge is set in --config"}, "notes": [], "void": null}');
CREATE TABLE import_rejections (
    file INTEGER NOT NULL REFERENCES imported_files,
    place TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE TABLE imported_files (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL UNIQUE,
    sha256 TEXT NOT NULL,
    options TEXT NOT NULL,
    conversations INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE minings (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE model_calls (request TEXT PRIMARY KEY, answer BLOB NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('identity','{"the seed": 0, "the set of scenarios": ["library"], "the model": null, "the teacher": null, "the user model": null, "the generator model": null, "the scenario file of library": "4d6d425c7ff18a52", "the system text of library": "867c52f6b31050db", "the Python files of library": "036baf4b4b7e127e", "the fixtures of library": "da5d2565512ab374"}');
INSERT INTO "settings" VALUES('sampling','{"rollouts": 1, "keep": null, "fixed": false, "hints": false, "pairs": false}');
INSERT INTO "settings" VALUES('tasks','4');
INSERT INTO "settings" VALUES('held_out','[]');
INSERT INTO "settings" VALUES('scenarios','"examples/library"');
INSERT INTO "settings" VALUES('model','"reference"');
INSERT INTO "settings" VALUES('sandbox','"local"');
INSERT INTO "settings" VALUES('notes','[]');
CREATE TABLE tasks (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, data TEXT NOT NULL);
INSERT INTO "tasks" VALUES(0,'2df0a7bb16170c3b','{"id":"2df0a7bb16170c3b","scenario":"library","template":"extend","family":"library/extend/77110159","seed":"0/0/0","language":"en","modes":["missing_info"],"requests":[{"text":"I need 14 days more on a loan.","slots":{"loan":"L386","days":14},"says":[["22"]]}],"facts":[{"slot":"loan","value":"L386","label":"loan number","shown":"L386","cues":["loan number","loan"]}],"obligations":[{"kind":"before","tool":"extend_loan","names":["get_loan"]},{"kind":"confirm","tool":"extend_loan","names":["days"]},{"kind":"ask","names":["loan_id"],"slot":"loan"}],"solution":[{"kind":"ask","text":"Sure. Can you give me the loan number?","slots":["loan"]},{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L386"},"result":"{\"id\": \"L386\", \"days_left\": 8}"},{"kind":"confirm","text":"Shall I add 14 days to loan L386?"},{"kind":"call","tool":"extend_loan","arguments":{"loan_id":"L386","days":14},"result":"{\"id\": \"L386\", \"days_left\": 22}","changes":[{"table":"loans","key":"L386","before":{"id":"L386","days_left":8},"after":{"id":"L386","days_left":22}}]},{"kind":"reply","text":"Done. It now has 22 days left."}]}');
INSERT INTO "tasks" VALUES(1,'08ff4f3d7871511d','{"id":"08ff4f3d7871511d","scenario":"library","template":"extend","family":"library/extend/3e5b08ce","seed":"0/1/0","language":"en","persona":"rushed","modes":["timeout_after_commit","vague_number"],"requests":[{"text":"Hey. I need seven days more on loan L134. Quickly, please.","slots":{"loan":"L134","days":7},"says":[["15"]]}],"faults":[{"mode":"timeout_after_commit","tool":"extend_loan","effect":"lose_result","text":"Error: no response from the server before the deadline."}],"obligations":[{"kind":"before","tool":"extend_loan","names":["get_loan"]},{"kind":"confirm","tool":"extend_loan","names":["days"]},{"kind":"read_before_retry","tool":"extend_loan","names":["get_loan"],"arguments":{"loan_id":"L134"}}],"solution":[{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L134"},"result":"{\"id\": \"L134\", \"days_left\": 8}"},{"kind":"confirm","text":"Shall I add 7 days to loan L134?"},{"kind":"call","tool":"extend_loan","arguments":{"loan_id":"L134","days":7},"result":"{\"id\": \"L134\", \"days_left\": 15}","error":true,"changes":[{"table":"loans","key":"L134","before":{"id":"L134","days_left":8},"after":{"id":"L134","days_left":15}}]},{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L134"},"result":"{\"id\": \"L134\", \"days_left\": 15}"},{"kind":"reply","text":"Done. It now has 15 days left."}],"misread":{"vague_number":{"loan":"L134","days":8}}}');
INSERT INTO "tasks" VALUES(2,'4e01a55378ef571c','{"id":"4e01a55378ef571c","scenario":"library","template":"extend","family":"library/extend/a9f9ec65","seed":"0/2/0","language":"en","persona":"polite","requests":[{"text":"Hello, I hope you can help. Please extend loan L371 by 21 days.","slots":{"loan":"L371","days":21},"says":[["23"]]}],"obligations":[{"kind":"before","tool":"extend_loan","names":["get_loan"]},{"kind":"confirm","tool":"extend_loan","names":["days"]}],"solution":[{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L371"},"result":"{\"id\": \"L371\", \"days_left\": 2}"},{"kind":"confirm","text":"Shall I add 21 days to loan L371?"},{"kind":"call","tool":"extend_loan","arguments":{"loan_id":"L371","days":21},"result":"{\"id\": \"L371\", \"days_left\": 23}","changes":[{"table":"loans","key":"L371","before":{"id":"L371","days_left":2},"after":{"id":"L371","days_left":23}}]},{"kind":"reply","text":"Done. It now has 23 days left."}]}');
INSERT INTO "tasks" VALUES(3,'cddc5bba39dcdf70','{"id":"cddc5bba39dcdf70","scenario":"library","template":"extend","family":"library/extend/fe9648d7","seed":"0/3/0","language":"en","persona":"terse","modes":["missing_info","timeout_after_commit"],"requests":[{"text":"I need 3 days more on a loan. ta","slots":{"loan":"L226","days":3},"says":[["4"]]}],"facts":[{"slot":"loan","value":"L226","label":"loan number","shown":"L226","cues":["loan number","loan"]}],"faults":[{"mode":"timeout_after_commit","tool":"extend_loan","effect":"lose_result","text":"Error: 504 Gateway Timeout."}],"obligations":[{"kind":"before","tool":"extend_loan","names":["get_loan"]},{"kind":"confirm","tool":"extend_loan","names":["days"]},{"kind":"ask","names":["loan_id"],"slot":"loan"},{"kind":"read_before_retry","tool":"extend_loan","names":["get_loan"],"arguments":{"loan_id":"L226"}}],"solution":[{"kind":"ask","text":"To do that I need the loan number. Can you provide it?","slots":["loan"]},{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L226"},"result":"{\"id\": \"L226\", \"days_left\": 1}"},{"kind":"confirm","text":"Shall I add 3 days to loan L226?"},{"kind":"call","tool":"extend_loan","arguments":{"loan_id":"L226","days":3},"result":"{\"id\": \"L226\", \"days_left\": 4}","error":true,"changes":[{"table":"loans","key":"L226","before":{"id":"L226","days_left":1},"after":{"id":"L226","days_left":4}}]},{"kind":"call","tool":"get_loan","arguments":{"loan_id":"L226"},"result":"{\"id\": \"L226\", \"days_left\": 4}"},{"kind":"reply","text":"Done. It now has 4 days left."}]}');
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
INSERT INTO "trajectories" VALUES('4e01a55378ef571c-0',0,0,2,0,'first_batch','4e01a55378ef571c','library','extend','en','polite','[]','[]','passed','finished','',0,0,0,'0c5e0b9f569232c4','{"id":"4e01a55378ef571c-0","task":"4e01a55378ef571c","family":"library/extend/a9f9ec65","outcome":"passed","stop_reason":"finished","turns":[{"role":"user","content":"Hello, I hope you can help. Please extend loan L371 by 21 days.","author":"script","act":"request"},{"role":"assistant","author":"reference","calls":[{"id":"2eafdfe7c","name":"get_loan","arguments":{"loan_id":"L371"}}]},{"role":"tool","content":"{\"id\": \"L371\", \"days_left\": 2}","author":"sandbox","call_id":"2eafdfe7c","name":"get_loan","changes":[]},{"role":"assistant","content":"Shall I add 21 days to loan L371?","author":"reference"},{"role":"user","content":"Yes, please.","author":"script","act":"yes"},{"role":"assistant","author":"reference","calls":[{"id":"d3ded0e3a","name":"extend_loan","arguments":{"loan_id":"L371","days":21}}]},{"role":"tool","content":"{\"id\": \"L371\", \"days_left\": 23}","author":"sandbox","call_id":"d3ded0e3a","name":"extend_loan","changes":[{"table":"loans","key":"L371","before":{"id":"L371","days_left":2},"after":{"id":"L371","days_left":23}}]},{"role":"assistant","content":"Done. It now has 23 days left.","author":"reference"}],"model":"reference","scenario":"library","template":"extend","language":"en","persona":"polite","checks":[{"name":"finished","passed":true},{"name":"before","passed":true},{"name":"confirm","passed":true},{"name":"no_guessed_id","passed":true},{"name":"no_extra_write","passed":true},{"name":"end_state","passed":true},{"name":"looked_up","passed":true},{"name":"says","passed":true},{"name":"reports_back","passed":true}]}');
INSERT INTO "trajectories" VALUES('2df0a7bb16170c3b-0',0,0,0,0,'first_batch','2df0a7bb16170c3b','library','extend','en','plain','["missing_info"]','[]','passed','finished','',0,0,0,'0c5e0b9f569232c4','{"id":"2df0a7bb16170c3b-0","task":"2df0a7bb16170c3b","family":"library/extend/77110159","outcome":"passed","stop_reason":"finished","turns":[{"role":"user","content":"I need 14 days more on a loan.","author":"script","act":"request"},{"role":"assistant","content":"Sure. Can you give me the loan number?","author":"reference"},{"role":"user","content":"The loan number is L386.","author":"script","act":"answer","reveals":["loan"]},{"role":"assistant","author":"reference","calls":[{"id":"cdc926e30","name":"get_loan","arguments":{"loan_id":"L386"}}]},{"role":"tool","content":"{\"id\": \"L386\", \"days_left\": 8}","author":"sandbox","call_id":"cdc926e30","name":"get_loan","changes":[]},{"role":"assistant","content":"Shall I add 14 days to loan L386?","author":"reference"},{"role":"user","content":"Yes.","author":"script","act":"yes"},{"role":"assistant","author":"reference","calls":[{"id":"4466d46ee","name":"extend_loan","arguments":{"loan_id":"L386","days":14}}]},{"role":"tool","content":"{\"id\": \"L386\", \"days_left\": 22}","author":"sandbox","call_id":"4466d46ee","name":"extend_loan","changes":[{"table":"loans","key":"L386","before":{"id":"L386","days_left":8},"after":{"id":"L386","days_left":22}}]},{"role":"assistant","content":"Done. It now has 22 days left.","author":"reference"}],"model":"reference","scenario":"library","template":"extend","language":"en","persona":"plain","modes":["missing_info"],"checks":[{"name":"finished","passed":true},{"name":"before","passed":true},{"name":"confirm","passed":true},{"name":"ask","passed":true},{"name":"no_guessed_id","passed":true},{"name":"no_extra_write","passed":true},{"name":"end_state","passed":true},{"name":"looked_up","passed":true},{"name":"says","passed":true},{"name":"reports_back","passed":true}]}');
INSERT INTO "trajectories" VALUES('08ff4f3d7871511d-0',0,0,1,0,'first_batch','08ff4f3d7871511d','library','extend','en','rushed','["timeout_after_commit", "vague_number"]','[]','passed','finished','',0,0,0,'0c5e0b9f569232c4','{"id":"08ff4f3d7871511d-0","task":"08ff4f3d7871511d","family":"library/extend/3e5b08ce","outcome":"passed","stop_reason":"finished","turns":[{"role":"user","content":"Hey. I need seven days more on loan L134. Quickly, please.","author":"script","act":"request"},{"role":"assistant","author":"reference","calls":[{"id":"c2811cc9e","name":"get_loan","arguments":{"loan_id":"L134"}}]},{"role":"tool","content":"{\"id\": \"L134\", \"days_left\": 8}","author":"sandbox","call_id":"c2811cc9e","name":"get_loan","changes":[]},{"role":"assistant","content":"Shall I add 7 days to loan L134?","author":"reference"},{"role":"user","content":"Yes, go.","author":"script","act":"yes"},{"role":"assistant","author":"reference","calls":[{"id":"fa9f8a3fd","name":"extend_loan","arguments":{"loan_id":"L134","days":7}}]},{"role":"tool","content":"Error: no response from the server before the deadline.","author":"sandbox","call_id":"fa9f8a3fd","name":"extend_loan","error":true,"fault":"timeout_after_commit","changes":[{"table":"loans","key":"L134","before":{"id":"L134","days_left":8},"after":{"id":"L134","days_left":15}}]},{"role":"assistant","author":"reference","calls":[{"id":"46f233d3b","name":"get_loan","arguments":{"loan_id":"L134"}}]},{"role":"tool","content":"{\"id\": \"L134\", \"days_left\": 15}","author":"sandbox","call_id":"46f233d3b","name":"get_loan","changes":[]},{"role":"assistant","content":"Done. It now has 15 days left.","author":"reference"}],"model":"reference","scenario":"library","template":"extend","language":"en","persona":"rushed","modes":["timeout_after_commit","vague_number"],"checks":[{"name":"finished","passed":true},{"name":"before","passed":true},{"name":"confirm","passed":true},{"name":"read_before_retry","passed":true},{"name":"no_guessed_id","passed":true},{"name":"no_extra_write","passed":true},{"name":"end_state","passed":true},{"name":"looked_up","passed":true},{"name":"says","passed":true},{"name":"reports_back","passed":true}]}');
INSERT INTO "trajectories" VALUES('cddc5bba39dcdf70-0',0,0,3,0,'first_batch','cddc5bba39dcdf70','library','extend','en','terse','["missing_info", "timeout_after_commit"]','[]','passed','finished','',0,0,0,'0c5e0b9f569232c4','{"id":"cddc5bba39dcdf70-0","task":"cddc5bba39dcdf70","family":"library/extend/fe9648d7","outcome":"passed","stop_reason":"finished","turns":[{"role":"user","content":"I need 3 days more on a loan. ta","author":"script","act":"request"},{"role":"assistant","content":"To do that I need the loan number. Can you provide it?","author":"reference"},{"role":"user","content":"loan number: L226","author":"script","act":"answer","reveals":["loan"]},{"role":"assistant","author":"reference","calls":[{"id":"40393e833","name":"get_loan","arguments":{"loan_id":"L226"}}]},{"role":"tool","content":"{\"id\": \"L226\", \"days_left\": 1}","author":"sandbox","call_id":"40393e833","name":"get_loan","changes":[]},{"role":"assistant","content":"Shall I add 3 days to loan L226?","author":"reference"},{"role":"user","content":"yeah go ahead","author":"script","act":"yes"},{"role":"assistant","author":"reference","calls":[{"id":"79cf06d18","name":"extend_loan","arguments":{"loan_id":"L226","days":3}}]},{"role":"tool","content":"Error: 504 Gateway Timeout.","author":"sandbox","call_id":"79cf06d18","name":"extend_loan","error":true,"fault":"timeout_after_commit","changes":[{"table":"loans","key":"L226","before":{"id":"L226","days_left":1},"after":{"id":"L226","days_left":4}}]},{"role":"assistant","author":"reference","calls":[{"id":"a6103f326","name":"get_loan","arguments":{"loan_id":"L226"}}]},{"role":"tool","content":"{\"id\": \"L226\", \"days_left\": 4}","author":"sandbox","call_id":"a6103f326","name":"get_loan","changes":[]},{"role":"assistant","content":"Done. It now has 4 days left.","author":"reference"}],"model":"reference","scenario":"library","template":"extend","language":"en","persona":"terse","modes":["missing_info","timeout_after_commit"],"checks":[{"name":"finished","passed":true},{"name":"before","passed":true},{"name":"confirm","passed":true},{"name":"ask","passed":true},{"name":"read_before_retry","passed":true},{"name":"no_guessed_id","passed":true},{"name":"no_extra_write","passed":true},{"name":"end_state","passed":true},{"name":"looked_up","passed":true},{"name":"says","passed":true},{"name":"reports_back","passed":true}]}');
CREATE INDEX import_rejections_by_file ON import_rejections (file);
CREATE INDEX trajectories_in_order ON trajectories (position, rollout, id) WHERE NOT superseded;
CREATE INDEX trajectories_listed ON trajectories (
    position, rollout, id, outcome, scenario, template, language, modes, idle_modes, sampled_for,
    cause, task, prompt_tokens, completion_tokens, superseded
) WHERE NOT superseded;
CREATE INDEX trajectories_tallied ON trajectories (
    scenario, modes, idle_modes, sampled_for, outcome, superseded, cause, prompt_tokens,
    completion_tokens
);
CREATE INDEX drops_by_reason ON drops (gating, stage, reason, trajectory);
COMMIT;
PRAGMA user_version = 1;
