-- A thread's status is new (made by a program, with no message yet), running, paused, done, failed or deleted.
-- Format 3 marked a new thread as deleted, and told the two apart by the notes that only a new one has.
UPDATE threads SET status = CASE WHEN id IN (SELECT thread FROM thread_metadata) THEN 'new' ELSE 'deleted' END
WHERE deleted = 1;
ALTER TABLE threads DROP COLUMN deleted;
CREATE INDEX threads_running ON threads (id) WHERE status = 'running';

-- The forks ever made under this id, so that no branch gets the id of one that was pruned or deleted.
ALTER TABLE threads ADD COLUMN forks INTEGER NOT NULL DEFAULT 0;
UPDATE threads SET forks = (SELECT COUNT(*) FROM audit WHERE audit.thread = threads.id AND audit.action = 'fork');
