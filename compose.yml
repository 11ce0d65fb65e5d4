# Review Custody with PostgreSQL. Its settings go in .env: see docs/deploying.md.
name: review-custody

services:
  custody:
    build: .
    restart: unless-stopped
    init: true
    env_file: .env
    environment:
      # Without it the server would wait at its registration page, which cannot be reached from outside the container.
      APP_ID: ${APP_ID:?Register the App first, and put its settings in .env}
      DATABASE_URL: postgres://custody@postgres/custody
      # Beside the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
      HOST: 0.0.0.0
      PORT: "3000"
      CUSTODY_DATA_DIR: /data
    # For a proxy on this machine that ends TLS.
    ports: ["127.0.0.1:3000:3000"]
    volumes: [data:/data]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: custody
      POSTGRES_DB: custody
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=custody]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
