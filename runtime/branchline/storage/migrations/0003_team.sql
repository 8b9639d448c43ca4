-- A user without a row has the default roles, and cannot sign in to the app.
CREATE TABLE members (
    name TEXT PRIMARY KEY,
    roles TEXT NOT NULL
);

-- Only a token's hash is kept.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    member TEXT NOT NULL,
    label TEXT NOT NULL,
    created_at {real} NOT NULL,
    revoked_at {real}
);

-- The users and roles that a pause's `by` names, so that their inboxes can find it.
CREATE TABLE pause_approvers (
    thread TEXT NOT NULL,
    pause TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (thread, pause, name)
);

-- The pauses that the webhook has been told of, or is being told of until `retry_at`.
CREATE TABLE pause_notices (
    thread TEXT NOT NULL,
    pause TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    retry_at {real},
    PRIMARY KEY (thread, pause)
);

-- Threads that a program made before their first message, and what it noted on them.
CREATE TABLE thread_metadata (
    thread TEXT PRIMARY KEY,
    metadata TEXT NOT NULL
);

-- status: running, done, paused, failed or stopped.
CREATE TABLE runs (
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    checkpoint TEXT,
    created_at {real} NOT NULL,
    ended_at {real},
    PRIMARY KEY (thread, id)
);
