-- What judges and embedding models answered, under a digest of the model and the request.
CREATE TABLE model_calls (request TEXT PRIMARY KEY, answer BLOB NOT NULL);
