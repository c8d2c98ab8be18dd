-- Puts back everything that an episode can change, sequences included.
SET client_min_messages = warning;
DROP TABLE IF EXISTS reservations, items;
CREATE TABLE items (id text PRIMARY KEY, name text NOT NULL, available int NOT NULL CHECK (available >= 0));
CREATE TABLE reservations (id int GENERATED ALWAYS AS IDENTITY (START 7001), item_id text REFERENCES items, quantity int);
INSERT INTO items
SELECT 'SKU-' || n, (ARRAY['hinge', 'bracket', 'dowel', 'latch', 'caster'])[n % 5 + 1], 40 + n * 7 % 53
FROM generate_series(100, 299) n;
