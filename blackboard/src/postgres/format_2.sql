-- Format 2 stores large content apart from the records that name it. Its other changes are within rows.

CREATE TABLE guildhall.blobs (task uuid, hash text COLLATE "C", content bytea NOT NULL, PRIMARY KEY (task, hash));

ALTER TYPE guildhall.append ADD ATTRIBUTE blob_hashes text[], ADD ATTRIBUTE blobs bytea[];

-- With no lease it is an import, which holds no task.
CREATE OR REPLACE FUNCTION guildhall.store(
    me bigint, lease_millis bigint, appends guildhall.append[], is_repeat boolean
) RETURNS boolean[] LANGUAGE plpgsql AS $$
DECLARE
    one guildhall.append;
    is_stored boolean;
    stored boolean[] := '{}';
BEGIN
    PERFORM guildhall.insist_on_sync();
    IF lease_millis IS NOT NULL THEN
        PERFORM guildhall.renew(me, lease_millis);
    END IF;
    FOREACH one IN ARRAY appends LOOP
        is_stored := guildhall.store_one(me, one, is_repeat);
        IF is_stored AND cardinality(one.blobs) > 0 THEN
            INSERT INTO guildhall.blobs SELECT one.task, * FROM unnest(one.blob_hashes, one.blobs) ON CONFLICT DO NOTHING;
        END IF;
        stored := stored || is_stored;
    END LOOP;
    RETURN stored;
END $$;
