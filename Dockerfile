# Any Debian image with Node and npm on its PATH will do.
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund

# The Kafka client's addon is compiled from the source in its package, so the build needs npm and Debian alone.
RUN apt-get update \
 && apt-get install -y --no-install-recommends g++ make python3 libcurl4-openssl-dev libssl-dev libzstd-dev zlib1g-dev
RUN cd node_modules/@confluentinc/kafka-javascript \
 && prefix="$(node -p 'path.join(process.execPath, "../..")')" \
 && CKJS_LINKING=dynamic node "$prefix/lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js" \
      rebuild --nodedir="$prefix" \
 && strip --strip-unneeded build/Release/*.node build/deps/*.so.1 \
 && rm -r deps build/Release/obj.target build/deps/*.a

COPY . .
RUN npm run build \
 && chmod +x dist/serdegate.js \
 && npm pack --ignore-scripts --loglevel=warn \
 && tar -xzf serdegate-*.tgz -C /opt
# The optional drivers are peers, installed for development. Making them dependencies keeps them through the prune.
RUN node -e 'const manifest = require("./package.json"); \
      Object.assign(manifest.dependencies, manifest.peerDependencies); \
      for (const key of ["devDependencies", "peerDependencies", "peerDependenciesMeta"]) delete manifest[key]; \
      fs.writeFileSync("package.json", JSON.stringify(manifest, null, 2))' \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libcurl4 libssl3 libzstd1 zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o 1000 -g 1000 /data \
 && ln -s /app/dist/serdegate.js /usr/local/bin/serdegate
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /opt/package /app

# Listening beyond loopback makes the gateway insist on credentials, or on SERDEGATE_AUTH=none.
ENV NODE_ENV=production \
    SERDEGATE_HOST=0.0.0.0 \
    SERDEGATE_DATA_DIR=/data \
    SERDEGATE_ADMIN_ADDRESS=127.0.0.1:9464
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8081 50051
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
  CMD node -e 'fetch(`http://127.0.0.1:${process.env.SERDEGATE_ADMIN_ADDRESS.split(":").pop()}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))'
ENTRYPOINT ["serdegate"]
CMD ["serve"]
