# The standard installation. Settings and secrets come from .env: see docs/installing.md.
name: intaglio

x-intaglio: &intaglio
  build: .
  init: true
  restart: unless-stopped
  env_file: [{ path: .env, required: false }]
  environment:
    INTAGLIO_URL: ${INTAGLIO_URL:?Set INTAGLIO_URL in .env}
    DATABASE_URL: postgresql://intaglio:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/intaglio
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis/0
  volumes: [data:/data]
  cap_drop: [ALL]
  depends_on:
    prepare: { condition: service_completed_successfully }

x-heartbeat: &heartbeat
  test: [CMD, intaglio, alive]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["443:443"]
    environment:
      INTAGLIO_URL: ${INTAGLIO_URL}
    volumes: [./deploy/Caddyfile:/etc/caddy/Caddyfile:ro, proxy:/data]
    healthcheck: { test: [CMD, nc, -z, 127.0.0.1, "443"], interval: 30s }
    depends_on: [web]

  prepare:
    <<: *intaglio
    command: [intaglio, prepare]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  web:
    <<: *intaglio
    command: [intaglio, web, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 60s

  short-worker:
    <<: *intaglio
    command: [intaglio, worker, --queue, short]
    healthcheck: *heartbeat

  long-worker:
    <<: *intaglio
    command: [intaglio, worker, --queue, long]
    healthcheck: *heartbeat

  scheduler:
    <<: *intaglio
    command: [intaglio, scheduler]
    healthcheck: *heartbeat

  postgres:
    image: postgres:17
    # Or its log would quote the statement and the row of each error.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse]
    restart: unless-stopped
    environment:
      POSTGRES_USER: intaglio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, intaglio], interval: 5s, retries: 20 }

  # It holds only nudges and counters, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck: { test: [CMD-SHELL, redis-cli ping | grep -q PONG], interval: 5s, retries: 20 }

volumes:
  data:
  database:
  proxy:
