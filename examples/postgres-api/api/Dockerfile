FROM python:3.12-slim
RUN pip install --no-cache-dir flask==3.1.3 psycopg2-binary==2.9.13
COPY app.py /
CMD ["flask", "--app", "/app.py", "run", "--port", "8000"]
