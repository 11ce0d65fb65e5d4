-- Up Migration

-- `credential` is sealed with a key that only the browser's cookie holds, so this table signs nobody in.
CREATE TABLE sessions (
  id text PRIMARY KEY,
  credential text NOT NULL,
  person json,
  checked_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_age ON sessions (expires_at);

-- The side on which a step lies. The board groups open subjects by it.
CREATE FUNCTION side_of(action text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE
    WHEN action IS NULL THEN 'nobody'
    WHEN action IN ('review', 'start_duo', 'deliver', 'verify') THEN 'reviewer'
    WHEN action IN ('revise', 'request_review', 'mark_ready', 'declare_author', 'implement') THEN 'author'
    WHEN action = 'merge' THEN 'merge'
    WHEN action IN ('read', 'discuss') THEN 'aside'
    ELSE 'maintainer'
  END
$$;

-- Each of the board's lists is read in order, repository by repository.
CREATE INDEX repositories_by_owner ON repositories (split_part(lower(full_name), '/', 1));
CREATE INDEX subjects_by_side ON subjects (side_of(turn_action), repository_id, coalesce(turn_since, 'epoch'), id)
  INCLUDE (turn_action, turn_since) WHERE state = 'open';
CREATE INDEX inbox_unfinished ON inbox_entries (action, repository_id, since, subject_id, key)
  WHERE action IN ('deliver', 'decide');
-- The second word of a key is the step's audience. This leaves out what any reviewer may take.
CREATE INDEX inbox_for_operators ON inbox_entries (repository_id, since, subject_id, key)
  WHERE recipient = 'operators' AND split_part(key, ' ', 2) IN ('operators', 'declarers');
-- A subject's id begins with its repository's.
CREATE INDEX events_of_reviews ON events (substring(subject_id FROM '^[0-9]+'), at, id) INCLUDE (subject_id)
  WHERE type IN ('verdict_recorded', 'review_seen');
