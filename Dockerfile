FROM node:26-trixie-slim AS node

FROM python:3.14-slim-trixie AS build
# Node.js needs libatomic, and wsq a compiler on Arm, for which it has no wheel.
RUN apt-get update && apt-get install --yes --no-install-recommends libatomic1 gcc libc6-dev
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin
RUN pip install --no-cache-dir "uv==0.14.1"
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/intaglio UV_COMPILE_BYTECODE=1
# The extra reads phones' HEIC photographs. Its wheels are under the GPL, which binds whoever passes the image on.
RUN uv sync --locked --no-dev --no-editable --extra heic

FROM python:3.14-slim-trixie
RUN useradd --system --uid 10001 --create-home intaglio && install -d -o intaglio -m 700 /data
COPY --from=build /opt/intaglio /opt/intaglio
# Compiled kernels go to the volume, so that each is compiled once and not once a container.
ENV PATH=/opt/intaglio/bin:$PATH INTAGLIO_DATA=/data NUMBA_CACHE_DIR=/data/kernels
USER intaglio
VOLUME /data
CMD ["intaglio", "web", "--host", "0.0.0.0"]
