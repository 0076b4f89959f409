FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=""
# The parsers and SQLite are C. Linked statically, they need nothing of the image that runs them.
RUN go build -trimpath -buildvcs=false -tags netgo,osusergo,sqlite_omit_load_extension \
      -ldflags "-s -w -linkmode external -extldflags -static -X main.version=$VERSION" -o /out/dtplan ./cmd/dtplan \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/dtplan /usr/local/bin/dtplan
COPY --from=build --chown=65532:65532 /out/data /data
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# The database is dtplan.db in here, unless DTPLAN_DATABASE names another.
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/dtplan"]
CMD ["serve", "--addr", ":8080"]
