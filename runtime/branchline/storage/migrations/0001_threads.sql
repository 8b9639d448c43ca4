-- Every text of a flow that has run, by hash, so that a paused thread outlives changes to the file.
CREATE TABLE flow_versions (
    version TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    texts TEXT NOT NULL
);

-- A deleted thread keeps its row, because its ledger and audit trail still have an owner.
CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    flow TEXT NOT NULL,
    title TEXT NOT NULL,
    head TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL,
    -- The one run that may write. A run that has lost its lease finds another here, and stops.
    run TEXT NOT NULL DEFAULT '',
    interrupted INTEGER NOT NULL DEFAULT 0,
    stop_requested INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    created_at {real} NOT NULL,
    updated_at {real} NOT NULL
);
CREATE INDEX threads_by_time ON threads (updated_at);
CREATE INDEX threads_by_owner ON threads (owner, updated_at);

CREATE TABLE branches (
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT,
    head TEXT NOT NULL,
    forked_from TEXT,
    pinned INTEGER NOT NULL DEFAULT 0,
    again INTEGER NOT NULL DEFAULT 0,
    created_at {real} NOT NULL,
    PRIMARY KEY (thread, id)
);

-- One row for each checkpoint: the timeline reads these, and never opens a checkpoint.
CREATE TABLE points (
    number {serial},
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT,
    branch TEXT NOT NULL,
    routine INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    name TEXT,
    error TEXT,
    flow_version TEXT NOT NULL,
    created_at {real} NOT NULL,
    next TEXT NOT NULL,
    steps TEXT NOT NULL,
    judged TEXT NOT NULL,
    model_calls TEXT NOT NULL
);
CREATE UNIQUE INDEX points_by_id ON points (thread, id);
CREATE INDEX points_in_order ON points (thread, number);

-- A list is the first `keep` items of its base, then the items in `body`.
CREATE TABLE list_segments (
    id {serial},
    thread TEXT NOT NULL,
    base BIGINT,
    keep INTEGER NOT NULL,
    encoding TEXT NOT NULL,
    body {blob} NOT NULL
);
CREATE INDEX list_segments_by_thread ON list_segments (thread, id);

-- status: open, answered, expired or withdrawn.
CREATE TABLE pauses (
    number {serial},
    id TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    task TEXT NOT NULL,
    topic TEXT NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at {real} NOT NULL,
    expires_at {real},
    question TEXT NOT NULL,
    decision TEXT,
    decided_by TEXT
);
CREATE INDEX pauses_by_checkpoint ON pauses (thread, checkpoint);
CREATE INDEX pauses_by_task ON pauses (thread, task);
CREATE INDEX pauses_waiting ON pauses (created_at) WHERE status = 'open';
CREATE INDEX pauses_expiring ON pauses (expires_at) WHERE status = 'open';

-- The ledger. `retired` marks the effects of a deleted thread, which a new thread of that id must not reuse.
CREATE TABLE effects (
    id {serial},
    thread TEXT NOT NULL,
    branch TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    node TEXT NOT NULL,
    flow_version TEXT NOT NULL,
    tool TEXT NOT NULL,
    args TEXT NOT NULL,
    identity TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 1,
    result TEXT NOT NULL DEFAULT 'null',
    error TEXT,
    undo_scope TEXT,
    undo_of BIGINT UNIQUE,
    retired INTEGER NOT NULL DEFAULT 0,
    created_at {real} NOT NULL
);
CREATE INDEX effects_by_thread ON effects (thread, tool);
CREATE INDEX effects_unsettled ON effects (thread) WHERE status IN ('started', 'unknown');

-- Which task ran or reused which effect.
CREATE TABLE effect_uses (
    thread TEXT NOT NULL,
    task TEXT NOT NULL,
    branch TEXT NOT NULL,
    effect BIGINT NOT NULL,
    call_id TEXT,
    PRIMARY KEY (thread, task),
    UNIQUE (effect, branch)
);

CREATE TABLE audit (
    id {serial},
    at {real} NOT NULL,
    thread TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    branch TEXT NOT NULL,
    subject TEXT NOT NULL,
    args TEXT NOT NULL,
    result TEXT NOT NULL
);
CREATE INDEX audit_by_thread ON audit (thread, id);
