-- What each mining of the run found. Rows are only added; the latest counts.
CREATE TABLE minings (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
