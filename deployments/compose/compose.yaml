# PostgreSQL, Prefect, MLflow, a worker and the web page. Ports open on this machine's loopback only.
name: nightcast

x-service: &service
  build:
    context: ../..
    dockerfile: deployments/compose/Dockerfile
  env_file: ../settings.env
  init: true
  restart: unless-stopped
  logging:
    driver: local  # rotates

x-health: &health
  interval: 10s
  start_period: 2m

x-jobs: &jobs
  <<: *service
  volumes:
    - ${JOBS_FOLDER:?}:/jobs:ro
    - nightcast:/state

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: nightcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    configs:
      - source: databases
        target: /docker-entrypoint-initdb.d/databases.sql
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nightcast]

  prefect:
    <<: *service
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_HOME: /state
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /state/ui
      PREFECT_SERVER_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?}
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://nightcast:${POSTGRES_PASSWORD:?}@postgres/prefect
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/state"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:4200/api/health')"]

  mlflow:
    <<: *service
    command: >-
      mlflow server --app-name basic-auth --host 0.0.0.0 --port 5000 --workers 2
      --artifacts-destination /state/artifacts --allowed-hosts mlflow:5000,127.0.0.1:5000,localhost:5000
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://nightcast:${POSTGRES_PASSWORD:?}@postgres/mlflow
      MLFLOW_AUTH_ADMIN_PASSWORD: ${MLFLOW_PASSWORD:?}
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${MLFLOW_SECRET_KEY:?}
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/state"]
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *jobs
    command: sh -c "nightcast deploy --config /jobs/nightcast.toml && exec nightcast worker --config /jobs/nightcast.toml"
    environment:  # add any variable that a job's `url_env` names
      NIGHTCAST_HOME: /state
      NIGHTCAST_WEBHOOK_URL: ${NIGHTCAST_WEBHOOK_URL:-}
      NIGHTCAST_CLUSTER: ${NIGHTCAST_CLUSTER:-}
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?}
      MLFLOW_TRACKING_URI: http://mlflow:5000
      MLFLOW_TRACKING_USERNAME: admin
      MLFLOW_TRACKING_PASSWORD: ${MLFLOW_PASSWORD:?}
    depends_on:
      prefect: { condition: service_healthy }
      mlflow: { condition: service_started }

  watchdog:
    <<: *jobs
    command: sh -c "while sleep 6h; do nightcast alert --config /jobs/nightcast.toml; done"
    environment:
      NIGHTCAST_HOME: /state
      NIGHTCAST_WEBHOOK_URL: ${NIGHTCAST_WEBHOOK_URL:-}

  web:
    <<: *jobs
    command: nightcast serve --config /jobs/nightcast.toml --host 0.0.0.0
    environment:
      NIGHTCAST_HOME: /state
      NIGHTCAST_TOKEN: ${NIGHTCAST_TOKEN:?}
    ports: ["127.0.0.1:8600:8600"]

configs:
  databases:
    content: |
      CREATE DATABASE prefect;
      CREATE DATABASE mlflow;

volumes:
  postgres:
  prefect:
  mlflow:
  nightcast:
