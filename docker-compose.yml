# echo NODBELL_DOMAIN=bell.example.com > .env
# docker compose up -d
# docker compose exec relay nodbell-relay invite
name: nodbell

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

services:
  relay:
    <<: *service
    # With NODBELL_IMAGE in .env, that image is pulled, and nothing is built.
    image: ${NODBELL_IMAGE:-}
    build: .
    read_only: true
    cap_drop: [ALL]
    environment:
      NODBELL_PUBLIC_URL: https://${NODBELL_DOMAIN:?put the relay's domain in .env, as in NODBELL_DOMAIN=bell.example.com}
      NODBELL_TRUST_PROXY: ${NODBELL_TRUST_PROXY:-1}
      NODBELL_WEB_ORIGIN: ${NODBELL_WEB_ORIGIN:-}
      NODBELL_PUSH_HOSTS: ${NODBELL_PUSH_HOSTS:-}
      DATABASE_URL: postgres:///nodbell
      PGHOST: /run/postgresql
      PGUSER: nodbell
    volumes:
      - postgres-socket:/run/postgresql
    # For a proxy of your own on this host.
    ports:
      - 127.0.0.1:${NODBELL_PORT:-8787}:8787
    depends_on:
      postgres:
        condition: service_healthy

  # It has no network and so needs no password: the only way in is a socket in a volume that it shares with the relay.
  postgres:
    <<: *service
    image: postgres:18-alpine
    network_mode: none
    environment:
      POSTGRES_USER: nodbell
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres-data:/var/lib/postgresql
      - postgres-socket:/var/run/postgresql
    healthcheck:
      # By its own loopback, since the socket already answers while the first start is still setting up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nodbell]
      interval: 5s
      start_period: 60s

  caddy:
    <<: *service
    image: caddy:2-alpine
    # The empty profile is the one in force when none is named. So COMPOSE_PROFILES=own-proxy leaves Caddy out.
    profiles: ["", caddy]
    read_only: true
    cap_drop: [ALL]
    # Without DAC_OVERRIDE, its root cannot read a Caddyfile that only your own user may, as under umask 077.
    cap_add: [NET_BIND_SERVICE, DAC_OVERRIDE]
    environment:
      NODBELL_DOMAIN: ${NODBELL_DOMAIN:-}
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy-data:/data
      - caddy-config:/config
    ports:
      - 80:80
      - 443:443
      - 443:443/udp
    depends_on: [relay]

volumes:
  postgres-data:
  postgres-socket:
  caddy-data:
  caddy-config:
