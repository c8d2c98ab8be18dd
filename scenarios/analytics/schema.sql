CREATE TABLE stations (id INTEGER PRIMARY KEY, name TEXT UNIQUE, district TEXT);
CREATE TABLE bikes (id INTEGER PRIMARY KEY, kind TEXT);
CREATE TABLE riders (id INTEGER PRIMARY KEY, plan TEXT);
CREATE TABLE trips (
    id INTEGER PRIMARY KEY, rider_id INTEGER, bike_id INTEGER, from_station INTEGER,
    to_station INTEGER, started_at TEXT, seconds INTEGER, fare_cents INTEGER, status TEXT
);
CREATE TABLE reports (name TEXT PRIMARY KEY, query TEXT, result TEXT);
CREATE TABLE column_notes (table_name TEXT, column_name TEXT, note TEXT);

INSERT INTO column_notes VALUES
    ('stations', 'district', 'Airport, Harbor, Old Town, Riverside or University'),
    ('bikes', 'kind', 'cargo, classic or electric'),
    ('riders', 'plan', 'annual, monthly or student'),
    ('trips', 'rider_id', 'riders.id'),
    ('trips', 'bike_id', 'bikes.id'),
    ('trips', 'from_station', 'stations.id'),
    ('trips', 'to_station', 'stations.id'),
    ('trips', 'started_at', 'Local time, as YYYY-MM-DD HH:MM'),
    ('trips', 'fare_cents', 'US cents'),
    ('trips', 'status', 'completed or voided');
