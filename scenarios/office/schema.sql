CREATE TABLE contacts (email TEXT PRIMARY KEY, name TEXT, team TEXT);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, title TEXT, day TEXT, start TEXT, finish TEXT, attendees TEXT
);
CREATE TABLE busy (email TEXT, day TEXT, start TEXT, finish TEXT, PRIMARY KEY (email, day, start));
CREATE TABLE mail (
    id INTEGER PRIMARY KEY, folder TEXT, sender TEXT, recipient TEXT, day TEXT, subject TEXT,
    body TEXT
);
