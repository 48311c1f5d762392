# One gateway, with its catalog and datasets on a volume:
#   SERDEGATE_API_KEY=$(openssl rand -hex 24) docker compose -f deploy/compose.yaml up --build
name: serdegate

services:
  serdegate:
    build: ..
    image: serdegate:0.2.0
    environment:
      SERDEGATE_API_KEY: ${SERDEGATE_API_KEY:?set it to a long random text}
      SERDEGATE_SCHEMAS: /schemas
    ports:
      - 127.0.0.1:8081:8081
      - 127.0.0.1:50051:50051
    volumes:
      - data:/data
      - ../examples/schemas:/schemas:ro
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  data:
