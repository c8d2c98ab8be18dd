"""Reading and writing natural language and model output. Imports only records."""
