-- The same store after that version found its card moved, and reissued its ids.
PRAGMA application_id = 1296123459;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE answers (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            question INTEGER NOT NULL,
            question_type TEXT NOT NULL,
            target TEXT NOT NULL,
            distractor TEXT NOT NULL,
            answer TEXT NOT NULL,
            level TEXT NOT NULL,
            avatar TEXT NOT NULL,
            PRIMARY KEY (round, question)
        ) WITHOUT ROWID;
INSERT INTO "answers" VALUES(3,1,'name','sad','happy','sad','usual','mia');
CREATE TABLE copies (
            number INTEGER PRIMARY KEY,
            path TEXT NOT NULL,
            backup_id TEXT NOT NULL DEFAULT '',
            pending_erasure INTEGER NOT NULL DEFAULT 0,
            running_day INTEGER NOT NULL,
            use_day INTEGER NOT NULL DEFAULT 0,
            certain_by TEXT,
            UNIQUE (path, backup_id)
        );
INSERT INTO "copies" VALUES(1,'drive:room-4.db','cqqrmvnfrnwmpxl',0,0,2,'2027-01-12');
CREATE TABLE erased (id TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE former_ids (id TEXT PRIMARY KEY, pupil TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "former_ids" VALUES('hfhrvgdrjjznzhk','ajpzthqxmdplrmh');
INSERT INTO "former_ids" VALUES('tsknsncjfffstwh','afxllzvckqvdpwb');
CREATE TABLE freed_codes (number INTEGER PRIMARY KEY, code_index INTEGER NOT NULL UNIQUE);
CREATE TABLE goals (
            pupil TEXT NOT NULL,
            id TEXT NOT NULL,
            position INTEGER NOT NULL,
            target TEXT NOT NULL,
            task TEXT NOT NULL,
            max_prompt_level TEXT NOT NULL,
            min_level TEXT NOT NULL,
            pass_percent INTEGER NOT NULL,
            min_trial_count INTEGER NOT NULL,
            day_count INTEGER NOT NULL,
            start_date TEXT,
            met_date TEXT,
            state TEXT NOT NULL DEFAULT 'open',
            revision INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (pupil, id)
        ) WITHOUT ROWID;
INSERT INTO "goals" VALUES('ajpzthqxmdplrmh','wdcbxpmzznbnfrz',0,'sad','request','independent','beginner',80,5,3,'2027-01-11',NULL,'open',0);
CREATE TABLE kiosk (
            id TEXT NOT NULL,
            settings TEXT NOT NULL DEFAULT '{}',
            running_seconds REAL NOT NULL DEFAULT 0,
            offset_days INTEGER NOT NULL DEFAULT 0,
            last_sure TEXT CHECK (last_sure IS date(last_sure)),
            counted_to TEXT CHECK (counted_to IS date(counted_to)), overruled_source INTEGER NOT NULL DEFAULT 0, retention_days INTEGER NOT NULL DEFAULT 180, vacuum_pending INTEGER NOT NULL DEFAULT 0, installation TEXT, backup_id TEXT NOT NULL DEFAULT '', preferences TEXT NOT NULL DEFAULT '{}');
INSERT INTO "kiosk" VALUES('sptfrrhhbkdqqxj','{}',0.0,0,'2027-01-12',NULL,0,180,0,'9685-02f2-fd74-9f57','','{"language": "fr", "staff_code_hash": null, "staff_code_failure_count": 0, "mains_frequency_hz": null, "sound_output": null, "is_setup_complete": false}');
CREATE TABLE profiles (
            pupil TEXT NOT NULL PRIMARY KEY,
            avatar TEXT,
            map_position INTEGER NOT NULL,
            sticker_count INTEGER NOT NULL,
            revision INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID;
INSERT INTO "profiles" VALUES('ajpzthqxmdplrmh','leo',2,3,0);
CREATE TABLE pupils (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            kiosk TEXT NOT NULL,
            code TEXT NOT NULL,
            settings TEXT NOT NULL DEFAULT '{}'
        );
INSERT INTO "pupils" VALUES(1,'ajpzthqxmdplrmh','sptfrrhhbkdqqxj','blue fox','{"sound":false}');
INSERT INTO "pupils" VALUES(2,'afxllzvckqvdpwb','sptfrrhhbkdqqxj','red cat','{}');
CREATE TABLE rounds (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            kiosk TEXT NOT NULL,
            pupil TEXT,
            date TEXT NOT NULL CHECK (date IS date(date)),
            date_trusted INTEGER NOT NULL,
            activity TEXT NOT NULL,
            seed INTEGER,
            undone INTEGER NOT NULL DEFAULT 0,
            revision INTEGER NOT NULL DEFAULT 0,
            running_day INTEGER NOT NULL,
            certain_by TEXT
        , use_day INTEGER NOT NULL DEFAULT 0);
INSERT INTO "rounds" VALUES(1,'khglczdwbpmxxwg','fbvvcddvmrjvrbm','ajpzthqxmdplrmh','2027-01-11',1,'request',NULL,0,0,0,'2027-01-11',1);
INSERT INTO "rounds" VALUES(2,'rrflbzhxpmwnzbs','fbvvcddvmrjvrbm',NULL,'2027-01-11',1,'request',NULL,0,0,0,'2027-01-11',1);
INSERT INTO "rounds" VALUES(3,'lsklgfncwxrdfqw','fbvvcddvmrjvrbm','ajpzthqxmdplrmh','2027-01-11',1,'recognize',NULL,0,0,0,'2027-01-11',1);
INSERT INTO "rounds" VALUES(4,'nbkjmkrjlphcxhk','sptfrrhhbkdqqxj','ajpzthqxmdplrmh','2027-01-12',1,'request',NULL,0,0,0,'2027-01-12',2);
CREATE TABLE tries (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            place INTEGER NOT NULL,
            attempt INTEGER NOT NULL,
            task TEXT NOT NULL,
            target TEXT NOT NULL,
            level TEXT NOT NULL,
            avatar TEXT,
            modality TEXT,
            outcome TEXT NOT NULL,
            score REAL CHECK (score BETWEEN 0 AND 10),
            corrected INTEGER NOT NULL,
            not_at_rest INTEGER NOT NULL,
            counts INTEGER NOT NULL,
            scorer TEXT NOT NULL,
            model TEXT NOT NULL, prompt_level TEXT, baseline_gain REAL, pass_threshold REAL, passed INTEGER, rejected INTEGER NOT NULL DEFAULT 0, try_undone INTEGER NOT NULL DEFAULT 0, try_revision INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (round, place, attempt),
            CHECK ((score IS NOT NULL) = (outcome = 'scored'))
        ) WITHOUT ROWID;
INSERT INTO "tries" VALUES(1,1,1,'request','happy','usual',NULL,NULL,'scored',7.5,0,0,0,'network','trace of blue fox','symbol',1.5,5.0,1,0,0,0);
INSERT INTO "tries" VALUES(2,1,1,'request','happy','usual',NULL,NULL,'scored',7.5,0,0,0,'network','trace of a guest','symbol',1.5,5.0,1,0,0,0);
INSERT INTO "tries" VALUES(4,1,1,'request','happy','usual',NULL,NULL,'scored',7.5,0,0,0,'network','after the move','symbol',1.5,5.0,1,0,0,0);
CREATE TABLE use_days (number INTEGER PRIMARY KEY, date TEXT NOT NULL);
INSERT INTO "use_days" VALUES(1,'2027-01-11');
INSERT INTO "use_days" VALUES(2,'2027-01-12');
CREATE INDEX rounds_by_pupil ON rounds (pupil, undone);
CREATE INDEX assessments_by_pupil ON rounds (pupil) WHERE activity = 'assessment';
COMMIT;
