-- A thread's status is new (made by a program, with no message yet), running, paused, done, failed or deleted.
-- Format 3 marked a new thread as deleted, and told the two apart by the notes that only a new one has.
UPDATE threads SET status = CASE WHEN id IN (SELECT thread FROM thread_metadata) THEN 'new' ELSE 'deleted' END
WHERE deleted = 1;
ALTER TABLE threads DROP COLUMN deleted;
CREATE INDEX threads_running ON threads (id) WHERE status = 'running';

-- The forks ever made under this id, so that no branch gets the id of one that was pruned or deleted.
ALTER TABLE threads ADD COLUMN forks INTEGER NOT NULL DEFAULT 0;
UPDATE threads SET forks = (SELECT COUNT(*) FROM audit WHERE audit.thread = threads.id AND audit.action = 'fork');

-- What came into a thread from outside. An entry is written with `pending` set, at the checkpoint that its task started
-- from, and moves to the one that its step leads to. `shared` gives the digest of each value that is not in `body`.
CREATE TABLE journal (
    number {serial},
    thread TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    pending INTEGER NOT NULL,
    kind TEXT NOT NULL,
    node TEXT NOT NULL,
    task TEXT NOT NULL,
    position INTEGER NOT NULL,
    at {real} NOT NULL,
    body TEXT NOT NULL,
    shared TEXT NOT NULL
);
CREATE INDEX journal_by_checkpoint ON journal (thread, checkpoint);

-- A point of format 3 has no entries. One that lost its parent to pruning comes after a gap in them.
ALTER TABLE points ADD COLUMN journalled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE points ADD COLUMN after_gap INTEGER NOT NULL DEFAULT 0;

-- A reviewer said that an effect in doubt had failed. Format 3 marked that only by the words of its error.
ALTER TABLE effects ADD COLUMN given_up INTEGER NOT NULL DEFAULT 0;
UPDATE effects SET given_up = 1 WHERE status = 'failed' AND error LIKE 'A reviewer recorded that this call failed.%';

-- The large values of a thread's checkpoints, writes and entries, each of them once. With a `base`, the body is the
-- difference from that value. `cost` estimates the bytes that must be read to rebuild its `size` bytes.
CREATE TABLE shared_values (
    thread TEXT NOT NULL,
    digest TEXT NOT NULL,
    base TEXT,
    size BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    body {blob} NOT NULL,
    PRIMARY KEY (thread, digest)
);
CREATE INDEX shared_values_by_size ON shared_values (thread, size) WHERE size >= 4096;


-- `refused` lists the attempts that did nothing. `turn` orders a thread's effects by the start of their latest attempt,
-- or by their success if they had been given up.
ALTER TABLE effects ADD COLUMN refused TEXT NOT NULL DEFAULT '[]';
ALTER TABLE effects ADD COLUMN turn BIGINT NOT NULL DEFAULT 0;
UPDATE effects SET turn = id;
CREATE INDEX effects_by_turn ON effects (thread, turn);

-- How the call is compared, beside its identity. The same for its undo, from when that is first needed.
ALTER TABLE effects ADD COLUMN digest TEXT NOT NULL DEFAULT '';
ALTER TABLE effects ADD COLUMN likeness TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE effects ADD COLUMN undo_tool TEXT;
ALTER TABLE effects ADD COLUMN undo_digest TEXT;
ALTER TABLE effects ADD COLUMN undo_likeness TEXT;
CREATE INDEX effects_by_undo ON effects (thread, undo_tool) WHERE undo_scope IS NOT NULL;

-- The effects whose undo this call is. Its success takes back the first of them that still stands.
ALTER TABLE effects ADD COLUMN takes_back TEXT NOT NULL DEFAULT '[]';

-- The shape of a thread's older points, some hundreds to a row. A block ends with the point whose number is `last`, which
-- is the thread's `count`th. It can be worked out again from `points` and `pauses`.
CREATE TABLE point_blocks (
    thread TEXT NOT NULL,
    last BIGINT NOT NULL,
    count BIGINT NOT NULL,
    routine TEXT NOT NULL,
    stretches TEXT NOT NULL,
    PRIMARY KEY (thread, last)
);
CREATE INDEX point_blocks_by_count ON point_blocks (thread, count);
