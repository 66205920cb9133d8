-- Format 2 has a new type of record and new fields within rows, so the tables stay as they are.
SELECT;
