# For teams that declare their deployments to Prefect themselves: `prefect deploy --all`.
# It gives the deployment that `nightcast deploy` makes of examples/sales.toml, but sets up no alerts.
# Workers have Nightcast installed, so nothing is built, pushed or pulled.
name: nightcast
build: []
push: []
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: sales
    entrypoint: flows.nightly.nightly  # for a per_series job: flows.group.nightly_group
    parameters:
      config: /srv/nightcast/nightcast.toml
      job: sales
    schedules:
      - cron: "0 5 * * *"
        timezone: America/Chicago
    concurrency_limit: 1
    tags: [nightcast]  # the alerts listen for this tag
    work_pool:
      name: nightcast
