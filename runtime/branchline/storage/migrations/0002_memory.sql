-- LangGraph's store holds the memories. These tables are their history, and an index that can be rebuilt.

-- Every change. A NULL value is a deletion. `pending` is 1 until the store and the index have the change.
CREATE TABLE memory_versions (
    id {serial},
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT,
    action TEXT NOT NULL,
    author TEXT NOT NULL,
    at {real} NOT NULL,
    expires_at {real},
    thread TEXT,
    branch TEXT,
    checkpoint TEXT,
    node TEXT,
    task TEXT,
    pending INTEGER NOT NULL
);
CREATE INDEX memory_versions_by_key ON memory_versions (path, key, id);
CREATE INDEX memory_versions_by_branch ON memory_versions (thread, branch, task) WHERE thread IS NOT NULL;
CREATE INDEX memory_versions_pending ON memory_versions (id) WHERE pending = 1;
CREATE INDEX memory_versions_deletions ON memory_versions (id) WHERE value IS NULL;

CREATE TABLE memory_reads (
    version BIGINT NOT NULL,
    thread TEXT NOT NULL,
    task TEXT NOT NULL,
    branch TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    node TEXT NOT NULL,
    reader TEXT NOT NULL,
    at {real} NOT NULL,
    PRIMARY KEY (version, thread, task)
);

-- `lineage` strings together the ids from the root down, so that a subtree is one range of bytes.
CREATE TABLE memory_namespaces (
    id {serial},
    parent BIGINT,
    path TEXT NOT NULL UNIQUE,
    lineage {blob} NOT NULL,
    total BIGINT NOT NULL
);
CREATE INDEX memory_namespaces_by_parent ON memory_namespaces (parent, path);

-- The current version of each memory.
CREATE TABLE memory_index (
    version BIGINT PRIMARY KEY,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    words TEXT NOT NULL,
    created_at {real} NOT NULL,
    expires_at {real},
    UNIQUE (path, key)
);
CREATE INDEX memory_index_by_expiry ON memory_index (expires_at) WHERE expires_at IS NOT NULL;

-- A row for each namespace above a memory, so that any subtree is paged without sorting it.
CREATE TABLE memory_members (
    namespace BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (namespace, version)
);

CREATE TABLE memory_words (
    word TEXT NOT NULL,
    lineage {blob} NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (word, lineage, version)
);

CREATE TABLE memory_vectors (
    version BIGINT NOT NULL,
    model TEXT NOT NULL,
    vector {blob} NOT NULL,
    PRIMARY KEY (version, model)
);
