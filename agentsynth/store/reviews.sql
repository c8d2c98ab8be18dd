-- People's verdicts on samples. Rows are only added; the latest for a sample counts.
CREATE TABLE reviews (sample TEXT NOT NULL, accepted INTEGER NOT NULL, reason TEXT NOT NULL);
