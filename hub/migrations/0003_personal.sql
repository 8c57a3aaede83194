-- For the token of a personal space: the project whose member created it.
ALTER TABLE tokens ADD COLUMN sponsor TEXT;
