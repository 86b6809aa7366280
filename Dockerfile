# stillframe with a pinned browser and fonts, so that every agent takes the same pictures.

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim

# A change to the fonts or the browser changes pictures, so expect a review after either.
RUN apt-get update && apt-get install -y --no-install-recommends \
        'fonts-dejavu-core=2.37-*' 'fonts-liberation=1:1.07.4-*' \
        'fonts-noto-cjk=1:20220127+repack1-*' 'fonts-noto-color-emoji=2.042-*' \
        ca-certificates fontconfig git \
        libasound2 libatk-bridge2.0-0 libatk1.0-0 libcups2 libdbus-1-3 libgbm1 libglib2.0-0 \
        libnss3 libpango-1.0-0 libxcomposite1 libxdamage1 libxfixes3 libxkbcommon0 libxrandr2 \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /usr/local/bin/stillframe /usr/local/bin/

ARG BROWSER_VERSION=156.0.8078.80
ARG STILLFRAME_MIRROR=
ENV CI=true STILLFRAME_CACHE=/opt/stillframe
RUN stillframe install "$BROWSER_VERSION"

WORKDIR /work
CMD ["stillframe", "run"]
