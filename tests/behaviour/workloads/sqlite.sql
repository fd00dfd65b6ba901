PRAGMA page_size = 1024;
PRAGMA auto_vacuum = incremental;
PRAGMA cache_size = 50;
PRAGMA synchronous = off;
PRAGMA foreign_keys = on;
CREATE TABLE owner(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE COLLATE NOCASE);
CREATE TABLE item(
  id INTEGER PRIMARY KEY, owner REFERENCES owner ON DELETE CASCADE, price REAL CHECK (price > -1e6),
  label TEXT NOT NULL DEFAULT 'none', data BLOB, twice AS (id * 2) STORED);
CREATE TABLE tag(item INT, word TEXT, weight ANY, PRIMARY KEY (word DESC, item)) WITHOUT ROWID, STRICT;
CREATE TABLE log(what, id);
CREATE TRIGGER noted AFTER UPDATE OF price ON item WHEN new.id % 97 = 0 BEGIN
  INSERT INTO log VALUES (printf('%10.3f -> %e', old.price, new.price), new.id);
END;
CREATE VIEW numbers AS
  WITH RECURSIVE n(i, r) AS (
    SELECT 1, 12345 UNION ALL SELECT i + 1, (r * 1103515245 + 12345) % 2147483648 FROM n LIMIT 8000)
  SELECT * FROM n;
BEGIN;
INSERT INTO owner(name) SELECT format('%s-%x', char(65 + r % 26, 228 + i % 900), r) FROM numbers LIMIT 200;
INSERT INTO item(owner, price, label, data)
  SELECT 1 + r / 7 % 200, (r % 100003 - 5000) / 7.0, hex(r) || ' ' || quote(i * 0.37),
    CASE WHEN i % 50 THEN CAST(r AS BLOB) ELSE zeroblob(r % 5000) END FROM numbers;
INSERT OR IGNORE INTO tag SELECT r % 8000, substr(hex(r), 3, 5), iif(i % 3, r << i % 33, -r / 3.0) FROM numbers;
COMMIT;
CREATE INDEX by_owner ON item(owner, price DESC);
CREATE INDEX by_label ON item(lower(label)) WHERE price > 100;
ANALYZE;
SELECT count(*), sum(price), avg(length(data)), min(label), max(twice), total(id & owner | 5) FROM item;
SELECT name, count(*), round(sum(price), 2) FROM owner JOIN item ON item.owner = owner.id
  GROUP BY 1 HAVING count(*) > 40 ORDER BY 3 DESC, 1;
SELECT id, rank() OVER w, sum(price) OVER (w ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), lag(label) OVER w,
  ntile(7) OVER w FROM item WHERE owner IN (3, 5, 8) WINDOW w AS (PARTITION BY owner ORDER BY price, id);
SELECT word, weight, typeof(weight), label FROM tag LEFT JOIN item ON item.id = tag.item
  WHERE word GLOB '3[0-3]*' AND (label LIKE '%35%7_' OR price BETWEEN 10 AND 500) ORDER BY 2, 1, 4;
SELECT count(*), count(item.id), count(word) FROM item FULL JOIN tag ON item.id = tag.item;
SELECT owner FROM item WHERE price < 0 INTERSECT SELECT id FROM owner WHERE name > 'k'
  EXCEPT SELECT item % 50 FROM tag UNION SELECT -1 ORDER BY 1;
SELECT id FROM owner WHERE NOT EXISTS (SELECT 1 FROM item WHERE owner = owner.id AND price > 13000);
SELECT group_concat(DISTINCT substr(name, 1, 1)) FILTER (WHERE id % 2) FROM owner;
EXPLAIN SELECT * FROM item, tag WHERE item = id AND (owner = 4 OR lower(label) = 'x') ORDER BY weight;
EXPLAIN QUERY PLAN SELECT * FROM item a, item b, owner WHERE a.owner = b.id AND b.owner = owner.id;
SELECT date(r, 'unixepoch', '+3 months', 'weekday 2'), strftime('%j %W %H:%M:%f', r / 1000.0 + 1e9, 'unixepoch'),
  julianday('2000-02-29', i || ' days'), timediff('2020-01-31', date(r, 'unixepoch')) FROM numbers LIMIT 60;
SELECT json_group_object(name, json_array(id, id / 3.0, NULL)) FROM owner WHERE id < 30;
SELECT fullkey, type, atom FROM json_tree('{"a": [1, 2.5e3, {"b": "\u00e9\n"}], c: 0x1F, "d": null}');
SELECT json(jsonb_set(jsonb('{"a":[1,2]}'), '$.a[#]', 7)), json_patch('{"a":1,"b":2}', '{"b":null}') ->> 'a';
SELECT 9223372036854775807 + 1, -9223372036854775808 / -1, 7 % -3, -7 >> 1, 1 << 63, ~5, '12abc' + 0,
  CAST(1e19 AS INT), CAST('-0.5e-3' AS REAL), 0x7fffffffffffffff * 2, 1e308 * 10, 4.9e-324;
SELECT trim(name, 'ABC'), replace(name, '-', '--'), instr(name, 'a'), unicode(substr(name, 2)), upper(name),
  unhex(hex(name)), printf('%,d|%-8.3s|%+.10g|%o', id * 99991, name, id / 7.0, id) FROM owner LIMIT 40;
SAVEPOINT before;
DELETE FROM owner WHERE id % 2;
ROLLBACK TO before;
RELEASE before;
UPDATE item SET price = price * 1.5, label = label || label WHERE id % 3 = 1;
INSERT INTO tag VALUES (1, 'x', 1), (1, 'x', 2) ON CONFLICT DO UPDATE SET weight = weight + excluded.weight RETURNING *;
DELETE FROM owner WHERE id % 5 = 0;
SELECT * FROM log;
INSERT INTO item(owner, price) VALUES (9999, 1);
INSERT INTO item(owner, price) VALUES (1, -1e7);
SELECT abs(-9223372036854775808);
SELECT FROM nothing;
ALTER TABLE item RENAME COLUMN label TO title;
ALTER TABLE log DROP COLUMN what;
SELECT sql FROM sqlite_schema ORDER BY name;
PRAGMA incremental_vacuum;
PRAGMA journal_mode = wal;
UPDATE tag SET weight = NULL WHERE item % 4 = 0;
PRAGMA wal_checkpoint(truncate);
PRAGMA journal_mode = delete;
VACUUM;
REINDEX;
PRAGMA page_count;
SELECT count(*), sum(length(title)), (SELECT count(weight) FROM tag) FROM item;
PRAGMA integrity_check;
