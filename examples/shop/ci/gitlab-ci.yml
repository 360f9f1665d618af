# Copy to .gitlab-ci.yml. The runner needs bash, git, purser and kubectl on its PATH.
# Set KAPITAN_VAR_image_tag and PAYMENT_KEY as CI/CD variables, scoped to each environment.
stages: [check, plan, deploy]

# compiled/ is committed with its env refs left as tags, so reviewers see what a change does.
drift:
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - purser compile --check --no-reveal-env

# Writes a child pipeline with one job for each changed or removed target.
plan:
  stage: plan
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      base=$CI_COMMIT_BEFORE_SHA
      # Without a base, as on the first push, every target has changed.
      if git cat-file -e "$base^{commit}" 2>/dev/null; then
        targets=$(purser targets --json --changed-since "$base")
        removed=$(purser targets --json --changed-since "$base" --removed)
      else
        targets=$(purser targets --json)
        removed='[]'
      fi
      cat ci/gitlab-deploy.yml > deploy.yml
      if [ "$targets" = '[]' ]; then
        echo 'nothing: {script: [echo no target has changed]}' >> deploy.yml
      else
        echo "deploy: {extends: .deploy, parallel: {matrix: [{TARGET: $targets}]}}" >> deploy.yml
      fi
      if [ "$removed" != '[]' ]; then
        echo "teardown: {extends: .teardown, variables: {BASE: '$base'}, parallel: {matrix: [{TARGET: $removed}]}}" >> deploy.yml
      fi
  artifacts:
    paths: [deploy.yml]

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  trigger:
    include:
      - artifact: deploy.yml
        job: plan
    strategy: depend
