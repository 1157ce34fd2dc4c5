FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[servers,dask]" \
    && useradd --uid 1000 --create-home nightcast \
    && install --directory --owner nightcast /state
USER nightcast
WORKDIR /state
