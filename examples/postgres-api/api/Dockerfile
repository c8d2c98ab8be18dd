FROM python:3.12-slim
RUN pip install --no-cache-dir flask psycopg2-binary
COPY app.py /
CMD ["flask", "--app", "/app.py", "run", "--port", "8000"]
