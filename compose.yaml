# `docker compose up` serves a class. docs/classroom.md explains the settings and the cluster.
name: lm-playground

x-container: &container
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  playground:
    <<: *container
    ports: ["${PUBLISH_ON:-0.0.0.0}:${PORT:-8000}:${PORT:-8000}"]
    volumes: ["data:/data"]
    networks: [default, cluster]
    environment:
      LM_PLAYGROUND_PORT: ${PORT:-8000}
      # These are passed on from the shell or from a file .env, where they are set.
      LM_PLAYGROUND_JOIN_CODE:
      LM_PLAYGROUND_TEACHER_KEY:
      LM_PLAYGROUND_BEHIND_PROXY:
      LM_PLAYGROUND_WORKERS:
      LM_PLAYGROUND_CLUSTER:

  # Whoever reaches Dask's ports can run code on its workers, so these two publish none.
  scheduler:
    <<: *container
    profiles: [cluster]
    networks: [cluster]
    entrypoint: [dask, scheduler, --no-dashboard]
    healthcheck: { disable: true }

  worker:
    <<: *container
    profiles: [cluster]
    networks: [cluster]
    command: [worker, "tcp://scheduler:8786"]
    healthcheck: { disable: true }
    depends_on: [scheduler]

networks:
  cluster:
    internal: true

volumes:
  data:
