# vLLM and agentsynth together, on a host with an NVIDIA GPU:
#   docker compose run --rm agentsynth
# Set MODEL and TOOL_PARSER for another model. Runs are written to ./runs.
name: agentsynth

services:
  vllm:
    image: ${VLLM_IMAGE:-vllm/vllm-openai:v0.33.0}
    command:
      - ${MODEL:-Qwen/Qwen2.5-7B-Instruct}
      - --served-model-name=${MODEL:-Qwen/Qwen2.5-7B-Instruct}
      - --enable-auto-tool-choice
      - --tool-call-parser=${TOOL_PARSER:-hermes}
      - --max-model-len=${MAX_MODEL_LEN:-16384}
    environment:
      HF_TOKEN: ${HF_TOKEN:-}
      VLLM_NO_USAGE_STATS: "1"
    volumes:
      - models:/root/.cache/huggingface
    shm_size: 8gb
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 5s
      start_period: 30m # the first start downloads the model
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

  agentsynth:
    build: .
    depends_on:
      vllm: {condition: service_healthy}
    environment:
      OPENAI_BASE_URL: http://vllm:8000/v1
    volumes:
      - .:/project
      - models:/root/.cache/huggingface
      # Sandboxes start beside this container. They never get the socket themselves.
      - /var/run/docker.sock:/var/run/docker.sock
    command: [simulate, scenarios/, "--model=${MODEL:-Qwen/Qwen2.5-7B-Instruct}", --rollouts=4]

volumes:
  models:
