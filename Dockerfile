FROM node:26-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# The image holds the same package that people install, and none of what built it.
RUN npm pack && npm install --global --prefix ./installed ./nodbell-*.tgz && mkdir empty

FROM node:26-slim
COPY --from=build /src/installed /usr/local
# For the embedded database, which is used when there is no DATABASE_URL. Nothing else is ever written.
COPY --from=build --chown=1000:1000 /src/empty /data
ENV HOST=0.0.0.0 PORT=8787 NODBELL_DATA_DIR=/data
USER 1000:1000
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "http.get(`http://127.0.0.1:${process.env.PORT}/healthz`, (r) => process.exit(r.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["nodbell-relay"]
CMD ["serve"]
