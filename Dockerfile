FROM python:3.11-slim AS build
RUN pip install --no-cache-dir "uv==0.14.0"
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/intaglio UV_COMPILE_BYTECODE=1
# The extra reads phones' HEIC photographs. Its wheels are under the GPL, which binds whoever passes the image on.
RUN uv sync --locked --no-dev --no-editable --extra heic

FROM python:3.11-slim
RUN useradd --system --uid 10001 --create-home intaglio && install -d -o intaglio -m 700 /data
COPY --from=build /opt/intaglio /opt/intaglio
# Compiled kernels go to the volume, so that each is compiled once and not once a container.
ENV PATH=/opt/intaglio/bin:$PATH INTAGLIO_DATA=/data NUMBA_CACHE_DIR=/data/kernels
USER intaglio
VOLUME /data
CMD ["intaglio", "web", "--host", "0.0.0.0"]
