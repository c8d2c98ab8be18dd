CREATE TABLE customers (id TEXT PRIMARY KEY, name TEXT, email TEXT UNIQUE, newsletter INTEGER);
CREATE TABLE variants (id TEXT PRIMARY KEY, product TEXT, colour TEXT, price REAL, stock INTEGER);
CREATE TABLE orders (
    id TEXT PRIMARY KEY, customer_id TEXT, status TEXT, arrives TEXT, delivered TEXT,
    payment TEXT, address TEXT, total REAL, refunded REAL
);
CREATE TABLE items (id TEXT PRIMARY KEY, order_id TEXT, variant_id TEXT, price REAL, status TEXT);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id TEXT, amount REAL, created TEXT);
CREATE TABLE handovers (id INTEGER PRIMARY KEY, customer_id TEXT, topic TEXT);
CREATE INDEX orders_of_customer ON orders (customer_id);
CREATE INDEX items_of_order ON items (order_id);
